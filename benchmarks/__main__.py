"""`python -m benchmarks [NAME ...]`. Exits 1 if a target is missed."""

import platform
import sys
from importlib import import_module

from benchmarks import harness
from maifi_udp import core

NAMES = (
    "udp",
    "loss",
    "web",
    "sessions",
    "resilience",
    "soak",
    "sudoku",
    "tournament",
    "clock",
    "speed",
    "match",
    "cluster",
    "entries",
    "marking",
    "league",
    "solver",
    "analysis",
    "verdict",
    "compare",
    "odds",
    "training",
    "bot",
    "deep",
)


def main() -> None:
    if set(sys.argv[1:]) - set(NAMES):
        sys.exit("choose from: " + " ".join(NAMES))
    if len(harness.ALL_CORES) < 2:
        sys.exit("the benchmarks need two cores: one for the server and one for the client")

    if not core.is_compiled():
        sys.exit(f"the targets are for the compiled core, and this is the {core.description()}")

    print(
        f"Python {platform.python_version()}, {platform.machine()}, {len(harness.ALL_CORES)} cores"
    )
    for name in sys.argv[1:] or NAMES:
        benchmark = import_module(f"benchmarks.{name}")
        print(f"\n{name}: {benchmark.__doc__}", flush=True)
        benchmark.run()
    sys.exit("missed: " + "; ".join(harness.missed) if harness.missed else 0)


if __name__ == "__main__":
    main()
