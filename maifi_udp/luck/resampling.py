"""Makes a copy of a board forget its mines, so that a search knows no more than the player."""

from collections.abc import Iterator
from random import Random

from maifi_udp.game.board import Board
from maifi_udp.game.minefield import field_of
from maifi_udp.luck.odds_board import OddsBoard
from maifi_udp.luck.sparing import position_of
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import Supposition, mine_probabilities
from maifi_udp.text.seeds import checked_seed, random_seed


def seed_for_a_copy(seed: str | int | None) -> str:
    """It is no game's own, even if a caller gives the same number to both."""
    return f"resampled {random_seed() if seed is None else checked_seed(seed)}"


def resample(board: Board, seed: str) -> None:
    """Each layout that fits what it shows is equally likely. It raises `TooComplex`."""
    if isinstance(board, OddsBoard):
        board.draw_from(seed)
    if not (board.is_laid or board.rules.fixed_mines):
        board.forget_the_mines(seed)  # They depend on the first click.
    elif not board.finished:
        outline, marks = board.outline, bytearray(len(board.visible))
        for place in _mines_that_fit(position_of(board), Random(seed)):
            marks[outline.cell(place % outline.width, place // outline.width)] = 1
        board.lay_again(field_of(outline, marks))


def _mines_that_fit(info: GameInfo, dice: Random) -> Iterator[int]:
    mine_probabilities(info)  # It refuses what a supposition would count at any cost.
    so_far, left = Supposition(info), info.mines
    for place in sorted(so_far.frontier):
        is_mined = dice.random() < so_far.chance(place)
        so_far.suppose(place, is_mined=is_mined)
        if is_mined:
            left -= 1
            yield place
    yield from dice.sample(sorted(so_far.away), left)
