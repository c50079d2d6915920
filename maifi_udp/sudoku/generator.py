"""Seeded puzzles with exactly one solution.

Chance comes from SHAKE-256 and effort is counted in guesses, not in time, so a seed gives the same
puzzle on every machine and in every release.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import shake_256

from maifi_udp.sudoku.geometry import Geometry
from maifi_udp.sudoku.grid import Grid, members
from maifi_udp.sudoku.operators import apply_operators

_GUESSES_TO_FILL = 400
#: The guesses allowed to show that a given can go. If they run out, the given stays.
_GUESSES_TO_PROVE = {2: 100, 3: 100, 4: 0}
# At degree 2, exclusion alone finishes every puzzle that has one solution, so no try would help.
_TRIES_FOR_A_REAL_PUZZLE = {2: 1, 3: 5, 4: 2}


class _OutOfGuesses(Exception):
    pass


class _Search:
    def __init__(self, guesses: int, seed: str | None = None) -> None:
        self._guesses = guesses
        self._seed = seed

    def solve(self, grid: Grid) -> Grid | None:
        apply_operators(grid, ["inclusion"])
        if grid.contradicted or grid.solved:
            return grid if grid.solved else None
        cell = min(grid.open_cells(), key=lambda cell: grid.candidates[cell].bit_count())
        values: Iterable[int] = members(grid.candidates[cell])
        if self._seed is not None:
            values = _shuffled(values, f"{self._seed}/{cell}")
        for value in values:
            if not self._guesses:
                raise _OutOfGuesses
            self._guesses -= 1
            child = grid.copy()
            child.assign(cell, value)
            if solution := self.solve(child):
                return solution
        return None


def generate(geometry: Geometry, seed: str) -> list[int | None]:
    """The givens. A puzzle that automatic exclusion would finish by itself is passed over."""
    for attempt in range(_TRIES_FOR_A_REAL_PUZZLE[geometry.degree]):
        givens = _puzzle(geometry, f"{seed}/{attempt}")
        start = Grid(geometry, givens)
        start.settle()
        if not start.solved:
            break
    return givens


def _puzzle(geometry: Geometry, seed: str) -> list[int | None]:
    givens = _full_grid(geometry, seed)
    for cell in _shuffled(geometry.cells, seed):
        value, givens[cell] = givens[cell], None
        assert value is not None
        rival = Grid(geometry, givens)
        rival.exclude([cell], 1 << value)
        try:
            is_needed = _Search(_GUESSES_TO_PROVE[geometry.degree]).solve(rival) is not None
        except _OutOfGuesses:
            is_needed = True
        if is_needed:
            givens[cell] = value
    return givens


def _full_grid(geometry: Geometry, seed: str) -> list[int | None]:
    # An unlucky early guess can cost minutes to undo, so a slow search starts afresh instead.
    restart = 0
    while True:
        with suppress(_OutOfGuesses):
            empty = Grid(geometry, [None] * len(geometry.cells))
            if solution := _Search(_GUESSES_TO_FILL, f"{seed}/{restart}").solve(empty):
                return solution.values
        restart += 1


def _shuffled(items: Iterable[int], seed: str) -> list[int]:
    return sorted(items, key=lambda item: shake_256(f"{seed}#{item}".encode()).digest(8))
