"""What a session needs from its host: the next board, and someone to tell how play goes."""

from typing import Protocol, TypeVar

from maifi_udp.game.board import Board
from maifi_udp.game.rules import Rules
from maifi_udp.protocol.messages import NewGame

#: The kind of session that a dealer serves. Each call names the one that is asking.
SessionT = TypeVar("SessionT", contravariant=True)


class Dealer(Protocol[SessionT]):
    """The server's settings are one dealer, and a tournament seat is another."""

    #: Whether boards are dealt unasked, to sessions that never sent `NewGame`.
    auto_deal: bool
    #: Whether `x` is the row.
    x_is_row: bool
    #: Whether `moved` is called. A server has no use for it, and saves the call.
    follows_moves: bool

    @property
    def rules(self) -> Rules:
        """Those of the next board that would be dealt unasked."""

    def deal(
        self, session: SessionT, request: NewGame | None, now: float
    ) -> tuple[int, Board] | None:
        """The next game's number and board, or None when there are no more.

        May raise `Refusal`, having changed nothing.
        """

    def moved(self, action: str, cell: int, now: float) -> None:
        """A move changed the board."""

    def ended(self, session: SessionT, board: Board, now: float) -> None:
        """A move won or lost the game, or it was won as it was dealt."""

    def stuck(self, session: SessionT) -> None:
        """Many reveals in a row changed nothing. Called once for a session."""
