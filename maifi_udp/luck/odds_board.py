"""A board that takes the luck out of a game, for `--score odds`.

The score is the product of each opened cell's exact chance to be safe. A guess that meets a mine is
spared: the hidden mines are laid again, evenly among the layouts that fit what the player has seen
and leave that cell safe. So the game goes on just as a lucky one would, and the mean score is the
win rate. Few mines move, so two bots go on seeing nearly the same board.

Results files are replayed through this code, so its limits and its draws must stay as they are.
"""

from collections.abc import Iterable
from hashlib import shake_256
from itertools import islice

from maifi_udp.game.board import Board, State
from maifi_udp.game.minefield import MINE, field_of, protected_cells, shuffled_cells
from maifi_udp.game.outline import CLOSED
from maifi_udp.game.rules import Rules
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import TooComplex, mine_probabilities, plainly_safe
from maifi_udp.solver.supposing import Supposition

#: Below this product a bot's guesses are played for real. That is quicker, and adds no bias.
LEAST_ODDS = 0.01
#: With more safe cells left than this, laying the mines again could take minutes.
MOST_CELLS_LEFT = 10_000
_DECIMALS = 12  # They pass through SQLite's text unchanged.


class OddsBoard(Board):
    def __init__(self, rules: Rules, seed: str) -> None:
        super().__init__(rules, seed)
        #: The cells at which a mine was moved away. The real game ended at the first.
        self.spared: list[int] = []
        #: The chance that the guesses so far had of surviving.
        self.odds = 1.0
        self._draws_from = seed
        self._safe: set[tuple[int, int]] = set()

    @property
    def score(self) -> float:
        return round(self.odds, _DECIMALS) if self.state is State.WON else 0.0

    def draw_from(self, seed: str) -> None:
        """From now on. It must be one that has played no part in where the mines lie."""
        self._draws_from = seed

    def reveal(self, cell: int) -> bool:
        if (
            self.visible[cell] == CLOSED
            and not self.finished
            and 0 < (risk := self._risk(cell)) < 1
        ):
            self.odds *= 1 - risk
            if not self.is_laid:
                self.lay_again(self._with_mines(self._shuffle()))
            if self.secrets()[1][cell] == MINE:
                self.spared.append(cell)
                self.lay_again(self._field_that_spares(cell))
        return super().reveal(cell)

    def _risk(self, cell: int) -> float:
        """0 also for a guess that is played for real. Only what the player sees decides that."""
        position = self.outline.position(cell)
        if position in self._safe or self.odds < LEAST_ODDS or self.safe_left > MOST_CELLS_LEFT:
            return 0.0
        if not self.is_laid and protected_cells(self.rules, cell):
            return 0.0
        self._safe |= plainly_safe(info := position_of(self))
        if position in self._safe:
            return 0.0
        try:
            chances = mine_probabilities(info)
        except TooComplex:
            return 0.0
        self._safe.update([other for other, chance in chances.items() if not chance])
        return chances[position]

    def _field_that_spares(self, guess: int) -> bytes:
        """The frontier is drawn a cell at a time. The shuffle places the mines that are left.

        A cell changes only as often as its chance has changed, now that the guess is to be safe.
        """
        outline, (_, field), info = self.outline, self.secrets(), position_of(self)
        was, will_be = Supposition(info), Supposition(info)
        x, y = outline.position(guess)
        was.suppose(y * outline.width + x, is_mined=True)
        will_be.suppose(y * outline.width + x, is_mined=False)
        # No seed has the byte 255, and no cell is guessed twice, so no draw is ever used again.
        draws = shake_256(self._draws_from.encode() + b"\xff%d" % guess).digest(6 * len(field))
        mines = []
        for place in sorted(was.frontier):
            cell = self._cell_at(place)
            draw = int.from_bytes(draws[6 * cell : 6 * cell + 6]) / (1 << 48)
            was_mined, old, new = field[cell] == MINE, was.chance(place), will_be.chance(place)
            is_mined = draw * old < new if was_mined else draw * (1 - old) >= 1 - new
            was.suppose(place, is_mined=was_mined)
            will_be.suppose(place, is_mined=is_mined)
            if is_mined:
                mines.append(cell)
        # Nothing that has happened tells one of these from another, so their order is still even.
        away = set(map(self._cell_at, was.away)) - {guess}
        return self._with_mines([*mines, *filter(away.__contains__, self._shuffle())])

    def _with_mines(self, cells: Iterable[int]) -> bytes:
        """The field whose mines lie in the first of these cells."""
        marks = bytearray(len(self.visible))
        for cell in islice(cells, self.rules.mines):
            marks[cell] = 1
        return field_of(self.outline, marks)

    def _shuffle(self) -> Iterable[int]:
        return shuffled_cells(self.outline, self._draws_from, self.outline.playable)

    def _cell_at(self, place: int) -> int:
        return self.outline.cell(place % self.outline.width, place // self.outline.width)


def position_of(board: Board) -> GameInfo:
    """What the player sees of a game in progress, as the solver takes it."""
    outline = board.outline
    layout = outline.unframe(board.visible)
    return GameInfo("inprogress", outline.height, outline.width, board.rules.mines, layout)
