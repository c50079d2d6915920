"""Reads a board file of any format, as rows of `.`, `*`, `N` and `o`.

Content tells the formats apart. A file's extension only breaks a tie, or names the format of a file
that is too damaged to tell.
"""

import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from maifi_udp.boardfiles import grid, mbf, mine, rawvf, recording, world
from maifi_udp.boardfiles.lines import Damaged, Line, numbered
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import resolve
from maifi_udp.text.files import UnreadableFile, as_text, check_whole, read_start


class BoardFile(NamedTuple):
    shape: list[str] | None = None
    minefield: list[str] | None = None


def read_board(path: Path | None) -> BoardFile:
    """A text grid with no `*` and no `o` is a shape. Raises `UnreadableFile`."""
    if path is None:
        return BoardFile()
    data = read_start(path)
    name, read = _format_of(path.suffix.lower(), data)
    if name != rawvf.NAME:  # Its board comes before its events, however many they are.
        check_whole(path, data)
    try:
        rows = read()
        is_a_shape = name == grid.NAME and not re.search("[*o]", "".join(rows))
        resolve(shape=rows, mines=0) if is_a_shape else resolve(minefield=rows)
    except (Damaged, RulesError) as error:
        raise UnreadableFile(f"{path}, read as {name}: {error}") from None
    return BoardFile(shape=rows) if is_a_shape else BoardFile(minefield=rows)


def _format_of(suffix: str, data: bytes) -> tuple[str, Callable[[], list[str]]]:
    try:
        text = as_text(data)
    except UnicodeDecodeError:  # It only starts as UTF-16 does.
        text = "\0"
    lines = numbered(text)
    is_binary = re.search(r"[\0-\x08\x0e-\x1f]", text) is not None
    as_mbf = mbf.NAME, lambda: mbf.read(data)
    if mbf.has_its_length(data) and (is_binary or suffix in mbf.SUFFIXES):
        return as_mbf
    if is_binary and (kind := recording.kind_of(suffix, data)):
        return recording.NAME, lambda: recording.read(kind, data)
    as_grid = grid.NAME, lambda: grid.read(lines)
    if grid.is_one(lines) and not is_binary:
        return as_grid
    for text_format in (world, mine, rawvf):
        if lines and text_format.is_one(lines):
            return _as(text_format, lines)
    if is_binary or (lines and suffix in mbf.SUFFIXES):
        return as_mbf
    if lines and world.starts_as_one(lines):
        return _as(world, lines)
    if lines and (named := {".mine": mine, ".rawvf": rawvf}.get(suffix)):
        return _as(named, lines)
    return as_grid


def _as(text_format: ModuleType, lines: list[Line]) -> tuple[str, Callable[[], list[str]]]:
    return text_format.NAME, lambda: text_format.read(lines)
