"""Grading games and drawing no-guess boards, each against plain `exact`."""

import tempfile
from functools import partial

from benchmarks.cups import cup_command, scratch_db, seconds_to_run
from benchmarks.harness import MAIFI, PLAIN, Figures, paired, report, running, target

ROUNDS = 5
GRADED_GAMES, PLAYED_GAMES = 2000, 200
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
            "an expert game, graded and played",
            "{:.2f} and {:.1f} ms".format(*pairs.medians("ms_each")),
        )
        target("analyze / plain exact, for a game", pairs.ratio("ms_each"), "×", at_most=0.1)

        pairs = paired(ROUNDS, _no_guess_boards, plain_exact)
        report(
            "100 no-guess expert boards, and 200 games",
            "{:.2f} and {:.2f} s".format(*pairs.medians("seconds")),
        )
        target("the boards / the games", pairs.ratio("seconds"), "×", at_most=1)


def _no_guess_boards() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        return _timed([*MAIFI, "boards", folder, *EXPERT, "--no-guess", "--count", "100"], 100)


def _timed(command: list[str], count: int) -> Figures:
    seconds = seconds_to_run(command)
    return {"seconds": seconds, "ms_each": 1e3 * seconds / count}
