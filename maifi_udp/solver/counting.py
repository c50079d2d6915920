"""Exact mine probabilities: the regions' counts, joined by the total number of mines."""

from collections.abc import Iterable
from math import comb
from operator import mul
from typing import NamedTuple

from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import regions
from maifi_udp.solver.knowledge import Clue, Knowledge
from maifi_udp.solver.regions import Region, TooComplex

MAX_CLUES = 1000


class Odds(NamedTuple):
    """Numbers of whole-board layouts. They are integers, so a certainty is exact."""

    layouts: int
    #: For each cell beside a number, the layouts that mine it.
    frontier: dict[int, int]
    #: The layouts that mine any one cell away from all numbers; None if there is no such cell.
    elsewhere: int | None

    def safe_cells(self, unknown: Iterable[int]) -> list[int]:
        """In rising order."""
        if self.layouts and self.elsewhere != 0 and 0 not in self.frontier.values():
            return []
        return sorted(cell for cell, mined in self.by_cell(unknown).items() if not mined)

    def by_cell(self, unknown: Iterable[int]) -> dict[int, int]:
        return dict.fromkeys(unknown, self.elsewhere or 0) | self.frontier


class Position:
    """`mines` among `unknown` cells, some under clues. Raises `TooComplex` on a huge frontier."""

    def __init__(self, clues: list[Clue], unknown: int, mines: int) -> None:
        if len(clues) > MAX_CLUES:
            raise TooComplex
        self._groups = regions.split(clues)
        self._unknown = unknown
        self._mines = mines

    def odds(self) -> Odds:
        return _odds(map(regions.count, self._groups), self._unknown, self._mines)

    def outlook(self, cell: int, around: frozenset[int]) -> list[tuple[int, int]]:
        """What follows if a cell proves safe, with these unknown cells around it.

        For each number of mines that they may hold: the layouts that are left, and how many of
        those mine the cell that is then safest.
        """
        nearby = around | {cell}
        untouched, touched = [], []
        for group in self._groups:
            if all(clue.cells.isdisjoint(nearby) for clue in group):
                untouched.append(group)
            else:
                touched += [Clue(clue.cells - {cell}, clue.mines) for clue in group]

        outcomes = []
        for number in range(len(around) + 1):
            changed = regions.split(clue for clue in (*touched, Clue(around, number)) if clue.cells)
            counted = list(map(regions.count, untouched + changed))
            layouts, boxes, elsewhere = _solve(counted, self._unknown - 1, self._mines)
            risks = [mined for _, mined in boxes] + ([] if elsewhere is None else [elsewhere])
            outcomes.append((layouts, min(risks, default=0)))
        return outcomes


def mine_probabilities(info: GameInfo) -> dict[tuple[int, int], float]:
    """The chance of a mine under each closed or flagged cell (x, y) of a game in progress.

    The cells come row by row. Raises `TooComplex` on a huge frontier.
    """
    knowledge = Knowledge(info)
    knowledge.read(info.layout)
    chances = dict.fromkeys(knowledge.deduce(), 0.0) | dict.fromkeys(knowledge.mines, 1.0)
    odds = Position(knowledge.clues(), len(knowledge.unknown), knowledge.mines_left).odds()
    for cell, mined in odds.by_cell(knowledge.unknown).items():
        chances[cell] = mined / odds.layouts
    return {knowledge.position(cell): chances[cell] for cell in sorted(chances)}


def plainly_safe(info: GameInfo) -> set[tuple[int, int]]:
    """The closed cells that one number at a time proves safe. It counts nothing, so it is quick."""
    knowledge = Knowledge(info)
    knowledge.read(info.layout)
    return set(map(knowledge.position, knowledge.deduce()))


class Risks:
    """The chance of a mine in one cell after another, as a game goes on.

    It remembers what it has proved safe, and counts only for a cell that is not plainly so.
    """

    def __init__(self) -> None:
        self._safe: set[tuple[int, int]] = set()

    def is_known_safe(self, x: int, y: int) -> bool:
        return (x, y) in self._safe

    def at(self, info: GameInfo, x: int, y: int) -> float:
        """Of a closed cell. `info` must be the same game as before. It may raise `TooComplex`."""
        self._safe |= plainly_safe(info)
        if (x, y) in self._safe:
            return 0.0
        chances = mine_probabilities(info)
        self._safe.update(cell for cell, chance in chances.items() if not chance)
        return chances[x, y]


class Supposition:
    """The exact chance of a mine, as one cell after another is supposed to be mined or safe.

    The position must be one that `mine_probabilities` can count. A cell is `y * width + x`.
    """

    def __init__(self, info: GameInfo) -> None:
        self._knowledge = knowledge = Knowledge(info)
        knowledge.read(info.layout)
        #: The closed cells that touch a number.
        self.frontier = {cell for clue in knowledge.clues() for cell in clue.cells}
        #: The other closed cells.
        self.away = knowledge.unknown - self.frontier
        knowledge.deduce()
        self._odds: Odds | None = None

    def chance(self, cell: int) -> float:
        if cell not in self._knowledge.unknown:
            return float(cell in self._knowledge.mines)
        odds = self._odds = self._odds or self._count()
        return odds.frontier.get(cell, odds.elsewhere or 0) / odds.layouts

    def suppose(self, cell: int, *, is_mined: bool) -> None:
        """Take the cell to be mined or safe from now on. Some layout must allow that."""
        if cell in self._knowledge.unknown:
            if self._odds and 0 < self.chance(cell) < 1:  # A certainty changes no count.
                self._odds = None
            self._knowledge.settle([cell], is_mined)
            self._knowledge.deduce()

    def _count(self) -> Odds:
        knowledge = self._knowledge
        clues = knowledge.clues()
        unknown = len(knowledge.unknown)
        try:
            return Position(clues, unknown, knowledge.mines_left).odds()
        except TooComplex:
            # A part can take more steps than the whole. To give up now would favour some layouts.
            counted = (regions.count(group, is_bounded=False) for group in regions.split(clues))
            return _odds(counted, unknown, knowledge.mines_left)


def _odds(counted: Iterable[Region], unknown: int, mines: int) -> Odds:
    layouts, boxes, elsewhere = _solve(list(counted), unknown, mines)
    return Odds(layouts, {cell: mined for cells, mined in boxes for cell in cells}, elsewhere)


def _solve(
    counted: list[Region], unknown: int, mines: int
) -> tuple[int, list[tuple[list[int], int]], int | None]:
    """As `Odds`, but with the frontier box by box."""
    if not all(region.ways for region in counted):
        return 0, [], None
    away = unknown - sum(len(box.cells) for region in counted for box in region.boxes)
    spare = mines - sum(region.fewest_mines for region in counted)

    # before[i][t]: the ways in which the regions before the i-th take t of the spare mines.
    before = [[1]]
    for region in counted:
        before.append(_convolve(before[-1], region.ways))
    frontier_ways = before.pop()
    # after[t]: the ways to fill all later cells once t spare mines are gone.
    after = _binomials(away, spare, len(frontier_ways))
    layouts = _dot(frontier_ways, after)
    mines_away = sum(ways * after[t] * (spare - t) for t, ways in enumerate(frontier_ways))

    frontier = []
    for region, earlier in zip(reversed(counted), reversed(before), strict=True):
        outside = [_dot(earlier, after[taken:]) for taken in range(len(region.ways))]
        frontier += [(box.cells, _dot(box.mined_ways, outside)) for box in region.boxes]
        after = [_dot(region.ways, after[taken:]) for taken in range(len(earlier))]
    return layouts, frontier, mines_away // away if away else None


def _dot(left: list[int], right: list[int]) -> int:
    return sum(map(mul, left, right))


def _convolve(left: list[int], right: list[int]) -> list[int]:
    product = [0] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right, i):
            product[j] += a * b
    return product


def _binomials(cells: int, mines: int, count: int) -> list[int]:
    """C(cells, mines), C(cells, mines - 1) and so on, each from the one before."""
    values: list[int] = []
    for taken in range(mines, mines - count, -1):
        if not 0 <= taken <= cells:
            values.append(0)
        elif values and values[-1]:
            values.append(values[-1] * (taken + 1) // (cells - taken))
        else:
            values.append(comb(cells, taken))
    return values
