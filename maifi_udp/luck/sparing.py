"""Lays the hidden mines again, so that a guess which has met one is safe.

The new layout is drawn evenly from those that fit what the player has seen and leave that cell
safe. Few mines move, so two bots go on seeing nearly the same board.

Results files are replayed through this code, so its draws must stay as they are.
"""

from collections.abc import Iterable
from hashlib import shake_256
from itertools import chain, islice

from maifi_udp.game.board import Board
from maifi_udp.game.minefield import MINE, field_of, shuffled_cells
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import Supposition

_BYTES_IN_A_DRAW = 6


def field_that_spares(board: Board, guess: int, seed: str) -> bytes:
    """The frontier is drawn a cell at a time. The seed's shuffle places the mines that are left."""
    outline = board.outline
    _, field = board.secrets()
    info = position_of(board)
    was = Supposition(info)
    will_be = Supposition(info)
    x, y = outline.position(guess)
    was.suppose(y * outline.width + x, is_mined=True)
    will_be.suppose(y * outline.width + x, is_mined=False)
    # No seed has the byte 255, and no cell is guessed twice, so no draw is ever used again.
    draws = shake_256(seed.encode() + b"\xff%d" % guess).digest(_BYTES_IN_A_DRAW * len(field))
    mines = []
    for place in sorted(was.frontier):
        cell = _cell_at(board, place)
        was_mined = field[cell] == MINE
        chance = will_be.chance(place)
        is_mined = chance == 1
        if 0 < chance < 1:
            start = _BYTES_IN_A_DRAW * cell
            draw = int.from_bytes(draws[start : start + _BYTES_IN_A_DRAW]) / 256**_BYTES_IN_A_DRAW
            is_mined = _is_mined_now(was, place, was_mined, chance, draw)
        was.suppose(place, is_mined=was_mined)
        will_be.suppose(place, is_mined=is_mined)
        if is_mined:
            mines.append(cell)
    # Nothing that has happened tells one of these from another, so their order is still even.
    away = {_cell_at(board, place) for place in was.away} - {guess}
    return field_with(board, chain(mines, filter(away.__contains__, shuffle(board, seed))))


def _is_mined_now(
    was: Supposition, place: int, was_mined: bool, chance: float, draw: float
) -> bool:
    """A cell changes only as often as its chance has. The old chance is counted only if need be."""
    if was_mined:
        return draw < chance or draw * was.chance(place) < chance
    return draw >= 1 - chance and draw * (1 - was.chance(place)) >= 1 - chance


def field_with(board: Board, cells: Iterable[int]) -> bytes:
    """The field whose mines lie in the first of these cells."""
    marks = bytearray(len(board.visible))
    for cell in islice(cells, board.rules.mines):
        marks[cell] = 1
    return field_of(board.outline, marks)


def shuffle(board: Board, seed: str) -> Iterable[int]:
    return shuffled_cells(board.outline, seed, board.outline.playable)


def position_of(board: Board) -> GameInfo:
    """What the player sees of a game in progress, as the solver takes it."""
    outline = board.outline
    layout = outline.unframe(board.visible)
    return GameInfo("inprogress", outline.height, outline.width, board.rules.mines, layout)


def _cell_at(board: Board, place: int) -> int:
    outline = board.outline
    return outline.origin + place + place // outline.width * (outline.stride - outline.width)
