"""What a player knows of a board, kept up to date from layout to layout.

A cell is numbered `y * width + x`. The order in which these sets give up their cells is the order
of the bots' moves, so a change to how they are built needs new `bots.REVISIONS`.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from maifi_udp.protocol.messages import GameInfo


class Clue(NamedTuple):
    """Exactly this many of these cells hold a mine."""

    cells: frozenset[int]
    mines: int


class Knowledge:
    def __init__(self, info: GameInfo) -> None:
        self.width = info.width
        self.neighbours = _neighbours(info.width, info.height)
        #: Closed cells that are not yet known to be safe or mined.
        self.unknown = {cell for cell, shown in enumerate("".join(info.layout)) if shown != "N"}
        self.mines: set[int] = set()
        #: How many mines are among the unknown cells.
        self.mines_left = info.mines
        self._rows = [" " * info.width] * info.height
        self._unknown_around: dict[int, set[int]] = {}
        self._mines_around: dict[int, int] = {}
        self._to_recheck: set[int] = set()

    def __reduce__(self) -> tuple[object, ...]:
        """A compiled class has no copy of its own."""
        blank = GameInfo("inprogress", len(self._rows), self.width, self.mines_left, self._rows)
        around = self._unknown_around, self._mines_around
        return (
            Knowledge,
            (blank,),
            (self._rows, self.unknown, self.mines, self._to_recheck, *around),
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._rows, self.unknown, self.mines, self._to_recheck = state[:4]
        self._unknown_around, self._mines_around = state[4:]

    def position(self, cell: int) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    def clues(self) -> list[Clue]:
        return [
            Clue(frozenset(cells), self._mines_around[number])
            for number, cells in self._unknown_around.items()
        ]

    def read(self, layout: list[str]) -> None:
        """Take in the cells that have opened since the last layout."""
        opened = []
        for y, (old_row, row) in enumerate(zip(self._rows, layout, strict=True)):
            if row != old_row:
                for x, shown in enumerate(row):
                    if shown != old_row[x] and shown.isdigit():
                        opened.append((y * self.width + x, int(shown)))
        self._rows = layout
        self.settle([cell for cell, _ in opened if cell in self.unknown], mined=False)
        for cell, number in opened:
            around = self.neighbours[cell]
            if unknown := self.unknown.intersection(around):
                self._unknown_around[cell] = unknown
                self._mines_around[cell] = number - len(self.mines.intersection(around))
                self._to_recheck.add(cell)

    def deduce(self) -> list[int]:
        """Settle all that follows from one number at a time, and return the safe cells."""
        safe: list[int] = []
        while self._to_recheck:
            number = self._to_recheck.pop()
            cells, mines = self._unknown_around[number], self._mines_around[number]
            if mines in (0, len(cells)):
                del self._unknown_around[number], self._mines_around[number]
                if not mines:
                    safe += cells
                self.settle(cells, mined=mines > 0)
        return safe

    def settle(self, cells: Iterable[int], mined: bool) -> None:
        for cell in cells:
            self.unknown.remove(cell)
            if mined:
                self.mines.add(cell)
                self.mines_left -= 1
            around = self.neighbours[cell]
            for number in around:
                if (cells_around := self._unknown_around.get(number)) is not None:
                    cells_around.remove(cell)
                    self._mines_around[number] -= mined
                    self._to_recheck.add(number)

    def rough_guess(self) -> int:
        """The cell that looks safest when each number is read on its own."""
        risk: dict[int, float] = {}
        for cells, mines in self.clues():
            for cell in cells:
                risk[cell] = max(risk.get(cell, 0.0), mines / len(cells))
        density = self.mines_left / len(self.unknown)
        return min(
            [(risk.get(cell, density), len(self.neighbours[cell]), cell) for cell in self.unknown]
        )[2]


@lru_cache(maxsize=2)
def _neighbours(width: int, height: int) -> list[tuple[int, ...]]:
    return [
        tuple(
            [
                row * width + column
                for row in range(max(y - 1, 0), min(y + 2, height))
                for column in range(max(x - 1, 0), min(x + 2, width))
                if (column, row) != (x, y)
            ]
        )
        for y in range(height)
        for x in range(width)
    ]
