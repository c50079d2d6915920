"""A class of 2,000 entries, against one of 200: reading its results, and resuming."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import MAIFI, Figures, paired, report, target
from maifi_udp.system import tree

SMALL, LARGE = 200, 2000
_BOT = (Path(__file__).parents[1] / "clients" / "udp_client.py").read_text()
_CONTEST = """
submissions = "teams/*"
command = "python3 -S bot.py"
sandbox = false
games = 10

[[stage]]
name = "easy"

[[stage]]
name = "hard"
mines = 14
points = 2
"""
# A child's peak memory starts at its parent's, so the parent must be a small process.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_COMMANDS = {
    "The table": ("results", "cup.db"),
    "The report": ("results", "cup.db", "--format", "html"),
    "Feedback": ("results", "cup.db", "--feedback", "feedback"),
    "Resuming": ("tournament", "cup.toml"),
}


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (_played(Path(scratch, str(size)), size) for size in (SMALL, LARGE))
        for name, arguments in _COMMANDS.items():
            pairs = paired(3, partial(_cost, large, arguments), partial(_cost, small, arguments))
            report(
                f"{name}, for 2,000 entries and for 200",
                "{:.1f} and {:.1f} s".format(*pairs.medians("time")),
            )
            target("The first, over the second", pairs.ratio("time"), "×", at_most=15)
            target("Its peak memory", pairs.medians("memory")[0], " MB", at_most=300)
        cost = _cost(large, ("results", "cup.db", "--format", "json"))
        report("The JSON, which lists six million comparisons", f"{cost['time']:.0f} s")
        target("Its peak memory", cost["memory"], " MB", at_most=300)


def _played(folder: Path, entries: int) -> Path:
    """One entry in ten makes no bot, and so forfeits."""
    for number in range(entries):
        (team := folder / "teams" / f"team{number}").mkdir(parents=True)
        (team / ("bot.py" if number % 10 else "bot.toml")).write_text(_BOT)
    (folder / "cup.toml").write_text(_CONTEST)
    _cost(folder, _COMMANDS["Resuming"])
    return folder


def _cost(folder: Path, arguments: tuple[str, ...]) -> Figures:
    tree.remove(folder / "feedback")
    command = [sys.executable, "-S", "-c", _MEASURE, *MAIFI, *arguments]
    seconds, kilobytes = subprocess.check_output(command, cwd=folder).split()
    return {"time": float(seconds), "memory": int(kilobytes) / 1024}
