"""`python -m benchmarks [--write] [NAME ...]`. Exits 1 if a target is missed.

With `--write`, each benchmark also writes its table into docs/topics/performance.md.
"""

import platform
import sys
from importlib import import_module
from pathlib import Path

from benchmarks import harness, tables
from maifi_udp import core

PAGE = Path(__file__).parents[1] / "docs" / "topics" / "performance.md"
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
    chosen = [word for word in sys.argv[1:] if word != "--write"]
    if set(chosen) - set(NAMES):
        sys.exit("choose from: " + " ".join(NAMES))
    if len(harness.ALL_CORES) < 2:
        sys.exit("the benchmarks need two cores: one for the server and one for the client")

    if not core.is_compiled():
        sys.exit(f"the targets are for the compiled core, and this is the {core.description()}")

    print(
        f"Python {platform.python_version()}, {platform.machine()}, {len(harness.ALL_CORES)} cores"
    )
    missed = []
    for name in chosen or NAMES:
        benchmark = import_module(f"benchmarks.{name}")
        print(f"\n{name}: {benchmark.__doc__}", flush=True)
        harness.rows.clear()
        benchmark.run()
        missed += [f"{row.name} ({name})" for row in harness.rows if row.is_missed]
        if "--write" in sys.argv:
            page = tables.with_rows(PAGE.read_text(encoding="utf-8"), name, harness.rows)
            PAGE.write_text(page, encoding="utf-8")
    sys.exit("missed: " + "; ".join(missed) if missed else 0)


if __name__ == "__main__":
    main()
