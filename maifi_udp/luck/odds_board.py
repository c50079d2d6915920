"""Boards that take the luck out of a game.

The score is the product of each opened cell's exact chance to be safe. A guess that meets a mine is
spared, so the game goes on just as a lucky one would, and the mean score is the win rate.

Some guesses are played for real, and count for nothing in the product. That adds no bias, as long
as what decides it tells nothing of where the mines now lie.

Results files are replayed through this code, so its limits must stay as they are.
"""

from maifi_udp.game.board import Board, State
from maifi_udp.game.minefield import MINE, protected_cells
from maifi_udp.game.outline import CLOSED
from maifi_udp.game.rules import Rules
from maifi_udp.luck.sparing import field_that_spares, field_with, position_of, shuffle
from maifi_udp.solver import Risks, TooComplex

#: Below this product a bot's guesses are played for real, which is quicker.
LEAST_ODDS = 0.01
#: Likewise after so many spared guesses, on a board that does not know its product yet.
MOST_SPARED = 10
#: With more safe cells left than this, laying the mines again could take minutes.
MOST_CELLS_LEFT = 10_000
_DECIMALS = 12  # They pass through SQLite's text unchanged.

# Names of its own let the compiled core make these C constants.
_CLOSED, _MINE = CLOSED, MINE


class OddsBoard(Board):
    """A board that counts the layouts before each guess, so its `odds` are known throughout."""

    def __init__(self, rules: Rules, seed: str) -> None:
        super().__init__(rules, seed)
        #: The cells at which a mine was moved away. The real game ended at the first.
        self.spared: list[int] = []
        #: The chance that the guesses so far had of surviving.
        self.odds = 1.0
        self._least_odds = LEAST_ODDS
        self._draws_from = seed
        self._risks = Risks()

    @property
    def score(self) -> float:
        return round(self._final_odds(), _DECIMALS) if self.state is State.WON else 0.0

    def further_attributes(self) -> tuple[str, ...]:
        return "spared", "odds", "_draws_from"

    def draw_from(self, seed: str) -> None:
        """From now on. It must be one that has played no part in where the mines lie."""
        self._draws_from = seed

    def reveal(self, cell: int) -> bool:
        if self.visible[cell] == _CLOSED and not self.finished:
            self._before_opening(cell)
        return Board.reveal(self, cell)

    def _before_opening(self, cell: int) -> None:
        if self.odds >= self._least_odds and 0 < (risk := self._risk(cell)) < 1:
            self.odds *= 1 - risk
            self._spare(cell)

    def _final_odds(self) -> float:
        return self.odds

    def _risk(self, cell: int) -> float:
        """0 also for a guess that is played for real."""
        y, x = divmod(cell - self.outline.origin, self.outline.stride)
        if self._risks.is_known_safe(x, y) or self.safe_left > MOST_CELLS_LEFT:
            return 0.0
        if not self.under_way and protected_cells(self.rules, cell):
            return 0.0
        try:
            return self._risks.at(position_of(self), x, y)
        except TooComplex:
            return 0.0

    def _spare(self, cell: int) -> None:
        """Move the mine away, if the cell has one."""
        if not self._field:
            self.lay_again(field_with(self, shuffle(self, self._draws_from)))
        if self._field[cell] == _MINE:
            self.spared.append(cell)
            self.lay_again(field_that_spares(self, cell, self._draws_from))


class LateOddsBoard(OddsBoard):
    """For timed games. Until its score is wanted, it counts only at a guess that meets a mine.

    So the seat neither holds up the game nor pushes the bot out of the processor's caches.
    """

    def __init__(self, rules: Rules, seed: str) -> None:
        super().__init__(rules, seed)
        #: The cells that were opened while they could be spared. Before each come the flags that
        #: were set or taken back since the last, as negative numbers, since a flag stops a flood.
        self._moves: list[int] = []
        self._toggled: set[int] = set()

    def further_attributes(self) -> tuple[str, ...]:
        return *OddsBoard.further_attributes(self), "_moves", "_toggled"

    def flag(self, cell: int) -> bool:
        return Board.flag(self, cell) and self._note_toggle(cell)

    def unflag(self, cell: int) -> bool:
        return Board.unflag(self, cell) and self._note_toggle(cell)

    def _note_toggle(self, cell: int) -> bool:
        self._toggled ^= {cell}
        return True

    def _before_opening(self, cell: int) -> None:
        if len(self.spared) < MOST_SPARED:
            while self._toggled:
                self._moves.append(-self._toggled.pop())
            self._moves.append(cell)
            if (not self._field or self._field[cell] == _MINE) and 0 < self._risk(cell) < 1:
                self._spare(cell)

    def _final_odds(self) -> float:
        """Play the game again. The last field fits all that was shown, and needs no sparing."""
        again = OddsBoard(self.rules, "")
        again.lay_again(self._field)
        again._least_odds = 0.0
        for cell in self._moves:
            if cell >= 0:
                again.reveal(cell)
            elif not again.flag(-cell):
                again.unflag(-cell)
        return again.odds
