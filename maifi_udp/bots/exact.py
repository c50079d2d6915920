"""The strongest reference bot that runs on plain Python."""

from maifi_udp.bots.simple import SimpleBot
from maifi_udp.solver import Odds, Position, TooComplex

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
            position = Position(clues, len(knowledge.unknown), knowledge.mines_left)
            odds = position.odds()
        except TooComplex:
            return super()._when_stuck()

        if safe := odds.safe_cells(knowledge.unknown):
            knowledge.settle(safe, mined=False)
            return safe
        mined = odds.by_cell(knowledge.unknown)
        candidates = self._candidates(mined, odds)
        if len(knowledge.unknown) > _MAX_CELLS_TO_LOOK_AHEAD:
            return candidates[:1]
        try:
            return [self._best_prospect(candidates, mined, position, odds.layouts)]
        except TooComplex:
            return candidates[:1]

    def _candidates(self, mined: dict[int, int], odds: Odds) -> list[int]:
        """The safest cells. Among equals, those with few closed neighbours tell the most."""
        knowledge = self._knowledge
        neighbours, frontier = knowledge.neighbours, odds.frontier
        fresh = knowledge.unknown.difference(frontier)

        def rank(cell: int) -> tuple[int, int, int]:
            return mined[cell], len(fresh.intersection(neighbours[cell])), cell

        away = sorted(fresh, key=rank)
        corners = [cell for cell in away if len(neighbours[cell]) == 3]
        possible = (cell for cell in {*frontier, *away[:2], *corners[:1]})
        ranked = sorted((cell for cell in possible if mined[cell] < odds.layouts), key=rank)
        return ranked[:_CANDIDATES]

    def _best_prospect(
        self,
        candidates: list[int],
        mined: dict[int, int],
        position: Position,
        layouts: int,
    ) -> int:
        best, best_score = candidates[0], 0.0
        for cell in candidates:
            if (1 - mined[cell] / layouts) * (1 + _BONUS_FOR_PROGRESS) <= best_score:
                break
            if (score := self._prospect(cell, position, layouts)) > best_score:
                best, best_score = cell, score
        return best

    def _prospect(self, cell: int, position: Position, layouts: int) -> float:
        """The chance to survive this guess and the move after it, over each number it may show."""
        knowledge = self._knowledge
        around = frozenset(knowledge.unknown.intersection(knowledge.neighbours[cell]))
        survived = progressed = 0
        for left, risk in position.outlook(cell, around):
            if risk in (0, left):  # A safe cell follows, or only mines are left: a win.
                progressed += left
                risk = 0
            survived += left - risk
        return survived / layouts * (1 + _BONUS_FOR_PROGRESS * (progressed / layouts))
