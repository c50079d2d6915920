"""A position, and the exclusion that is automatic. A set of values is a bit mask."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import lru_cache
from typing import Self

from maifi_udp.sudoku.geometry import Geometry


@lru_cache(maxsize=4096)
def members(mask: int) -> tuple[int, ...]:
    return tuple(value for value in range(mask.bit_length()) if mask >> value & 1)


class Grid:
    def __init__(
        self,
        geometry: Geometry,
        values: Sequence[int | None],
        candidates: Sequence[int] | None = None,
    ) -> None:
        """Assigned values leave their peers, but no cell is assigned until `settle`."""
        self.geometry = geometry
        self.values = list(values)
        #: 0 for an assigned cell.
        self.candidates = list(candidates or [geometry.all_values] * len(values))
        #: A cell has no candidate, or two values clash.
        self.contradicted = False
        for unit in geometry.units:
            taken = 0
            for cell in unit:
                if (value := values[cell]) is not None:
                    self.contradicted |= bool(taken >> value & 1)
                    self.candidates[cell] = 0
                    taken |= 1 << value
            for cell in unit:
                self.candidates[cell] &= ~taken
        self._narrowed = self.open_cells()

    def copy(self) -> Self:
        twin = copy(self)
        twin.values, twin.candidates = self.values.copy(), self.candidates.copy()
        twin._narrowed = self._narrowed.copy()
        return twin

    @property
    def solved(self) -> bool:
        return not self.contradicted and None not in self.values

    def open_cells(self) -> list[int]:
        return [cell for cell, value in enumerate(self.values) if value is None]

    def conflicting_cells(self) -> list[int]:
        if not self.contradicted:
            return []
        values, peers = self.values, self.geometry.peers
        return [
            cell
            for cell, value in enumerate(values)
            if (
                not self.candidates[cell]
                if value is None
                else value in (values[p] for p in peers[cell])
            )
        ]

    def assign(self, cell: int, value: int) -> None:
        """Leave a cell only this one of its candidates, and settle."""
        self.candidates[cell] = 1 << value
        self._narrowed.append(cell)
        self.settle()

    def exclude(self, cells: Iterable[int], mask: int) -> bool:
        """Take values from cells, and say whether any had one. Call `settle` next."""
        candidates, narrowed = self.candidates, self._narrowed
        count = len(narrowed)
        for cell in cells:
            if candidates[cell] & mask:
                candidates[cell] &= ~mask
                narrowed.append(cell)
        return len(narrowed) > count

    def settle(self) -> None:
        """Assign each cell that has one candidate left, until nothing changes."""
        candidates, narrowed = self.candidates, self._narrowed
        while narrowed:
            cell = narrowed.pop()  # The latest first, so that a player's own choice always stands.
            mask = candidates[cell]
            if mask & (mask - 1):
                continue
            if mask:
                self.values[cell] = mask.bit_length() - 1
                candidates[cell] = 0
                self.exclude(self.geometry.peers[cell], mask)
            elif self.values[cell] is None:
                self.contradicted = True
