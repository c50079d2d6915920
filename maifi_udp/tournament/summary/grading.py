"""Grades each guess of a recorded game against the exact odds.

A guess is graded on the board that the bot had seen when it sent the request, since that is all it
could know. Its luck is taken on the board just before the cell opened, since only those odds make
the luck average out. The two differ inside a batch.
"""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, TypeAlias

from maifi_udp.game.board import Board
from maifi_udp.game.minefield import protected_cells
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import TooComplex, forced, mine_probabilities, plainly_safe
from maifi_udp.tournament.model.records import Move
from maifi_udp.tournament.summary.luck import Risk
from maifi_udp.tournament.summary.replay import Replay

Cell: TypeAlias = tuple[int, int]


class Grade(StrEnum):
    """Worst first."""

    KNOWN_MINE = "known_mine"
    NEEDLESS_GUESS = "needless_guess"
    RISKIER_GUESS = "riskier_guess"
    SAFEST_GUESS = "safest_guess"
    UNGRADED = "ungraded"


GRADE_MEANINGS = {
    Grade.KNOWN_MINE: "the cell was certainly a mine",
    Grade.NEEDLESS_GUESS: "another was certainly safe",
    Grade.RISKIER_GUESS: "another was safer; not always a mistake",
    Grade.SAFEST_GUESS: "no cell was safer",
    Grade.UNGRADED: "too complex to count",
}


class Guess(NamedTuple):
    move: int
    cell: Cell
    grade: Grade
    #: The chance of a mine there, and in the safest cell. These three are None if it is ungraded.
    chance: float | None = None
    lowest_chance: float | None = None
    safest: Cell | None = None
    #: No other play wins more often, so it is no mistake even while other cells are safe.
    is_forced: bool = False
    #: The real game ended here.
    is_fatal: bool = False
    #: It met a mine, which was moved away so that the game could go on for its odds.
    was_spared: bool = False

    def odds_in_words(self) -> str:
        """Finishes the sentence "the cell had ..."."""
        if self.chance is None or self.safest is None:
            return "odds that are too complex to count"
        risk = f"a {self.chance:.1%} chance of a mine"
        if self.is_forced:
            return f"{risk}, in a forced guess that costs the same whenever it is taken"
        if self.grade is Grade.SAFEST_GUESS:
            return f"{risk}, and no cell was safer"
        other = "x={} y={}".format(*self.safest)
        if not self.lowest_chance:
            return f"{risk}; {other} was certainly safe"
        lower = f"{self.lowest_chance:.1%}"
        return f"{risk}; {other} had {'a little less' if f' {lower} ' in risk else lower}"


class _Sight:
    """The board at one moment. Its odds are worked out only if they are asked for."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._run = bytes(board.visible)

    @cached_property
    def info(self) -> GameInfo:
        outline = self._board.outline
        layout = outline.unframe(self._run)
        return GameInfo(
            "inprogress", outline.height, outline.width, self._board.rules.mines, layout
        )

    @cached_property
    def chances(self) -> dict[Cell, float] | None:
        try:
            return mine_probabilities(self.info)
        except TooComplex:
            return None

    @cached_property
    def _plainly_safe(self) -> set[Cell]:
        return plainly_safe(self.info)

    def proves_safe(self, cell: Cell, safe: set[Cell]) -> bool:
        """`safe` holds what earlier boards proved, and gets what this one proves."""
        if cell not in safe:
            safe |= self._plainly_safe
        if cell not in safe and self.chances is not None and self.chances.get(cell) == 0:
            safe.update(other for other, chance in self.chances.items() if not chance)
        return cell in safe


class Grader:
    def __init__(self, replay: Replay, *, from_move: int = 1, measures_luck: bool = False) -> None:
        #: They grow as `moves` is read.
        self.risks: list[Risk] = []
        #: The number of the first move of the latest request.
        self.request_start = 1
        self._replay = replay
        self._board = replay.board
        self._from_move = from_move
        self._measures_luck = measures_luck
        self._request_starts = {end + 1 for end in replay.request_ends()}
        self._seen = _Sight(self._board)
        self._safe_as_seen: set[Cell] = set()
        self._safe_by_now: set[Cell] = set()
        self._guess: Guess | None = None
        self._risk: Risk | None = None

    @property
    def seen_layout(self) -> list[str]:
        """What the bot had seen when it sent the latest move."""
        return self._seen.info.layout

    @property
    def seen_chances(self) -> dict[Cell, float] | None:
        """The chance of a mine in each closed cell of `seen_layout`.

        None if that is too complex.
        """
        return self._seen.chances

    def moves(self) -> Iterator[tuple[Move, Guess | None]]:
        """Make each move on the replay's board, and then yield it. Raises `Mismatch`."""
        mines_met = self._replay.mines_met
        for move in self._replay.moves(self._before):
            guess = self._guess
            self._guess = None
            if guess is not None:
                is_fatal = mines_met == [guess.move]
                was_spared = guess.move in mines_met and self._board.hit is None
                guess = guess._replace(is_fatal=is_fatal, was_spared=was_spared)
                if self._risk is not None:
                    self.risks.append(self._risk._replace(survived=not is_fatal))
                    self._risk = None
            yield move, guess

    def _before(self, number: int, move: Move) -> None:
        board = self._board
        cell = (move.x, move.y)
        if number in self._request_starts:
            self._seen = _Sight(board)
            self.request_start = number
        if cell in self._safe_as_seen or move.action != "reveal":
            return
        if not board.under_way and board.rules.fixed_mines is None:
            self._note_protection(cell)
        if number < self._from_move or self._seen.proves_safe(cell, self._safe_as_seen):
            return
        if self._seen.chances is None or cell in self._seen.chances:  # Else the record is wrong.
            self._guess = _graded(number, cell, self._seen)
        if self._measures_luck and not self._replay.mines_met:
            now = self._seen if number == self.request_start else _Sight(board)
            if (
                not now.proves_safe(cell, self._safe_by_now)
                and now.chances
                and now.chances.get(cell, 1) < 1
            ):
                unsettled = sum(0 < chance < 1 for chance in now.chances.values())
                self._risk = Risk(now.chances[cell], unsettled, survived=False)

    def _note_protection(self, first_click: Cell) -> None:
        """The rest of its batch is sent blind, but knowing that the mines lie elsewhere."""
        rules = self._board.rules
        outline = self._board.outline
        protected = set(map(outline.position, protected_cells(rules, outline.cell(*first_click))))
        if protected:
            self._safe_as_seen |= protected
            if self.request_start + 1 not in self._request_starts:
                others = [cell for cell in self._seen.info.cells(" F") if cell not in protected]
                self._seen.chances = dict.fromkeys(others, rules.mines / max(len(others), 1))


def _graded(move: int, cell: Cell, seen: _Sight) -> Guess:
    if (chances := seen.chances) is None:
        return Guess(move, cell, Grade.UNGRADED)
    chance = chances[cell]
    lowest = min(chances.values())
    safest = min(other for other, its_chance in chances.items() if its_chance == lowest)
    is_forced = forced.is_forced(seen.info, chances, cell)
    if chance == 1:
        grade = Grade.KNOWN_MINE
    elif chance == lowest:
        grade = Grade.SAFEST_GUESS
        safest = cell
    else:
        grade = Grade.RISKIER_GUESS if lowest or is_forced else Grade.NEEDLESS_GUESS
    return Guess(move, cell, grade, chance, lowest, safest, is_forced)
