"""The exact chance of a mine, as one cell after another is supposed to be mined or safe."""

from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import Odds, Position, TooComplex
from maifi_udp.solver.counting import odds_at_any_cost
from maifi_udp.solver.knowledge import Knowledge


class Supposition:
    """A position that `mine_probabilities` can count. A cell is numbered `y * width + x`."""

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
        """It must be possible."""
        if cell in self._knowledge.unknown:
            if self._odds and 0 < self.chance(cell) < 1:  # A certainty changes no count.
                self._odds = None
            self._knowledge.settle([cell], is_mined)
            self._knowledge.deduce()

    def _count(self) -> Odds:
        knowledge = self._knowledge
        position = knowledge.clues(), len(knowledge.unknown), knowledge.mines_left
        try:
            return Position(*position).odds()
        except TooComplex:
            # A part can take more steps than the whole. To give up now would favour some layouts.
            return odds_at_any_cost(*position)
