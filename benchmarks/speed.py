"""The score for speed on expert boards, with examples/fast_bot.c and variants of it.

The baseline is the same score with the luck left in, as an older results file has it. A variant
guesses a little differently, and works on each board for half as long again.
"""

import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from operator import sub
from pathlib import Path
from unittest.mock import patch

from benchmarks.cups import scratch_db
from benchmarks.harness import BUILD, Figures, paired, report, target
from maifi_udp.tournament import Tournament
from maifi_udp.tournament.config import schedule
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.summary import Summary

SOURCE = Path(__file__).parent.parent / "examples" / "fast_bot.c"
#: The text of the example's guess, and what each variant has in its place.
GUESSES = {
    "last": ("if (risk < lowest)", "if (risk <= lowest)"),
    "keener": ("0.001f * unknown[cell]", "0.004f * unknown[cell]"),
}
SLOWNESS = 1.5
RUNS_OF_COPIES = 200
#: The runs are each other's load, with two bots each.
RUNS_AT_ONCE_IF_BUSY = 6


def run() -> None:
    fast = _built("fast", SOURCE.read_text())
    for name in GUESSES:
        bots = {"fast": fast, "variant": _variant(name, fast)}
        _variance(name, bots)
        _time_to_a_verdict(name, bots)
    _recorded_time(fast)
    for is_busy in (False, True):
        _copies(fast, is_busy=is_busy)


def _variant(name: str, fast: str) -> str:
    """Its idle steps for each request are set so that a won game takes `SLOWNESS` times as long."""

    def with_steps(steps: int) -> str:
        idling = f"for (volatile int step = 0; step < {steps}; step++) {{}}\n    read_board();"
        text = SOURCE.read_text().replace(*GUESSES[name]).replace("read_board();", idling)
        return _built(name, text)

    def slowness(steps: int) -> float:
        contest = _race({"variant": with_steps(steps), "fast": fast}, baseline="fast", games=1600)
        return Summary(contest).main_comparisons[0].times.typical.value

    steps = 5000
    for _ in range(3):
        steps = round(steps * (SLOWNESS - 1) / (slowness(steps) - 1))
    report(f"The time of the variant `{name}`, over the example's", f"{slowness(steps):.2f}×")
    return with_steps(steps)


def _variance(name: str, bots: dict[str, str]) -> None:
    def variance(*, with_luck: bool) -> float:
        contest = _race(bots, games=10_000, seed=1, with_luck=with_luck)
        ours, theirs = (sheet.scores(range(1, 10_001)) for sheet in contest.sheets.values())
        return statistics.variance(map(sub, ours, theirs))

    now, before = variance(with_luck=False), variance(with_luck=True)
    report(
        "The variance of their difference in score, without luck and with it",
        f"{now:.4f} and {before:.4f}",
    )
    target(
        f"That variance without luck, over that with it, for `{name}`",
        now / before,
        "×",
        at_most=0.25,
    )


def _time_to_a_verdict(name: str, bots: dict[str, str]) -> None:
    """A run's length varies widely with its seed, so the times of many are added up."""
    seeds = {False: iter(range(100)), True: iter(range(100))}

    def until_decided(with_luck: bool) -> Figures:
        started = time.perf_counter()
        settings = {"until_decided": True, "margin": 0, "seed": next(seeds[with_luck])}
        contest = _race(bots, with_luck=with_luck, **settings)
        return {"seconds": time.perf_counter() - started, "games": contest.highest_played}

    runs = paired(16, partial(until_decided, False), partial(until_decided, True))
    for figure in ("games", "seconds"):
        now, before = (
            statistics.fmean(each[figure] for each in side) for side in (runs.ours, runs.baseline)
        )
        report(
            f"Mean {figure} to a verdict in 16 runs, without luck and with it",
            f"{now:,.1f} and {before:,.1f}",
        )
    target(
        f"The time to a verdict without luck, over that with it, for `{name}`",
        now / before,
        "×",
        at_most=0.4,
    )


def _recorded_time(fast: str) -> None:
    def on_won_boards(with_luck: bool) -> Figures:
        sheet = _race({"fast": fast}, games=1600, seed=1, with_luck=with_luck).sheets["fast"]
        won = [sheet.times[game - 1] for game in sheet.games_ending(Outcome.WON)]
        return {"time": statistics.geometric_mean(won)}

    runs = paired(15, partial(on_won_boards, False), partial(on_won_boards, True))
    title = "A bot's recorded time on boards that it wins anyway, without luck over with it"
    target(title, runs.ratio("time"), "×", at_least=0.95, at_most=1.05)


def _copies(fast: str, *, is_busy: bool) -> None:
    """Any line that calls one faster counts, by however little, and so does a winner on score."""

    def are_told_apart(_: int) -> bool:
        (pair,) = Summary(_race({"a": fast, "b": fast})).main_comparisons
        sides = (pair.times, pair.times.swapped())
        return bool(pair.winner) or any(side.typical.is_below(1) for side in sides)

    with ThreadPoolExecutor(RUNS_AT_ONCE_IF_BUSY if is_busy else 1) as pool:
        told_apart = sum(pool.map(are_told_apart, range(RUNS_OF_COPIES)))
    title = f"Runs of {RUNS_OF_COPIES} that told two copies apart, {'busy' if is_busy else 'idle'}"
    target(title, 100 * told_apart / RUNS_OF_COPIES, "%", at_most=5)


def _race(bots: dict[str, str], *, with_luck: bool = False, **settings: object) -> Contest:
    with scratch_db() as db, _older_rules() if with_luck else nullcontext():
        Tournament(bots=bots, preset="expert", score="speed", db=db, **settings).run()
        with open_results(db) as file:
            return file.load()


@contextmanager
def _older_rules() -> Iterator[None]:
    with patch.object(schedule, "LATEST_REVISION", 1):
        yield


def _built(name: str, source: str) -> str:
    BUILD.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-O2", "-x", "c", "-o", BUILD / f"speed-{name}", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    return str(BUILD / f"speed-{name}")
