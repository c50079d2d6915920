"""What a build makes: the leftovers of one on the student's machine, and the program of ours."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from maifi_udp.system import tree
from maifi_udp.system.shell import IS_WINDOWS
from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.entries.bot_files import is_source
from maifi_udp.tournament.entries.projects.languages import PROGRAM, RUNS_THE_PROGRAM
from maifi_udp.tournament.entries.projects.sources import SPEAKS_MAIFI, TESTS, USUAL_NAMES

_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_NATIVE = (b"\x7fELF", b"MZ", *_MACH_O)
_SUFFIXES_OF_PROGRAMS = ("", ".out", ".exe", ".bin")
# CMake and Cargo build programs of their own in these.
_OF_THE_TOOL = ("CMakeFiles", "_deps", "deps", "incremental")
_MOST_BYTES_SEARCHED = 64 << 20


def remove_leftovers(folder: Path, command: list[str]) -> None:
    """Delete what an earlier build has left, since a tool would take it to be up to date.

    If the bot has a command of its own, a program that could run here stays: it may be a helper.
    """
    foreign = () if sys.platform == "darwin" else _MACH_O
    stale = _NATIVE if command == RUNS_THE_PROGRAM else foreign
    found = list(tree.walk(folder))
    compiled = {path.stem for path, _ in found if is_source(path.name)}
    for path, status in found:
        if not os.path.lexists(path):  # Its folder has gone.
            continue
        if stat.S_ISDIR(status.st_mode):
            is_mavens = path.parts[-2:] == ("target", "classes") and (folder / "pom.xml").exists()
            if path.name in ("CMakeFiles", "maven-status") or is_mavens:
                tree.remove(path)
        elif stat.S_ISREG(status.st_mode):
            is_an_object = path.suffix in (".o", ".d") and path.stem in compiled
            if path.name == "CMakeCache.txt" or is_an_object or _starts_with(path, stale):
                path.unlink()


def name_the_program(folder: Path, command: list[str]) -> str | None:
    """Give the program that a project's tool has built the name that our command runs.

    It returns the problem, if no single program is evident.
    """
    place = folder / (f"{PROGRAM}.exe" if IS_WINDOWS else PROGRAM)
    if command != RUNS_THE_PROGRAM or os.path.lexists(place):
        return None
    found = [path.relative_to(folder) for path in _programs_in(folder)]
    found = [path for path in found if _speaks(folder / path)] or found
    found = [path for path in found if not TESTS.search(path.as_posix())] or found
    found = [path for path in found if path.stem.lower() in USUAL_NAMES] or found
    if len({path.name for path in found}) == 1:  # A build may copy its program, as to bin/.
        tree.alias(place, found[0])
        return None
    names = listed([printable(path.as_posix()) for path in found])
    made = f"several programs ({names})" if found else "no program"
    return f"it made {made}; add a bot.toml with its build and its command"


def _programs_in(folder: Path) -> Iterator[Path]:
    def is_the_tools(path: Path) -> bool:
        return path.name in _OF_THE_TOOL or path.parts[-3:] == ("target", "release", "build")

    for path, status in tree.walk(folder, skips=is_the_tools):
        if stat.S_ISREG(status.st_mode) and _starts_with(path, _NATIVE):
            yield path


def _starts_with(path: Path, marks: tuple[bytes, ...]) -> bool:
    """Whether this is a program with one of these marks. A library or a data file is none."""
    if path.suffix not in _SUFFIXES_OF_PROGRAMS:
        return False
    with path.open("rb") as file:
        head = file.read(4)
    return head.startswith(marks) and (head[:2] != b"MZ" or path.suffix == ".exe")


def _speaks(program: Path) -> bool:
    with program.open("rb") as file:
        return re.search(SPEAKS_MAIFI.encode(), file.read(_MOST_BYTES_SEARCHED)) is not None
