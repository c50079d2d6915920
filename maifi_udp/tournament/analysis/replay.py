"""Plays a recorded game again from its board and moves."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from maifi_udp.game.board import Board, State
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
    def __init__(self, deck: Deck, bot: str, record: GameRecord) -> None:
        self.board: Board = deck.deal(bot, record.game)
        self.record = record
        self._name = bot
        #: What the player saw at the deal.
        self.start = self.board.view().layout

    def request_ends(self) -> list[int]:
        """The number of each request's last move. Format 1 has every move as its own request."""
        if self.record.requests is None:
            return list(range(1, self.record.moves + 1))
        return list(accumulate(request.moves for request in unpack_requests(self.record.requests)))

    def moves(self, before: Callable[[int, Move], None] | None = None) -> Iterator[Move]:
        """Make each move on `board`, then yield it. Raises `Mismatch`.

        `before` is told the move and its number while the board is still as it was.
        """
        board, outline, record = self.board, self.board.outline, self.record
        count = 0
        for count, move in enumerate(unpack_trail(record.trail, outline.width), 1):
            if move.y >= outline.height or (cell := outline.playable_cell(move.x, move.y)) < 0:
                raise self._mismatch(f"move {count} is off the board")
            if before is not None and not board.finished:
                before(count, move)
            if not board.move(move.action, cell):
                raise self._mismatch(f"move {count} changes nothing")
            yield move
        if count != record.moves:
            raise self._mismatch(
                f"it has {counted(count, 'move')}, but is recorded with {record.moves}"
            )
        if (sent := max(self.request_ends(), default=0)) != count:
            raise self._mismatch(f"it has {counted(count, 'move')}, but its requests made {sent}")
        # A board from a file may be won as it stands, but not by a bot that was never dealt it.
        may_be_undealt = not count and record.outcome in (Outcome.FORFEIT, Outcome.CRASH)
        if not may_be_undealt and board.state is not _END_STATES.get(
            record.outcome, State.IN_PROGRESS
        ):
            detail = f"it is recorded as {record.outcome}, but its moves leave it {board.state}"
            raise self._mismatch(detail)

    def finish(self) -> list[Move]:
        return list(self.moves())

    def _mismatch(self, detail: str) -> Mismatch:
        return Mismatch(f"game {self.record.game} of {self._name!r}: {detail}")
