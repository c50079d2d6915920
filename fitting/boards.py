"""Boards whose every number is at hand, so that a search can play with no server and no flood."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from maifi_udp import GameInfo
from maifi_udp.solver.search import start_search
from maifi_udp.solver.search._search import Judge, Search
from maifi_udp.solver.search.answers import Cell

MINE = -1


class Size(NamedTuple):
    width: int
    height: int
    mines: int


EXPERT = Size(30, 16, 99)


class Minefield:
    def __init__(self, size: Size, mines: Iterable[Cell]) -> None:
        self.size = size
        padded = np.zeros((size.height + 2, size.width + 2), np.int8)
        columns, rows = np.array(list(mines)).T
        padded[rows + 1, columns + 1] = 1
        in_columns = padded[:-2] + padded[1:-1] + padded[2:]
        numbers = in_columns[:, :-2] + in_columns[:, 1:-1] + in_columns[:, 2:]
        numbers[rows, columns] = MINE
        self._numbers: list[list[int]] = numbers.tolist()

    @classmethod
    def drawn(cls, size: Size, keys: np.ndarray) -> "Minefield":
        """The mines lie under the lowest of these keys, which come as rows."""
        rows, columns = np.divmod(np.argsort(keys, axis=None)[: size.mines], size.width)
        return cls(size, zip(columns.tolist(), rows.tolist(), strict=True))

    def start(self, first: Cell, judge: Judge | None) -> Search:
        width, height, mines = self.size
        info = GameInfo("inprogress", height, width, mines, [" " * width] * height)
        self.open(search := start_search(info, judge), [first])
        return search

    def _number(self, cell: Cell) -> int:
        return self._numbers[cell[1]][cell[0]]

    def is_mine(self, cell: Cell) -> bool:
        return self._number(cell) == MINE

    def open(self, search: Search, cells: Iterable[Cell]) -> None:
        for cell in cells:
            search.show(cell, self._number(cell))
