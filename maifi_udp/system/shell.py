"""Commands and the names of files, as each system spells them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from maifi_udp.text.wording import printable

IS_WINDOWS = sys.platform == "win32"
#: Keywords of `Popen`, for a process that the terminal's Ctrl-C must not reach.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

# A line for the shell is kept in this form on every system, so that a version is the same on all.
_SHELL = ["/bin/sh", "-c"]
_PROGRAM_SUFFIXES = (".exe", ".com", ".bat", ".cmd")
_KNOWN_ON_WINDOWS_AS = {"cc": "gcc", "c++": "g++", "python3": "python"}
_ILLEGAL_ON_WINDOWS = re.compile(
    r'[<>:"/\\|?*\0-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)', re.IGNORECASE
)


def split(command: str) -> list[str]:
    """On Windows a backslash is part of a path. It raises `ValueError` for a lone quote."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if IS_WINDOWS:
        words.escape = ""
    return list(words)


def as_a_command(words: Iterable[str]) -> str:
    """A line that a shell splits into these words. It is safe to print on a terminal."""
    if IS_WINDOWS:
        return printable(subprocess.list2cmdline(words))

    def quoted(word: str) -> str:
        if printable(word) == word:
            return shlex.quote(word)
        return "$'" + printable(re.sub(r"['\\]", r"\\\g<0>", word)) + "'"

    return " ".join(map(quoted, words))


def in_a_shell(line: str) -> list[str]:
    """The command that gives this line to `/bin/sh`, or on Windows to `cmd`."""
    return [*_SHELL, line]


def line_in(command: Sequence[str]) -> str | None:
    return command[-1] if list(command[:-1]) == _SHELL else None


def has_a_folder(program: str) -> bool:
    """If not, it is looked for on the PATH."""
    return bool(os.path.dirname(program))


def find_program(program: str, cwd: str | None, path: str) -> str | None:
    """One that has a folder need not be runnable."""
    folders = [""] if has_a_folder(program) else path.split(os.pathsep)
    if not IS_WINDOWS:
        if has_a_folder(program):
            return file if os.path.isfile(file := os.path.join(cwd or "", program)) else None
        search = os.pathsep.join(os.path.join(cwd or "", folder) for folder in folders)
        return shutil.which(program, path=search)
    names = dict.fromkeys([program, _KNOWN_ON_WINDOWS_AS.get(program, program)])
    files = (
        os.path.join(cwd or "", folder.strip('"'), name + suffix)
        for folder in [*folders, ""]
        for name in names
        for suffix in (*_PROGRAM_SUFFIXES, "")
        if suffix or not folder or is_a_program(name)
    )
    return next((file for file in files if os.path.isfile(file) and not _is_a_decoy(file)), None)


def is_a_program(file: str | os.PathLike[str]) -> bool:
    if IS_WINDOWS:
        return os.fspath(file).lower().endswith(_PROGRAM_SUFFIXES)
    return os.access(file, os.X_OK)


def is_a_legal_name(name: str) -> bool:
    """For a file of this system."""
    return not (IS_WINDOWS and _ILLEGAL_ON_WINDOWS.search(name))


def relative(path: str | os.PathLike[str], start: str | os.PathLike[str] | None = None) -> str:
    """A path on another drive stays as it is."""
    try:
        return os.path.relpath(path, start or os.curdir)
    except ValueError:
        return os.fspath(path)


def _is_a_decoy(file: str) -> bool:
    """Unless Python came from its store, Windows has a `python` that only opens that store."""
    is_an_alias = re.search(r"\\WindowsApps\\python[^\\]*$", file, re.IGNORECASE)
    return bool(is_an_alias) and "WindowsApps" not in sys.base_prefix
