"""The deep bot's CPU time for an expert game, against that of the plain `exact`."""

import resource
from functools import partial
from itertools import count

from benchmarks import harness
from benchmarks.cups import seconds_to_run
from benchmarks.harness import MAIFI, PLAIN, Figures, paired, report, serving, target

ROUNDS, GAMES = 5, 300


def run() -> None:
    with serving() as server:
        pairs = paired(
            ROUNDS,
            partial(_cpu_time, server.port, count(), "deep"),
            partial(_cpu_time, server.port, count(), "exact", *PLAIN),
        )
    report(
        "CPU time for an expert game of `deep`, and of `exact` on the plain core",
        "{:.1f} and {:.1f} ms".format(*pairs.medians("ms")),
    )
    target("The first, over the second", pairs.ratio("ms"), "×", at_most=2)


def _cpu_time(port: int, seeds: count, bot: str, *prefix: str) -> Figures:
    """That of the bot's whole process. It does not poll, since that would count waiting as work."""
    flags = ("--port", port, "--games", GAMES, "--preset", "expert", "--seed", next(seeds))
    play = [*prefix, "env", "MAIFI_NO_POLL=1", *MAIFI, "play", "--bot", bot, *flags]
    before = _seconds_of_children()
    seconds_to_run(harness.on_core(harness.CLIENT_CORE, play))
    return {"ms": 1e3 * (_seconds_of_children() - before) / GAMES}


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
