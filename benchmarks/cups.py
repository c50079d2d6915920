"""Runs tournaments into scratch files."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import MAIFI, Figures

EXPERT_GAMES = 2000
EXPERT_CUP = ("--bot", "builtin:exact", "--preset", "expert", "--games", EXPERT_GAMES, "--seed", 1)


@contextmanager
def scratch_db() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "cup.db")


def cup_command(db: Path, *flags: object) -> list[str]:
    return [*MAIFI, "tournament", "--db", str(db), *map(str, flags)]


def seconds_to_run(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def expert_pace(*flags: object, games: int = EXPERT_GAMES) -> Figures:
    """Games a second, from the command's start to its end."""
    with scratch_db() as db:
        command = cup_command(db, *EXPERT_CUP, "--games", games, *flags)
        return {"per_second": games / seconds_to_run(command)}
