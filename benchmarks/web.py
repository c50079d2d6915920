"""MinesweeperAPI, health checks under load, and what viewers cost."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from benchmarks import harness
from benchmarks.harness import (
    Estimate,
    Figures,
    paired,
    percentile,
    replay,
    report,
    running,
    serving,
    target,
)
from benchmarks.scripts import expert_games
from benchmarks.wire import call, http_request, tcp_to


def run() -> None:
    _minesweeper_api()
    _health_under_load()
    _viewers()
    _stalled_viewers()


def _minesweeper_api() -> None:
    with (
        serving() as server,
        running(sys.executable, "-m", "benchmarks.baselines", "http") as bare,
        harness.pinned(harness.CLIENT_CORE),
    ):
        pairs = paired(
            20,
            partial(_moves_and_reads, server.port, "/maifi/game"),
            partial(_moves_and_reads, bare.port, "/game"),
        )
    report(
        "A MinesweeperAPI move with its read, and two requests to bare aiohttp",
        "{:.0f} and {:.0f} µs".format(*pairs.medians("p50")),
    )
    target("The first, over the second", pairs.ratio("p50"), "×", at_most=1.6)


def _moves_and_reads(port: int, dealing_path: str) -> Figures:
    micros = []
    read = http_request("GET", "/game")
    with tcp_to(port) as sock:
        for request in expert_games(2, only_wins=True).requests:
            if "seed" in request:
                call(sock, http_request("POST", dealing_path, request))
                continue
            move = http_request("POST", "/game", {"x": request["x"], "y": request["y"]})
            started = time.perf_counter()
            call(sock, move)
            call(sock, read)
            micros.append((time.perf_counter() - started) * 1e6)
    return {"p50": percentile(micros, 0.5)}


def _health_under_load() -> None:
    script = expert_games(20, only_wins=True)

    def probe(port: int) -> float:
        millis = []
        command = harness.replay_command(port, script.path, 32, 300_000)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as load:
            time.sleep(0.05)
            while load.poll() is None:
                started = time.perf_counter()
                with tcp_to(port) as sock:
                    call(sock, http_request("GET", "/healthz"))
                millis.append((time.perf_counter() - started) * 1e3)
        return percentile(millis, 0.99)

    with serving() as server, harness.pinned(harness.CLIENT_CORE):
        p99 = Estimate.of([probe(server.port) for _ in range(5)])
    target(
        "The p99 of `/healthz` on fresh connections, while UDP is saturated", p99, " ms", at_most=20
    )


_WALL = http_request("GET", "/watch/wall?boards=" + ",".join(map(str, range(1, 13))))


@contextmanager
def _watched(port: int, viewers: int, *, reads: bool = True) -> Iterator[list[bytes]]:
    """Each asks for the wall four times a second, as the page does. Yields what they got."""
    snapshots: list[bytes] = []
    has_ended = threading.Event()

    def watch() -> None:
        with tcp_to(port) as sock:
            while not has_ended.wait(0.25):
                if reads:
                    snapshots.append(call(sock, _WALL))
                else:
                    sock.sendall(_WALL)

    with ThreadPoolExecutor(viewers or 1) as threads:
        watching = [threads.submit(watch) for _ in range(viewers)]
        try:
            yield snapshots
        finally:
            has_ended.set()
        for each in watching:
            each.result()


def _viewers() -> None:
    script = expert_games(20, only_wins=True)

    def round_trips(port: int, viewers: int) -> Figures:
        with _watched(port, viewers) as snapshots:
            figures = replay(port, script.path, 1, 150_000)  # Long enough for several snapshots.
            if sum(b"layout" in snapshot for snapshot in snapshots) < 2 * viewers:
                raise RuntimeError("a viewer was not fed")
        return figures

    with serving() as server:
        replay(server.port, script.path, 12, 1200)  # Fills the wall.
        pairs = paired(15, *(partial(round_trips, server.port, viewers) for viewers in (5, 0)))
    target(
        "The p50 of UDP with five viewers of the live page, over that with none",
        pairs.ratio("p50"),
        "×",
        at_most=1.1,
    )


def _stalled_viewers() -> None:
    with serving("--width", 250, "--height", 250) as server, tcp_to(server.port) as sock:
        for number in range(12):
            call(sock, http_request("POST", f"/maifi/s{number}", {"message": "NewGame"}))
        with _watched(server.port, 5, reads=False):  # They ask for 15 MB a second.
            time.sleep(5)
            before = harness.resident_bytes(server.pid)
            time.sleep(10)
            growth = harness.resident_bytes(server.pid) - before
    target(
        "Memory growth in 10 s, with five stalled viewers of twelve 250×250 boards",
        growth / 1e6,
        " MB",
        at_most=2,
    )
