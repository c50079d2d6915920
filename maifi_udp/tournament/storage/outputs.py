"""Recognises what our commands have written, wherever a user has saved it."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from maifi_udp.tournament.storage.botlog import kept_beside
from maifi_udp.tournament.storage.opening import is_marked_as_ours

#: How the results start as CSV or JSON, also as pandas saves them.
EXPORT = re.compile(
    rb',?bot,(game,(outcome|move),|.*total,withdrawal)|{\s*"seed": (".*"|null),\s*"bots": '
)
_REPORT = re.compile(rb"(?s)<!doctype html>.*<title>Tournament report</title>")
_TOKENS = re.compile(rb".+,[0-9a-f]{48}\r?\n")
# What `tournament` and `results` print starts with the stages, after at most a few remarks.
_PRINTED = re.compile(
    rb"((trying|checking|uploads|the final) .*\n)*"
    rb".*\b\d+ games? of (\d+x\d+.* first click|boards from)"
)
# Only SQLite may open these, since closing one drops this process's locks on it.
_OF_A_DATABASE = (".db", ".sqlite", ".sqlite3", "-wal", "-shm")
_HEAD_BYTES = 1024
# These hold an installed toolchain's many files, and nobody saves results among them.
_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


def outputs_in(top: Path) -> Iterator[Path]:
    """The results, reports, marks, feedback, leagues and lists of tokens below a folder."""
    for place, folders, files in os.walk(top):
        folder = Path(place)
        names = {*folders, *files}
        is_feedback = {"report.html", "games.csv"} <= names and _is_an_export(folder / "games.csv")
        if folder != top and (is_feedback or "league.db" in names):
            yield folder
            folders.clear()
            continue
        if folder != top and names & _OF_AN_ENVIRONMENT:
            folders.clear()
        for name in files:
            if name.endswith(_OF_A_DATABASE):
                if _is_a_results_file(folder / name):
                    yield from kept_beside(folder / name)
            elif _is_an_export(folder / name):
                yield folder / name


def _is_a_results_file(path: Path) -> bool:
    return os.path.isfile(path) and is_marked_as_ours(path)


def _is_an_export(path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    with suppress(OSError, KeyError, zipfile.BadZipFile):
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                return b'<sheet name="marks"' in book.read("xl/workbook.xml")
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if head.startswith(b"SQLite"):
            return is_marked_as_ours(path)
        return any(pattern.match(head) for pattern in (EXPORT, _REPORT, _TOKENS, _PRINTED))
    return False
