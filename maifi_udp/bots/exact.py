"""The strongest reference bot."""

from maifi_udp.bots.simple import SimpleBot
from maifi_udp.solver.knowledge import Clue
from maifi_udp.solver.odds import Odds, solve, split
from maifi_udp.solver.regions import TooComplex

# A guess is chosen from this many of the safest cells, by what it leads to.
_CANDIDATES = 5
_BONUS_FOR_PROGRESS = 0.05
# Past this many unknown cells the counts are so long that looking ahead is slow.
_MAX_CELLS_TO_LOOK_AHEAD = 2000


class ExactBot(SimpleBot):
    """Opens every cell that is certainly safe; when there is none, guesses by exact odds."""

    def _when_stuck(self) -> list[int]:
        knowledge = self._knowledge
        clues = knowledge.clues()
        if not clues and not knowledge.mines and 0 in knowledge.unknown:
            return [0]  # A corner is the likeliest cell to open an area.
        try:
            groups = split(clues)
            odds = solve(groups, len(knowledge.unknown), knowledge.mines_left)
        except TooComplex:
            return super()._when_stuck()

        mined = odds.by_cell(knowledge.unknown)
        if safe := sorted(cell for cell, layouts in mined.items() if not layouts):
            knowledge.settle(safe, mined=False)
            return safe
        candidates = self._candidates(mined, odds)
        if len(knowledge.unknown) > _MAX_CELLS_TO_LOOK_AHEAD:
            return candidates[:1]
        try:
            return [self._best_prospect(candidates, mined, groups, odds.layouts)]
        except TooComplex:
            return candidates[:1]

    def _candidates(self, mined: dict[int, int], odds: Odds) -> list[int]:
        """The safest cells. Among equals, those with few closed neighbours tell the most."""
        knowledge = self._knowledge
        frontier = {cell for cells, _ in odds.frontier for cell in cells}

        def fresh_neighbours(cell: int) -> int:
            return len(knowledge.unknown.intersection(knowledge.neighbours[cell]) - frontier)

        def rank(cell: int) -> tuple[int, int, int]:
            return mined[cell], fresh_neighbours(cell), cell

        away = sorted(knowledge.unknown - frontier, key=rank)
        corners = [cell for cell in away if len(knowledge.neighbours[cell]) == 3]
        possible = (cell for cell in {*frontier, *away[:2], *corners[:1]})
        ranked = sorted((cell for cell in possible if mined[cell] < odds.layouts), key=rank)
        return ranked[:_CANDIDATES]

    def _best_prospect(
        self,
        candidates: list[int],
        mined: dict[int, int],
        groups: list[frozenset[Clue]],
        layouts: int,
    ) -> int:
        best, best_score = candidates[0], 0.0
        for cell in candidates:
            if (1 - mined[cell] / layouts) * (1 + _BONUS_FOR_PROGRESS) <= best_score:
                break
            if (score := self._prospect(cell, groups, layouts)) > best_score:
                best, best_score = cell, score
        return best

    def _prospect(self, cell: int, groups: list[frozenset[Clue]], layouts: int) -> float:
        """The chance to survive this guess and the move after it, over each number it may show."""
        knowledge = self._knowledge
        around = frozenset(knowledge.unknown.intersection(knowledge.neighbours[cell]))
        nearby = around | {cell}
        untouched, touched = [], []
        for group in groups:
            if all(clue.cells.isdisjoint(nearby) for clue in group):
                untouched.append(group)
            else:
                touched += [Clue(clue.cells - {cell}, clue.mines) for clue in group]

        survived = progressed = 0
        for number in range(len(around) + 1):
            changed = split([clue for clue in (*touched, Clue(around, number)) if clue.cells])
            odds = solve(untouched + changed, len(knowledge.unknown) - 1, knowledge.mines_left)
            risk = odds.lowest()
            if risk in (0, odds.layouts):  # A safe cell follows, or only mines are left: a win.
                progressed += odds.layouts
                risk = 0
            survived += odds.layouts - risk
        return survived / layouts * (1 + _BONUS_FOR_PROGRESS * (progressed / layouts))
