"""Perfect play by trying everything: no pruning, no counting, and no notion of a dead cell."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations


def touch(a, b):
    return max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1


class Exhaustive:
    def __init__(self, info):
        self.closed = info.cells(" ")
        numbers = {(x, y): int(info.layout[y][x]) for x, y in info.cells("012345678")}
        self.layouts = frozenset(
            frozenset(mines)
            for mines in combinations(self.closed, info.mines)
            if all(shown(cell, mines) == number for cell, number in numbers.items())
        )
        self.wins = cache(self._wins)

    def win_chance(self, first=None):
        """With perfect play, or with perfect play after opening `first`."""
        wins = self.wins_after(first, self.layouts) if first else self.wins(self.layouts)
        return Fraction(wins, len(self.layouts))

    def wins_after(self, cell, layouts):
        return sum(map(self.wins, parts(cell, layouts)))

    def _wins(self, layouts):
        telling = [cell for cell in self.closed if parts(cell, layouts) not in ([layouts], [])]
        return max((self.wins_after(cell, layouts) for cell in telling), default=1)


def parts(cell, layouts):
    by_number = defaultdict(set)
    for mines in layouts:
        if cell not in mines:
            by_number[shown(cell, mines)].add(mines)
    return [frozenset(part) for part in by_number.values()]


def shown(cell, mines):
    return sum(touch(cell, mine) for mine in mines)
