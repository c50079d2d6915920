"""A board as text, or as a picture."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from maifi_udp.game.board import Board

RENDER_MODES = ["ansi", "rgb_array"]

_AS_TEXT = str.maketrans(" 0XN", "#.* ")
_CELL_PIXELS = 16
_CLOSED, _OPEN, _PAGE = (170, 180, 195), (231, 234, 239), (255, 255, 255)
# Each symbol's colour, and its five rows of three dots as octal digits.
_SYMBOLS = {
    "1": ((0, 0, 255), "26227"),
    "2": ((0, 123, 0), "71747"),
    "3": ((240, 0, 0), "71717"),
    "4": ((0, 0, 123), "55711"),
    "5": ((123, 0, 0), "74717"),
    "6": ((0, 123, 123), "74757"),
    "7": ((0, 0, 0), "71111"),
    "8": ((123, 123, 123), "75757"),
    "X": ((27, 32, 41), "27772"),
}


def checked_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise ValueError(f"render_mode cannot be {mode!r}; use one of {', '.join(RENDER_MODES)}")
    return mode


def render(board: Board, mode: str | None) -> str | NDArray[np.uint8] | None:
    layout = board.view().layout
    if mode == "ansi":
        return "".join(" ".join(row.translate(_AS_TEXT)) + "\n" for row in layout)
    if mode == "rgb_array":
        return np.vstack([np.hstack([_tile(shown) for shown in row]) for row in layout])
    return None


@cache
def _tile(shown: str) -> NDArray[np.uint8]:
    tile = np.full((_CELL_PIXELS, _CELL_PIXELS, 3), _PAGE, np.uint8)
    tile[:-1, :-1] = {" ": _CLOSED, "N": _PAGE}.get(shown, _OPEN)
    if shown in _SYMBOLS:
        colour, rows = _SYMBOLS[shown]
        dots = np.array([[int(row) >> bit & 1 for bit in (2, 1, 0)] for row in rows], np.bool_)
        tile[3:13, 5:11][dots.repeat(2, axis=0).repeat(2, axis=1)] = colour
    return tile
