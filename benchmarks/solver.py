"""Counting layouts: against ms-toollib, and the compiled core against the plain one."""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

import ms_toollib

from benchmarks import harness
from benchmarks.cups import seconds_to_run
from benchmarks.harness import MAIFI, PLAIN, Figures, paired, report, running, serving, target
from benchmarks.scripts import expert_positions
from maifi_udp.bots import mine_probabilities

GAMES = 400


def run() -> None:
    positions = expert_positions(games=25)
    boards = [
        ([[10 if shown == " " else int(shown) for shown in row] for row in info.layout], info.mines)
        for info in positions
    ]
    with harness.pinned(harness.CLIENT_CORE):
        pairs = paired(
            7,
            partial(_median_time, mine_probabilities, [(info,) for info in positions]),
            partial(_median_time, ms_toollib.cal_probability_onboard, boards),
        )
    report(
        "The odds of an expert position, by `mine_probabilities` and by ms-toollib",
        "{:.0f} and {:.0f} µs".format(*pairs.medians("p50")),
    )
    target("The first, over the second", pairs.ratio("p50"), "×", at_most=0.2)

    with serving() as fast, running(*PLAIN, *MAIFI, "serve", "--port", 0) as plain:
        pairs = paired(
            5, partial(_exacts_pace, fast.port), partial(_exacts_pace, plain.port, *PLAIN)
        )
    report(
        "Expert games of `exact` a second with `play`, on the compiled and the plain core",
        "{:.0f} and {:.0f}".format(*pairs.medians("per_second")),
    )
    target("The first, over the second", pairs.ratio("per_second"), "×", at_least=4)


def _median_time(function: Callable, calls: Sequence[tuple]) -> Figures:
    micros = []
    for arguments in calls:
        started = time.perf_counter()
        function(*arguments)
        micros.append((time.perf_counter() - started) * 1e6)
    return {"p50": statistics.median(micros)}


def _exacts_pace(port: int, *prefix: str) -> Figures:
    """From the command's start to its end."""
    flags = ("--port", port, "--games", GAMES, "--preset", "expert", "--seed", "bench")
    command = harness.on_core(harness.CLIENT_CORE, [*prefix, *MAIFI, "play", *flags])
    return {"per_second": GAMES / seconds_to_run(command)}
