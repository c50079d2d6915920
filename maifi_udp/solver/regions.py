"""Counts the ways to lay mines in a region: clues that are linked by shared cells.

Cells under the same clues are interchangeable, and form a *box*. The boxes are filled in order,
and partial layouts that leave each clue needing the same number are merged, so the work grows with
how many clues are open at once and not with the number of layouts. A count for each total of mines
is kept as one polynomial packed into an integer, which makes combining them one multiplication.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from math import comb
from typing import NamedTuple

from maifi_udp.solver.knowledge import Clue

MAX_REGION_CELLS = 200
MAX_STEPS = 20_000

#: How many mines each clue still needs, four bits for each.
Needs = int
#: A box takes this many mines, and that turns the first needs into the second.
Step = tuple[Needs, int, Needs]


class TooComplex(Exception):
    """Exact counting would take too long."""


class Box(NamedTuple):
    cells: list[int]
    #: Like `Region.ways`, but only the layouts with a mine in any one given cell of the box.
    mined_ways: list[int]


class Region(NamedTuple):
    fewest_mines: int
    #: The number of layouts with `fewest_mines`, with one more, and so on. Empty if none fits.
    ways: list[int]
    boxes: list[Box]


def split(clues: Iterable[Clue]) -> list[frozenset[Clue]]:
    """Group clues into regions."""
    groups: list[tuple[set[int], list[Clue]]] = []
    for clue in clues:
        cells, members = set(clue.cells), [clue]
        apart = []
        for group in groups:
            if group[0].isdisjoint(clue.cells):
                apart.append(group)
            else:
                cells |= group[0]
                members += group[1]
        groups = [*apart, (cells, members)]
    return [frozenset(members) for _, members in groups]


@lru_cache(maxsize=256)  # Most regions stay the same from one move to the next.
def count(region: frozenset[Clue], *, is_bounded: bool = True) -> Region:
    clues = sorted(region, key=lambda clue: (sorted(clue.cells), clue.mines))
    boxes = _ordered_boxes(clues)
    cell_count = sum(len(cells) for cells, _ in boxes)
    if cell_count > MAX_REGION_CELLS:
        raise TooComplex
    digit = cell_count + 1  # No count reaches 2 ** digit.

    start = sum(clue.mines << 4 * index for index, clue in enumerate(clues))
    room = [len(clue.cells) for clue in clues]
    layers = [{start: 1}]
    steps_by_box: list[list[Step]] = []
    steps_left = MAX_STEPS
    for cells, indices in boxes:
        for index in indices:
            room[index] -= len(cells)
        steps = _fill(len(cells), [(4 * index, room[index]) for index in indices], layers[-1])
        if (steps_left := steps_left - len(steps)) < 0 and is_bounded:
            raise TooComplex
        layer: dict[Needs, int] = defaultdict(int)
        for before, mines, after in steps:
            layer[after] += layers[-1][before] * comb(len(cells), mines) << digit * mines
        layers.append(layer)
        steps_by_box.append(steps)

    total = layers.pop().get(0, 0)
    if not total:
        return Region(0, [], [])
    fewest = ((total & -total).bit_length() - 1) // digit
    shifts = range(fewest * digit, total.bit_length(), digit)
    mask = (1 << digit) - 1

    counted = []
    completions = {0: 1}
    for (cells, _), steps in zip(reversed(boxes), reversed(steps_by_box), strict=True):
        beginnings = layers.pop()
        earlier: dict[Needs, int] = defaultdict(int)
        mined = 0
        for before, mines, after in steps:
            if after in completions:
                rest = completions[after] << digit * mines
                earlier[before] += rest * comb(len(cells), mines)
                if mines:
                    mined += beginnings[before] * rest * comb(len(cells) - 1, mines - 1)
        counted.append(Box(cells, [mined >> shift & mask for shift in shifts]))
        completions = earlier
    return Region(fewest, [total >> shift & mask for shift in shifts], counted)


def _fill(size: int, clues: list[tuple[int, int]], states: Iterable[Needs]) -> list[Step]:
    """Every way to fill one box. `clues` has each one's bit offset, and its cells still to come."""
    one_mine = sum(1 << shift for shift, _ in clues)
    steps = []
    for needs in states:
        least, most = 0, size
        for shift, room in clues:
            need = needs >> shift & 15
            if need < most:
                most = need
            if need - room > least:
                least = need - room
        for mines in range(least, most + 1):
            steps.append((needs, mines, needs - mines * one_mine))
    return steps


def _ordered_boxes(clues: list[Clue]) -> list[tuple[list[int], tuple[int, ...]]]:
    """Each box's cells and clues, breadth first, so that few clues are open at once."""
    clues_of: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for index, clue in enumerate(clues):
        for cell in clue.cells:
            clues_of[cell] += (index,)
    boxes: dict[tuple[int, ...], list[int]] = defaultdict(list)
    queue = [0]
    queued = {0}
    for index in queue:
        for cell in sorted(clues[index].cells):  # A set's order must not decide when to give up.
            if indices := clues_of.pop(cell, None):
                boxes[indices].append(cell)
                queue += [other for other in indices if other not in queued]
                queued.update(indices)
    return [(cells, indices) for indices, cells in boxes.items()]
