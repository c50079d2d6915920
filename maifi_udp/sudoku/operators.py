"""The logical operators. Each makes the first deduction that it finds, and says whether it did."""

from collections.abc import Callable, Collection
from functools import lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from maifi_udp.sudoku.geometry import Unit
from maifi_udp.sudoku.grid import Grid, members

Masks = tuple[int, ...]


def inclusion(grid: Grid) -> bool:
    """A value with one place left in a unit goes there."""
    candidates = grid.candidates
    for unit in grid.geometry.units:
        once = twice = 0
        for cell in unit:
            twice |= once & candidates[cell]
            once |= candidates[cell]
        if lone := once & ~twice:
            value = members(lone)[0]
            grid.assign(next(cell for cell in unit if candidates[cell] >> value & 1), value)
            return True
    return False


def pointing_pairs(grid: Grid) -> bool:
    """A value that a box has only where it meets a line leaves that line, and the reverse."""
    for shared, box, line in grid.geometry.crossings:
        if here := _union(grid, shared):
            in_box, in_line = _union(grid, box), _union(grid, line)
            if grid.exclude(line, here & ~in_box) or grid.exclude(box, here & ~in_line):
                return True
    return False


def naked_subset(grid: Grid, size: int) -> bool:
    """Cells of a unit with only as many values between them keep those from its other cells."""
    for unit in grid.geometry.units:
        if found := _closed_set(_masks(grid, unit), size):
            places, values = found
            return grid.exclude((c for place, c in enumerate(unit) if place not in places), values)
    return False


def hidden_subset(grid: Grid, size: int) -> bool:
    """Values with only as many places between them in a unit drive other values from those."""
    for unit in grid.geometry.units:
        if found := _closed_set(_places_of_values(_masks(grid, unit)), size):
            values, places = found
            others = ~sum(1 << value for value in values)
            return grid.exclude((unit[place] for place in members(places)), others)
    return False


def x_wings(grid: Grid) -> bool:
    """A value that two rows hold in just the same two columns leaves the other rows there."""
    for lines in (grid.geometry.rows, grid.geometry.columns):
        by_line = [_places_of_values(_masks(grid, line)) for line in lines]
        for value, places_by_line in enumerate(zip(*by_line, strict=True)):
            if found := _closed_set(places_by_line, 2):
                wing, places = found
                others = (line for number, line in enumerate(lines) if number not in wing)
                cells = (line[place] for line in others for place in members(places))
                return grid.exclude(cells, 1 << value)
    return False


def y_wings(grid: Grid) -> bool:
    """A cell AB that sees a cell AC and a cell BC: C leaves every cell that sees those two."""
    candidates, peers = grid.candidates, grid.geometry.peers
    pairs = {cell for cell, mask in enumerate(candidates) if mask.bit_count() == 2}
    for pivot in sorted(pairs):
        ab = candidates[pivot]
        wings = sorted(c for c in pairs & peers[pivot] if (candidates[c] & ab).bit_count() == 1)
        for left, right in combinations(wings, 2):
            ac, bc = candidates[left], candidates[right]
            if ac ^ bc == ab and grid.exclude(peers[left] & peers[right], ac & bc):
                return True
    return False


class Operator(NamedTuple):
    cost: int
    deduce: Callable[[Grid], bool]


#: Cheapest first.
OPERATORS = {
    "inclusion": Operator(100, inclusion),
    "pointingpairs": Operator(250, pointing_pairs),
    "nakedpairs": Operator(500, partial(naked_subset, size=2)),
    "hiddenpairs": Operator(1200, partial(hidden_subset, size=2)),
    "nakedtriples": Operator(1400, partial(naked_subset, size=3)),
    "hiddentriples": Operator(1600, partial(hidden_subset, size=3)),
    "xwings": Operator(1600, x_wings),
    "ywings": Operator(1600, y_wings),
}


def apply_operators(grid: Grid, names: Collection[str]) -> int:
    """Deduce until nothing changes or a contradiction shows, and return the cost."""
    chosen = [operator for name, operator in OPERATORS.items() if name in names]
    used = set()
    grid.settle()
    while not grid.contradicted:
        operator = next((operator for operator in chosen if operator.deduce(grid)), None)
        if operator is None:
            break
        used.add(operator)
        grid.settle()
    return sum(operator.cost for operator in used)


def _masks(grid: Grid, unit: Unit) -> Masks:
    return tuple(map(grid.candidates.__getitem__, unit))


def _union(grid: Grid, cells: Unit) -> int:
    union = 0
    for cell in cells:
        union |= grid.candidates[cell]
    return union


# A deduction changes few units, so starting over finds most answers in these caches.
@lru_cache(maxsize=1024)
def _places_of_values(masks: Masks) -> Masks:
    places = [0] * len(masks)
    for place, mask in enumerate(masks):
        for value in members(mask):
            places[value] |= 1 << place
    return tuple(places)


@lru_cache(maxsize=4096)
def _closed_set(masks: Masks, size: int) -> tuple[tuple[int, ...], int] | None:
    """The indices of `size` masks with just `size` bits between them, one of which another mask
    has too; and those bits."""
    small = [index for index, mask in enumerate(masks) if 2 <= mask.bit_count() <= size]
    for chosen in combinations(small, size):
        union = 0
        for index in chosen:
            union |= masks[index]
        if union.bit_count() == size and sum(bool(mask & union) for mask in masks) > size:
            return chosen, union
    return None
