"""Pinned processes, interleaved rounds and the lines of the report."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.tables import Row

BUILD = Path(__file__).parent.parent / "build" / "benchmarks"
MAIFI = (sys.executable, "-m", "maifi_udp")
PLAIN = ("env", "MAIFI_PURE_PYTHON=1")
ALL_CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, CLIENT_CORE = ALL_CORES[0], ALL_CORES[-1]

Figures = dict[str, float]

#: What has been reported since the list was last emptied.
rows: list[Row] = []


@dataclass(frozen=True)
class Server:
    pid: int
    port: int


class Estimate(NamedTuple):
    """A median, and the quartiles around it."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        low, median, high = statistics.quantiles(values, n=4, method="inclusive")
        return cls(median, low, high)


@dataclass(frozen=True)
class Paired:
    """The figures of each round, for one side and for the baseline that ran next to it."""

    ours: list[Figures]
    baseline: list[Figures]

    def ratio(self, figure: str, over: str | None = None) -> Estimate:
        pairs = zip(self.ours, self.baseline, strict=True)
        return Estimate.of([ours[figure] / baseline[over or figure] for ours, baseline in pairs])

    def medians(self, figure: str) -> tuple[float, float]:
        return median_of(self.ours, figure), median_of(self.baseline, figure)


def median_of(rounds: Sequence[Figures], figure: str) -> float:
    return statistics.median(figures[figure] for figures in rounds)


def paired(rounds: int, ours: Callable[[], Figures], baseline: Callable[[], Figures]) -> Paired:
    """The sides take turns, and take turns at going first.

    A shared host steals CPU in bursts. Neighbouring rounds suffer alike, so their ratio holds.
    """
    result = Paired([], [])
    sides = [(ours, result.ours), (baseline, result.baseline)]
    for _ in range(rounds):
        for measure, figures in sides:
            figures.append(measure())
        sides.reverse()
    return result


def report(name: str, value: str) -> None:
    _add(Row(name, value))


def target(
    name: str,
    value: float | Estimate,
    unit: str,
    *,
    at_most: float | None = None,
    at_least: float | None = None,
) -> None:
    spread = ""
    if isinstance(value, Estimate):
        value, spread = value.median, f" ({_short(value.low)} to {_short(value.high)})"
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    limits = {"at least": at_least, "at most": at_most}
    bounds = (
        f"{word} {_short(limit)}{unit}" for word, limit in limits.items() if limit is not None
    )
    _add(Row(name, f"{_short(value)}{unit}{spread}", " and ".join(bounds), is_missed=not met))


def _short(figure: float) -> str:
    return f"{float(f'{figure:.3g}'):,g}"


def _add(row: Row) -> None:
    rows.append(row)
    verdict = f" (target: {row.target}) {'MISSED' if row.is_missed else 'met'}"
    print(f"  {row.name}: {row.measured}{verdict if row.target else ''}", flush=True)


@cache
def compiled(name: str, folder: str = "benchmarks/c") -> str:
    BUILD.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).parent.parent / folder / f"{name}.c"
    subprocess.run(["cc", "-O2", "-Wall", "-pthread", "-o", BUILD / name, source], check=True)
    return str(BUILD / name)


def fast_bot() -> str:
    return compiled("fast_bot", "examples")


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
def running(*command: object, core: int | None = SERVER_CORE) -> Iterator[Server]:
    """A server, by default on a core of its own. Its first line of output ends with its port."""
    words = list(map(str, command)) if core is None else on_core(core, command)
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield Server(process.pid, int(process.stdout.readline().rsplit(b":", 1)[1]))
        finally:
            process.kill()


def serving(*flags: object) -> AbstractContextManager[Server]:
    return running(*MAIFI, "serve", "--port", 0, *flags)


def replay_command(
    port: object, script: Path, clients: int, requests: int, mode: str = "plain"
) -> list[str]:
    return on_core(CLIENT_CORE, [compiled("replay"), port, script, clients, requests, mode])


def replay(port: int, script: Path, clients: int, requests: int, mode: str = "plain") -> Figures:
    command = replay_command(port, script, clients, requests, mode)
    return json.loads(subprocess.check_output(command))


def polling_echo(script: Path, clients: int, requests: int, mode: str = "plain") -> Figures:
    with running(compiled("echo"), "poll") as echo:  # If kept, it would spin through other rounds.
        return replay(echo.port, script, clients, requests, mode)


def percentile(values: Sequence[float], fraction: float) -> float:
    return sorted(values)[int(len(values) * fraction)]


def resident_bytes(pid: int, field: str = "VmRSS") -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
