"""Plays a recorded game again from its board and moves."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from maifi_udp.game.board import Board, State
from maifi_udp.luck.odds_board import OddsBoard
from maifi_udp.text.wording import counted
from maifi_udp.tournament.errors import DamagedFileError
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.records import (
    GameRecord,
    Move,
    Outcome,
    unpack_requests,
    unpack_trail,
)

_END_STATES = {Outcome.WON: State.WON, Outcome.MINE: State.LOST}


class Mismatch(DamagedFileError):
    """A record that its seed and moves do not bear out."""


class Replay:
    def __init__(self, deck: Deck, bot: str, record: GameRecord, *, for_real: bool = False) -> None:
        """With `for_real`, a game that went on for its odds stops at its fatal move."""
        self.board: Board = deck.deal(bot, record.game, for_real=for_real)
        self.record = record
        self._stops_at = record.fatal_move if for_real else None
        #: The numbers of the moves so far that opened a mine, or would have.
        self.mines_met: list[int] = []
        self._name = bot
        #: What the player saw at the deal.
        self.start = self.board.view().layout

    def request_ends(self) -> list[int]:
        """The number of each request's last move. If that is unknown, each move is one."""
        if self.record.requests is None:
            return list(range(1, self.record.moves + 1))
        return list(accumulate(request.moves for request in unpack_requests(self.record.requests)))

    def moves(self, before: Callable[[int, Move], None] | None = None) -> Iterator[Move]:
        """Make each move on `board`, then yield it. Raises `Mismatch`.

        `before` is told the move and its number while the board is still as it was.
        """
        board = self.board
        outline = self.board.outline
        record = self.record
        count = 0
        for count, move in enumerate(unpack_trail(record.trail, outline.width), 1):
            if move.y >= outline.height or (cell := outline.playable_cell(move.x, move.y)) < 0:
                raise self._mismatch(f"move {count} is off the board")
            if before is not None and not board.finished:
                before(count, move)
            if not board.move(move.action, cell):
                raise self._mismatch(f"move {count} changes nothing")
            if cell == board.hit or (isinstance(board, OddsBoard) and cell in board.spared):
                self.mines_met.append(count)
            yield move
            if count == self._stops_at:
                return
        if count != record.moves:
            raise self._mismatch(
                f"it has {counted(count, 'move')}, but is recorded with {record.moves}"
            )
        if (sent := max(self.request_ends(), default=0)) != count:
            raise self._mismatch(f"it has {counted(count, 'move')}, but its requests made {sent}")
        if isinstance(board, OddsBoard):
            self._check_the_odds(board)
            if board.spared:
                return
        # A board from a file may be won as it stands, but not by a bot that was never dealt it.
        may_be_undealt = not count and record.outcome in (Outcome.FORFEIT, Outcome.CRASH)
        if not may_be_undealt and board.state is not _END_STATES.get(
            record.outcome, State.IN_PROGRESS
        ):
            detail = f"it is recorded as {record.outcome}, but its moves leave it {board.state}"
            raise self._mismatch(detail)

    def finish(self) -> list[Move]:
        return list(self.moves())

    def _check_the_odds(self, board: OddsBoard) -> None:
        record = self.record
        fatal = self.mines_met[0] if board.spared else None
        if record.fatal_move != fatal or (fatal and record.outcome is not Outcome.MINE):
            found = f"would have lost it at move {fatal}" if fatal else "were never spared"
            raise self._mismatch(f"it is recorded as {record.outcome}, but its moves {found}")
        if (record.odds or 0) != board.score:
            raise self._mismatch(f"its odds are {board.score}, but are recorded as {record.odds}")

    def _mismatch(self, detail: str) -> Mismatch:
        return Mismatch(f"game {self.record.game} of {self._name!r}: {detail}")
