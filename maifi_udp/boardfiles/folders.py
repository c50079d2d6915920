"""Many board files at once: reading a folder of them, and adding to one."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from maifi_udp.boardfiles import read_board
from maifi_udp.text.files import UnreadableFile

MAX_BOARDS = 100_000
_NOT_A_BOARD = re.compile(r"\..*|.*~|.*\.md|readme.*|thumbs\.db|desktop\.ini", re.IGNORECASE)


def read_minefields(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The name and rows of one file, or of each in a folder in natural order."""
    files = _files_in(path) if path.is_dir() else [path]
    for file in files:
        minefield = read_board(file).minefield
        if minefield is None:
            raise UnreadableFile(f"{file} is a shape with no mines; give a minefield, with * in it")
        # A results file knows a board by this name.
        yield file.name if file.name.isprintable() else ascii(file.name), minefield


def write_minefield(path: Path, rows: list[str]) -> bool:
    """False, having changed nothing, if a different file is there already."""
    content = "".join(row + "\n" for row in rows).encode()
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return path.read_bytes() == content
    return True


def _files_in(folder: Path) -> list[Path]:
    found = (
        file
        for file in folder.iterdir()
        if not _NOT_A_BOARD.fullmatch(file.name) and file.is_file()
    )
    files = list(islice(found, MAX_BOARDS + 1))
    if not 0 < len(files) <= MAX_BOARDS:
        count = f"over {MAX_BOARDS}" if files else "no"
        raise UnreadableFile(f"{folder} holds {count} board files; give from 1 to {MAX_BOARDS}")
    return sorted(files, key=_natural)


def _natural(file: Path) -> tuple[list[str | int], str]:
    """So that board2 comes before board10."""
    parts = re.split(r"([0-9]+)", file.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], file.name
