"""Grading games and drawing no-guess boards, each against plain `exact`."""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.cups import cup_command, scratch_db, seconds_to_run
from benchmarks.harness import MAIFI, PLAIN, Figures, paired, report, running, target

ROUNDS = 5
GRADED_GAMES, PLAYED_GAMES = 2000, 200
WITHOUT_LOOK_AHEAD = (
    "import runpy, sys, maifi_udp.bots.exact as exact; exact._MAX_CELLS_TO_LOOK_AHEAD = 0; "
    "sys.argv[1:] = ['exact']; runpy.run_module('maifi_udp.bots', run_name='__main__')"
)
EXPERT = ("--preset", "expert", "--seed", "bench")


def run() -> None:
    with running(*PLAIN, *MAIFI, "serve", "--port", 0, core=None) as server, scratch_db() as db:
        play = [
            *PLAIN,
            *MAIFI,
            "play",
            *EXPERT,
            "--port",
            str(server.port),
            "--games",
            str(PLAYED_GAMES),
        ]
        plain_exact = partial(_timed, play, PLAYED_GAMES)

        seconds_to_run(cup_command(db, *EXPERT, "--bot", "builtin:exact", "--games", GRADED_GAMES))
        analyze = [*MAIFI, "analyze", str(db)]
        pairs = paired(ROUNDS, partial(_timed, analyze, GRADED_GAMES), plain_exact)
        report(
            "An expert game graded by `analyze`, and one played by the plain `exact`",
            "{:.2f} and {:.1f} ms".format(*pairs.medians("ms_each")),
        )
        target("The first, over the second", pairs.ratio("ms_each"), "×", at_most=0.1)

        pairs = paired(ROUNDS, _no_guess_boards, plain_exact)
        report(
            "Making 100 no-guess expert boards, and 200 games of the plain `exact`",
            "{:.2f} and {:.2f} s".format(*pairs.medians("seconds")),
        )
        target("The first, over the second", pairs.ratio("seconds"), "×", at_most=1)
        _variance_left(db)
    _many_bots()


def _many_bots() -> None:
    """Each plays 250 beginner games, and the JSON has every pair."""

    def analysis_of(db: Path) -> Figures:
        started = time.perf_counter()
        command = [*MAIFI, "analyze", str(db), "--format", "json"]
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as analyzer:
            peak = 0
            while analyzer.poll() is None:
                with suppress(psutil.Error):  # One has just ended.
                    tree = [analyzer, *analyzer.children(recursive=True)]
                    peak = max(peak, sum(process.memory_info().rss for process in tree))
                time.sleep(0.02)
        if analyzer.returncode:
            raise RuntimeError("analyze failed")
        return {"seconds": time.perf_counter() - started, "megabytes": peak / 1e6}

    with scratch_db() as few, scratch_db() as many:
        for db, count in ((few, 10), (many, 200)):
            bots = (f"--bot=b{number}=builtin:simple" for number in range(count))
            seconds_to_run(cup_command(db, "--games", 250, "--seed", "bench", *bots))
        pairs = paired(3, partial(analysis_of, many), partial(analysis_of, few))
    report(
        "`analyze` of 200 bots with 250 beginner games each, and of 10",
        "{:.1f} and {:.2f} s".format(*pairs.medians("seconds")),
    )
    target("The first, over the second", pairs.ratio("seconds"), "×", at_most=30)
    target(
        "The memory of all its processes, for those 200",
        pairs.medians("megabytes")[0],
        " MB",
        at_most=300,
    )


def _variance_left(db: Path) -> None:
    """Between two strong bots. The file has the games of one of them."""
    rival = "rival=" + shlex.join([sys.executable, "-c", WITHOUT_LOOK_AHEAD])
    seconds_to_run(cup_command(db, "--bot", rival))
    raw, adjusted = (
        json.loads(subprocess.check_output([*MAIFI, command, db, "--format", "json"]))["pairs"][0]
        for command in ("results", "analyze")
    )
    split, lead = raw["only_a"] + raw["only_b"], raw["only_a"] - raw["only_b"]
    raw_margin = 1.96 * (split - lead**2 / GRADED_GAMES) ** 0.5 / GRADED_GAMES
    margin = adjusted["adjusted_ci95"][1] - adjusted["adjusted_difference"]
    report(
        "Games needed to compare two strong bots with luck removed, over those without",
        f"{(margin / raw_margin) ** 2:.2f}×",
    )


def _no_guess_boards() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        return _timed([*MAIFI, "boards", folder, *EXPERT, "--no-guess", "--count", "100"], 100)


def _timed(command: list[str], count: int) -> Figures:
    seconds = seconds_to_run(command)
    return {"seconds": seconds, "ms_each": 1e3 * seconds / count}
