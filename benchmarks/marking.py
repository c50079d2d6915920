"""Marking a class from each course site: its download, its roster, and back to its gradebook."""

import csv
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import MAIFI, Figures, paired, report, target

CLASS = 300
_BOT = (Path(__file__).parents[1] / "clients" / "udp_client.py").read_text()
# The bot wins a good share of these games, so it earns all the marks, and a wrong file earns none.
_CONTEST = """
submissions = "teams/*"
roster = "roster.csv"
seed = 1

[[stage]]
name = "easy"
mines = 5
games = 10
marks = 10
full_marks_at = 0.1
"""
_COMMANDS = (
    ("tournament", "class.toml"),
    ("results", "class.db", "--format", "gradebook", "--column", "Bots", "--output", "marks.csv"),
    ("results", "class.db", "--feedback", "feedback", "--public", "public.db"),
)


class Site(NamedTuple):
    header: str
    #: These take a student's number and name. The second gives what comes before a file's name.
    row: Callable[[int, str], str]
    prefix: Callable[[int, str], str]


SITES = {
    "Canvas": Site(
        "Student,ID,SIS User ID,Section,Bots (7)\n    Points Possible,,,,10.00",
        lambda n, name: f'"{name}, Ann",{n},9{n},AI,',
        lambda n, name: f"{name.lower()}ann_{n}_{n + 1}_",
    ),
    "Moodle": Site(
        "Identifier,Full name,Grade,Maximum Grade",
        lambda n, name: f"Participant {n},Ann {name},,10.00",
        lambda n, name: f"Ann {name}_{n}_assignsubmission_file_",
    ),
    "Brightspace": Site(
        "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator",
        lambda n, name: f"#9{n},#u{n},{name},Ann,#",
        lambda n, name: f"{n}-70001 - Ann {name} - Oct 1, 2026 900 PM/",
    ),
    "Blackboard": Site(
        "Last Name,First Name,Username,Bots [Total Pts: 10 Score] |55",
        lambda n, name: f"{name},Ann,u_{n},",
        lambda n, name: f"Bots_u_{n}_attempt_2026-10-01-21-00-00_",
    ),
    "Gradescope": Site(
        "Name,SID,Submission ID",
        lambda n, name: f"Ann {name},9{n},22{n}",
        lambda n, name: f"assignment_1_export/submission_22{n}/",
    ),
    "GitHub Classroom": Site(
        "identifier,github_username,name",
        lambda n, name: f"9{n},ann-{name.lower()},",
        lambda n, name: f"bots-submissions/bots-ann-{name.lower()}/",
    ),
}


def run() -> None:
    for name, site in SITES.items():
        pairs = paired(2, partial(_mark, site, CLASS), partial(_mark, site, CLASS // 10))
        report(f"Marking {CLASS} students from {name}", f"{pairs.medians('time')[0]:.1f} s")
        target(
            f"Marking {CLASS} from {name}, over marking {CLASS // 10}",
            pairs.ratio("time"),
            "×",
            at_most=12,
        )
    small, large = (_mark(SITES["Canvas"], size)["time"] for size in (CLASS, 10 * CLASS))
    target(
        f"Marking {10 * CLASS:,} from Canvas, over marking {CLASS}", large / small, "×", at_most=12
    )


def _mark(site: Site, students: int) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        expected = _download(site, students, folder)
        started = time.perf_counter()
        for arguments in _COMMANDS:
            subprocess.run([*MAIFI, *arguments], cwd=folder, check=True, capture_output=True)
        seconds = time.perf_counter() - started
        with (folder / "marks.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
    column = next(place for place, title in enumerate(header) if title.startswith("Bots"))
    if [row[column] for row in rows if "Points Possible" not in row[0]] != expected:
        raise AssertionError("a student has got a wrong mark")
    return {"time": seconds}


def _download(site: Site, students: int, folder: Path) -> list[str]:
    """Write the files, and return each student's right mark. One in ten has handed in nothing."""
    rows = [site.header]
    marks = []
    for number in range(1000, 1000 + students):
        name = "".join("abcdefghij"[int(digit)] for digit in str(number)).title()
        rows.append(site.row(number, name))
        marks.append("10" if number % 10 else "0")
        if number % 10:
            prefix = f"{folder}/teams/{site.prefix(number, name)}"
            Path(f"{prefix}x").parent.mkdir(parents=True, exist_ok=True)
            if number % 2:
                Path(f"{prefix}main.py").write_text("import solver\nsolver.main()")
                Path(f"{prefix}solver.py").write_text(_BOT)
            else:
                with zipfile.ZipFile(f"{prefix}bot.zip", "w") as archive:
                    archive.writestr("my bot/bot.py", _BOT)
    (folder / "roster.csv").write_text("\n".join(rows))
    (folder / "class.toml").write_text(_CONTEST)
    return marks
