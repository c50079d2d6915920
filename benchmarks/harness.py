"""Pinned processes, interleaved rounds and the lines of the report."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BUILD = Path(__file__).parent.parent / "build" / "benchmarks"
MAIFI = (sys.executable, "-m", "maifi_udp")
ALL_CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, CLIENT_CORE = ALL_CORES[0], ALL_CORES[-1]

Figures = dict[str, float]

missed: list[str] = []


@dataclass(frozen=True)
class Server:
    pid: int
    port: int


def report(name: str, value: str) -> None:
    print(f"  {name:<58}{value}", flush=True)


def target(
    name: str,
    value: float,
    unit: str,
    *,
    at_most: float | None = None,
    at_least: float | None = None,
) -> None:
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    limits = {"at least": at_least, "at most": at_most}
    bound = ", ".join(f"{word} {limit:g}" for word, limit in limits.items() if limit is not None)
    report(name, f"{value:.4g}{unit}  (target: {bound}) {'met' if met else 'MISSED'}")
    if not met:
        missed.append(name)


@cache
def compiled(name: str) -> str:
    BUILD.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).parent / "c" / f"{name}.c"
    subprocess.run(["cc", "-O2", "-Wall", "-o", BUILD / name, source], check=True)
    return str(BUILD / name)


def on_core(core: int, command: Sequence[object]) -> list[str]:
    return ["taskset", "-c", str(core), *map(str, command)]


@contextmanager
def pinned(core: int) -> Iterator[None]:
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, ALL_CORES)


@contextmanager
def running(*command: object) -> Iterator[Server]:
    """A server on its own core. Its first line of output ends with its port."""
    with subprocess.Popen(on_core(SERVER_CORE, command), stdout=subprocess.PIPE) as process:
        try:
            yield Server(process.pid, int(process.stdout.readline().rsplit(b":", 1)[1]))
        finally:
            process.kill()


def serving(*flags: object) -> AbstractContextManager[Server]:
    return running(*MAIFI, "serve", "--port", 0, *flags)


def replay_command(
    port: object, script: Path, clients: int, requests: int, *, numbered: bool = False
) -> list[str]:
    mode = "numbered" if numbered else "plain"
    return on_core(CLIENT_CORE, [compiled("replay"), port, script, clients, requests, mode])


def replay(
    port: int, script: Path, clients: int, requests: int, *, numbered: bool = False
) -> Figures:
    command = replay_command(port, script, clients, requests, numbered=numbered)
    return json.loads(subprocess.check_output(command))


def best_of(rounds: int, sides: Mapping[str, Callable[[], Figures]]) -> dict[str, Figures]:
    """Each side's best value of each figure, over interleaved rounds.

    A shared host steals CPU in bursts. They spoil some short rounds, and leave others clean.
    """
    best: dict[str, Figures] = {name: {} for name in sides}
    for _ in range(rounds):
        for name, measure in sides.items():
            for figure, value in measure().items():
                better = max if figure == "per_second" else min
                best[name][figure] = better(best[name].get(figure, value), value)
    return best


def percentile(values: Sequence[float], fraction: float) -> float:
    return sorted(values)[int(len(values) * fraction)]


def resident_bytes(pid: int, field: str = "VmRSS") -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
