"""What a state file costs, and how a polite client fares beside a rude one.

The rude client is in Python, and shares a core with the polite one. A faster flood can overflow the
socket's buffer during a single slow request.
"""

import json
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import paired, replay, report, serving, target
from benchmarks.scripts import expert_games, write_script
from benchmarks.wire import call, http_request, tcp_to, timed_datagram, udp_to

MANY = 100_000
DEAL = {"message": "NewGame", "width": 250, "height": 250, "mines": 60_000}
CLICK = {"message": "ActionField", "action": "reveal", "x": 0, "y": 0}


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _state(Path(folder, "moves.db"), Path(folder, "many.db"))
    _beside("a burst of 400 costly datagrams", _burst)
    _beside("a client that never waits, with costly requests", partial(_flood, [DEAL, CLICK]))
    _beside(
        "a client that never waits, with cheap ones",
        partial(_flood, [{"message": "NewGame"}, CLICK]),
    )


def _state(moves: Path, many: Path) -> None:
    script = expert_games(20, only_wins=True)
    with serving("--state", moves) as kept, serving() as plain:
        sides = (
            partial(replay, each.port, script.path, 1, len(script.requests), "numbered")
            for each in (kept, plain)
        )
        pairs = paired(40, *sides)
    report(
        "A move's p50 with `--state`, and without",
        "{:.1f} and {:.1f} µs".format(*pairs.medians("p50")),
    )
    report(
        "Its p99 with `--state`, and without", "{:.1f} and {:.1f} µs".format(*pairs.medians("p99"))
    )
    target("The p50 with `--state`, over that without", pairs.ratio("p50"), "×", at_most=2)

    starts = write_script("starts", (CLICK | {"session": f"s{number}"} for number in range(MANY)))
    with serving("--preset", "expert", "--state", many) as server:
        replay(server.port, starts, 1, MANY, "numbered")
    seconds = []
    for _ in range(3):  # Each of these servers is killed.
        started = time.perf_counter()
        with serving("--state", many) as server, tcp_to(server.port) as sock:
            seconds.append(time.perf_counter() - started)
            if b"maifi_sessions 100000.0" not in call(sock, http_request("GET", "/metrics")):
                raise RuntimeError("the server does not hold them all")
    report("The state file of 100,000 expert games", f"{many.stat().st_size / 1e6:.0f} MB")
    target(
        "From the command to serving them again, after `kill -9`",
        statistics.median(seconds),
        " s",
        at_most=5,
    )


def _beside(name: str, rude: Callable[[int], None]) -> None:
    with serving() as server, udp_to(server.port) as sock, harness.pinned(harness.CLIENT_CORE):
        clicks = [timed_datagram(sock, request) for request in [DEAL, CLICK] * 11][1::2]
        slowest, micros, lost = statistics.median(clicks), [], 0
        timed_datagram(sock, {"message": "NewGame"})
        other = multiprocessing.get_context("fork").Process(target=rude, args=(server.port,))
        other.start()
        time.sleep(0.02)
        sock.settimeout(1)
        while other.is_alive():
            started = time.perf_counter()
            sock.send(b'{"message":"GetGameInfo"}')
            try:
                sock.recv(65536)
                micros.append((time.perf_counter() - started) * 1e6)
            except TimeoutError:
                lost += 1
    median = statistics.median(micros)
    report(f"A polite client's median wait beside {name}", f"{median / 1e3:.2f} ms")
    target("That, over the time of the costliest request", median / slowest, "×", at_most=3)
    target("Its requests that were lost", lost, "", at_most=0)


def _burst(port: int) -> None:
    with udp_to(port) as sock:
        for request in [DEAL, CLICK] * 200:
            sock.send(json.dumps(request).encode())
        time.sleep(0.4)  # Less than the burst takes to serve.


def _flood(requests: list[dict], port: int) -> None:
    datagrams, until = [json.dumps(request).encode() for request in requests], time.monotonic() + 3
    with udp_to(port) as sock:
        while time.monotonic() < until:
            for datagram in datagrams * 10:
                sock.send(datagram)
