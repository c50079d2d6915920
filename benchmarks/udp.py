"""Round trips and throughput on whole expert games, with HTTP listening."""

import sys
import time
from contextlib import ExitStack
from functools import partial

from benchmarks import harness
from benchmarks.harness import Figures, best_of, compiled, replay, report, running, serving, target
from benchmarks.scripts import Script, expert_games
from maifi_udp import Client

ROUNDS = 30
POLLING, BLOCKING, SERVE = "C echo, polling", "C echo, blocking", "serve"


def run() -> None:
    script = expert_games(20, only_wins=True)
    with ExitStack() as stack:
        blocking = stack.enter_context(running(compiled("echo"), "block"))
        stock = stack.enter_context(running(sys.executable, "-m", "benchmarks.baselines", "udp"))
        server = stack.enter_context(serving())
        sleeping = stack.enter_context(serving("--busy-poll-us", 0))

        def polling_echo() -> Figures:  # It would spin through the others' rounds if kept.
            with running(compiled("echo"), "poll") as echo:
                return _measure(echo.port, script, wins=0)

        best = best_of(
            ROUNDS,
            {
                POLLING: polling_echo,
                BLOCKING: partial(_measure, blocking.port, script, wins=0),
                "Python echo, stock asyncio": partial(_measure, stock.port, script, wins=0),
                SERVE: partial(_measure, server.port, script, script.wins),
                "serve, numbered requests": partial(
                    _measure, server.port, script, script.wins, numbered=True
                ),
                "serve --busy-poll-us 0": partial(_measure, sleeping.port, script, script.wins),
                "serve, from the Python Client": partial(_python_client, server.port, script),
            },
        )
        before = harness.cpu_seconds(server.pid)
        time.sleep(5)
        idle_share = (harness.cpu_seconds(server.pid) - before) / 5

    for name, figures in best.items():
        rate = f", {figures['per_second']:,.0f}/s from 32" if "per_second" in figures else ""
        report(name, f"p50 {figures['p50']:.1f} µs, p99 {figures['p99']:.1f} µs{rate}")
    ours, floor = best[SERVE], best[POLLING]
    target("p50 / polling echo's", ours["p50"] / floor["p50"], "×", at_most=2.2)
    target("p50 / blocking echo's", ours["p50"] / best[BLOCKING]["p50"], "×", at_most=1)
    target("p99 / polling echo's p50", ours["p99"] / floor["p50"], "×", at_most=12)
    throughput = ours["per_second"] / floor["per_second"]
    target("requests a second / polling echo's", throughput, "×", at_least=0.35)
    target("idle, of a core", 100 * idle_share, "%", at_most=1)


def _measure(port: int, script: Script, wins: int, *, numbered: bool = False) -> Figures:
    alone = replay(port, script.path, 1, len(script.requests), numbered=numbered)
    if alone["won"] != wins:
        raise RuntimeError(f"the replay won {alone['won']} games, not {wins}")
    crowd = replay(port, script.path, 32, 16_000, numbered=numbered)
    return {"p50": alone["p50"], "p99": alone["p99"], "per_second": crowd["per_second"]}


def _python_client(port: int, script: Script) -> Figures:
    round_trips = []
    with harness.pinned(harness.CLIENT_CORE), Client("127.0.0.1", port) as client:
        for request in script.requests:
            started = time.perf_counter()
            if "seed" in request:
                client.new_game("expert", seed=request["seed"])
            else:
                client.reveal(request["x"], request["y"])
            round_trips.append((time.perf_counter() - started) * 1e6)
    return {
        "p50": harness.percentile(round_trips, 0.5),
        "p99": harness.percentile(round_trips, 0.99),
    }
