"""The `.mine` format of JSMinesweeper and David Hill's Java solver: a game in mid-play."""

import re

from maifi_udp.boardfiles.lines import Line, take_rows
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from maifi_udp.text.wording import counted

NAME = "a .mine file"
_DIGITS, _CLOSED, _MINES = "012345678", "Hh", "FMm?"
_AS_GRID = str.maketrans(_DIGITS + _CLOSED + _MINES, "o" * 9 + ".." + "****")


def is_one(lines: list[Line]) -> bool:
    header, *rest = lines[:2]
    has_its_rows = rest and re.search("[HhFMm]", rest[0].text) and ":" not in rest[0].text
    return bool(re.match(r"\d+[xX]", header.text) or (len(header.numbers) == 3 and has_its_rows))


def read(lines: list[Line]) -> list[str]:
    header, *rest = lines
    if len(header.numbers) != 3:
        raise header.damaged("it must be WIDTHxHEIGHTxMINES, like 9x9x10")
    width, height, mines = header.numbers
    written = take_rows(header, rest, width, height, _DIGITS + _CLOSED + _MINES)
    rows = [row.translate(_AS_GRID) for row in written]
    if (found := "".join(rows).count("*")) != mines:
        raise header.damaged(
            f"it names {counted(mines, 'mine')} and its rows mark {found}, "
            "so it is only a position and not a minefield; save it with all its mines"
        )
    solution = Board(resolve(minefield=rows), "").solution()
    for line, row, true_row in zip(rest, written, solution, strict=False):
        for column, (shown, true) in enumerate(zip(row, true_row, strict=True), 1):
            if shown in _DIGITS and shown != true:
                around = counted(int(true), "mine") + " around"
                raise line.damaged(f"the {shown} in column {column} has {around} it; mend it")
    # With every safe cell open it is a stored minefield, and not a finished game.
    return rows if any("." in row for row in rows) else [row.replace("o", ".") for row in rows]
