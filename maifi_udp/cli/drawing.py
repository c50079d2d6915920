"""Boards for the terminal."""

import os
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TextIO

_SYMBOLS = {" ": "#", "0": ".", "N": " ", "X": "*"}
# Each is a parameter of the escape code that sets a colour (ECMA-48, 8.3.117).
_COLOURS = dict(
    zip(
        " 012345678FX",
        ("90", "90", "94", "32", "91", "34", "31", "36", "35", "37", "1;33", "1;31"),
        strict=True,
    )
)

LEGEND = "# closed   . no mine around   F flag   * mine"


def draw(layout: Sequence[str], marked: tuple[int, int] | None = None, *, colour: bool) -> str:
    """The marked (x, y) stands in brackets, so that it shows without colour too."""
    lines = [_draw_row(row, colour) for row in layout]
    if marked is not None:
        x, y = marked
        before, cell, after = (
            _draw_row(part, colour) for part in (layout[y][:x], layout[y][x], layout[y][x + 1 :])
        )
        lines[y] = f"{before}[{cell[1:]}]{after[1:]}"
    return "\n".join(lines)


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


@lru_cache(maxsize=1024)  # A move leaves most rows as they were.
def _draw_row(row: str, colour: bool) -> str:
    return row.translate(_cells(colour))


@cache
def _cells(colour: bool) -> dict[int, str]:
    """Each layout character as it is drawn, after a space."""
    drawn = {shown: _SYMBOLS.get(shown, shown) for shown in (*_COLOURS, "N")}
    if colour:
        drawn |= {shown: f"\x1b[{code}m{drawn[shown]}\x1b[0m" for shown, code in _COLOURS.items()}
    return {ord(shown): " " + cell for shown, cell in drawn.items()}
