"""Round trips and throughput on whole expert games, with HTTP listening.

The C client polls, so its own wake-up is not measured. It sends one reveal for each request, with
the deals, and checks that each game is won again. The server's own tail is the deal, the first
click and the last move, which run too seldom for their code to stay in the CPU's cache.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

from benchmarks import harness
from benchmarks.harness import (
    MAIFI,
    PLAIN,
    Figures,
    Paired,
    compiled,
    paired,
    polling_echo,
    replay,
    report,
    running,
    serving,
    target,
)
from benchmarks.scripts import Script, expert_games, play_async, play_blocking

ROUNDS = 60
ROUNDS_FOR_CONTEXT = 10
CROWD, CROWD_REQUESTS = 32, 16_000
#: A network that is reserved for examples, so that loopback must answer cookies.
NOBODY = "192.0.2.0/24"


def run() -> None:
    script = expert_games(20, only_wins=True)

    def against_echo(name: str, side: Callable[[], Figures], rounds: int = ROUNDS) -> Paired:
        pairs = paired(rounds, side, partial(polling_echo, script.path, 1, len(script.requests)))
        p50, p99 = pairs.medians("p50")[0], pairs.medians("p99")[0]
        report(name, f"{p50:.1f} µs at p50, and {p99:.1f} µs at p99")
        return pairs

    with serving() as server:
        alone = partial(_replay_won, server.port, script)
        pairs = against_echo("The round trip of a move over UDP", alone)
        target("A move's p50, over that of an echo in C", pairs.ratio("p50"), "×", at_most=1.1)
        target("A move's p99, over the echo's p99", pairs.ratio("p99"), "×", at_most=1.3)
        target("A move's p99, over the echo's p50", pairs.ratio("p99", over="p50"), "×", at_most=12)
        with running(compiled("echo"), "block") as echo:
            blocking = partial(replay, echo.port, script.path, 1, len(script.requests))
            pairs = paired(ROUNDS_FOR_CONTEXT, alone, blocking)
        target("A move's p50, over that of an echo that sleeps", pairs.ratio("p50"), "×", at_most=1)
        _throughput("the server", server.port, script, ROUNDS, at_least=1)
        from_client = partial(_from_python, play_blocking, server.port, script)
        pairs = against_echo("A move from the Python `Client`", from_client)
        target("Its p50, over the echo's", pairs.ratio("p50"), "×", at_most=1.4)
        pairs = paired(ROUNDS, partial(_from_python, play_async, server.port, script), from_client)
        target(
            "The p50 of `AsyncClient`, over that of `Client`", pairs.ratio("p50"), "×", at_most=1.5
        )

        before = harness.cpu_seconds(server.pid)
        time.sleep(5)
        target(
            "The share of a core that an idle server uses",
            100 * (harness.cpu_seconds(server.pid) - before) / 5,
            "%",
            at_most=1,
        )

    with serving("--host", "0.0.0.0", "--trust", NOBODY) as server:
        pairs = against_echo(
            "A move to a wildcard address, with `id` and cookie",
            partial(_replay_won, server.port, script, "cookie"),
        )
        target("That p50, over the echo's", pairs.ratio("p50"), "×", at_most=1.5)

    with serving("--busy-poll-us", 0) as server:
        against_echo(
            "A move with `--busy-poll-us 0`",
            partial(_replay_won, server.port, script),
            ROUNDS_FOR_CONTEXT,
        )
    with running(*PLAIN, *MAIFI, "serve", "--port", 0) as server:
        against_echo(
            "A move on the plain core",
            partial(_replay_won, server.port, script),
            ROUNDS_FOR_CONTEXT,
        )
        _throughput("the plain core", server.port, script, ROUNDS_FOR_CONTEXT, at_least=None)
    with running(sys.executable, "-m", "benchmarks.baselines", "udp") as stock:
        side = partial(replay, stock.port, script.path, 1, len(script.requests))
        against_echo("A Python echo on stock asyncio, for comparison", side, ROUNDS_FOR_CONTEXT)


def _throughput(name: str, port: int, script: Script, rounds: int, at_least: float | None) -> None:
    crowd = (script.path, CROWD, CROWD_REQUESTS)
    pairs = paired(rounds, partial(replay, port, *crowd), partial(polling_echo, *crowd))
    report(
        f"Requests that {name} answers a second, from {CROWD} clients",
        f"{round(pairs.medians('per_second')[0], -3):,.0f}",
    )
    if at_least is not None:
        target(
            "The server's requests a second, over the echo's",
            pairs.ratio("per_second"),
            "×",
            at_least=at_least,
        )


def _replay_won(port: int, script: Script, mode: str = "plain") -> Figures:
    figures = replay(port, script.path, 1, len(script.requests), mode)
    if figures["won"] != script.wins:
        raise RuntimeError(f"the replay won {figures['won']} games, not {script.wins}")
    return figures


def _from_python(play: Callable[[int, list[dict]], Figures], port: int, script: Script) -> Figures:
    with harness.pinned(harness.CLIENT_CORE):
        return play(port, script.requests)
