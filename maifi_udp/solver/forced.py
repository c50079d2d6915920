"""Proves that a guess is forced: that no play wins more often than opening its cell at once.

Each proof pairs every layout that kills at the cell with a double that does not, and that no number
on the board tells from it. Any play must then pick one of the two, and the proof shows that it
learns nothing more by picking the other one, or by picking later.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import TypeAlias

from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import Supposition

Cell: TypeAlias = tuple[int, int]


def is_forced(info: GameInfo, chances: Mapping[Cell, float], cell: Cell) -> bool:
    """`chances` are the position's `mine_probabilities`. False means only that it has no proof."""
    if not 0 < chances[cell] <= 0.5:
        return False
    position = _Position(info, chances)
    return position.has_a_twin(cell) or (chances[cell] == 0.5 and position.is_a_coin_toss(cell))


class _Position:
    def __init__(self, info: GameInfo, chances: Mapping[Cell, float]) -> None:
        self._info = info
        self._chances = chances
        self._uncertain = {cell for cell, chance in chances.items() if 0 < chance < 1}

    def has_a_twin(self, cell: Cell) -> bool:
        """Whether another cell has the same witnesses, and the two are never both mined.

        The position is then symmetric, and one of the two must be opened at some time.
        """
        own = self._witnesses(cell)
        twins = [
            other
            for other in self._uncertain.intersection(_within(2, cell))
            if self._witnesses(other) - {cell} == own - {other}
        ]
        return bool(twins) and not self._certain_if(cell, is_mined=True)[0].isdisjoint(twins)

    def is_a_coin_toss(self, cell: Cell) -> bool:
        """Whether the cell lies in one of two sets, of which one is all mines and the other safe.

        A 2×2 block with mines on one diagonal is such a toss, and so is a chain.
        """
        safe_if_mined, mined_if_mined = self._certain_if(cell, is_mined=True)
        safe_if_safe, mined_if_safe = self._certain_if(cell, is_mined=False)
        ours = mined_if_mined & safe_if_safe
        theirs = safe_if_mined & mined_if_safe
        both = ours | theirs
        outside = set().union(*map(self._witnesses, both)) - both
        if len(ours) != len(theirs) or any(
            len(ours & set(_within(1, witness))) != len(theirs & set(_within(1, witness)))
            for witness in outside
        ):
            return False

        def told_by(cells: set[Cell]) -> set[frozenset[Cell]]:
            """The groups of other cells whose mines their numbers would count."""
            groups = (self._witnesses(each) & self._uncertain - both for each in cells)
            return {frozenset(group) for group in groups if group}

        return told_by(theirs) <= told_by(ours)

    def _witnesses(self, cell: Cell) -> set[Cell]:
        """The neighbours that show a number, or may come to."""
        info = self._info
        return {
            (x, y)
            for x, y in _within(1, cell)
            if 0 <= x < info.width and 0 <= y < info.height
            if info.layout[y][x] != "N" and self._chances.get((x, y)) != 1
        }

    def _certain_if(self, cell: Cell, *, is_mined: bool) -> tuple[set[Cell], set[Cell]]:
        """The uncertain cells that would then be safe, and those that would be mines."""
        width = self._info.width
        supposed = Supposition(self._info)
        supposed.suppose(cell[1] * width + cell[0], is_mined=is_mined)
        chances = {(x, y): supposed.chance(y * width + x) for x, y in self._uncertain}
        safe = {each for each, chance in chances.items() if chance == 0}
        return safe, {each for each, chance in chances.items() if chance == 1}


def _within(steps: int, cell: Cell) -> Iterator[Cell]:
    """The other cells that are at most so many steps away, on the board or off it."""
    x, y = cell
    square = product(range(x - steps, x + steps + 1), range(y - steps, y + steps + 1))
    return (other for other in square if other != cell)
