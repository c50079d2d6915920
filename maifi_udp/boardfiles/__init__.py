"""Board files: a text grid that is a shape, or a minefield if it has a `*`."""

from pathlib import Path
from typing import NamedTuple

from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import resolve
from maifi_udp.textfile import UnreadableFile, read_text


class BoardFile(NamedTuple):
    shape: list[str] | None = None
    minefield: list[str] | None = None


def read_board(path: Path | None) -> BoardFile:
    """Blank lines and the white space around each row are ignored. Raises `UnreadableFile`."""
    if path is None:
        return BoardFile()
    lines = (line.strip() for line in read_text(path).split("\n"))
    rows = [line for line in lines if line]
    has_mines = any("*" in row for row in rows)
    try:
        resolve(minefield=rows) if has_mines else resolve(shape=rows, mines=0)
    except RulesError as error:
        raise UnreadableFile(f"{path}: {error}") from None
    return BoardFile(minefield=rows) if has_mines else BoardFile(shape=rows)
