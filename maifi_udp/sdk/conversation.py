"""The client's side of exactly-once delivery, with no socket and no clock.

An adapter calls `begin`, then repeats: send what `due` returns, wait until `wake_at` for a
datagram, and hand it to `receive`, until that returns the board.
"""

import operator
from typing import NoReturn

from msgspec.json import Decoder, Encoder

from maifi_udp.protocol.errors import DECODE_FAILURES, Code
from maifi_udp.protocol.messages import (
    MAX_DATAGRAM,
    ActionField,
    ActionFieldBatch,
    Cookie,
    Error,
    GameInfo,
    MaifiReply,
    MaifiRequest,
    NewGame,
)
from maifi_udp.sdk.errors import NoReplyError, ServerError, SessionLostError

# The wait before a retransmission follows the round trip, and doubles each time (RFC 8085, 3.1.3).
_FIRST_WAIT = 0.2
_SHORTEST_WAIT = 0.01
_LONGEST_WAIT = 1.0

_encode = Encoder(enc_hook=operator.index).encode  # So that NumPy's integers pass.
_decode_reply = Decoder(MaifiReply).decode


class Conversation:
    def __init__(self, server: str, session: str | None, timeout: float, first_id: int) -> None:
        self._server = server
        self._session = session
        self._timeout = timeout
        self._id = first_id - 1
        self._cookie: str | None = None
        self._round_trip: float | None = None
        self._wait = self._first_wait = _FIRST_WAIT
        self._board: GameInfo | None = None
        #: When `due` next has something to do.
        self.wake_at = 0.0
        #: Whether the server has ever replied.
        self.answered = False

    def begin(self, request: MaifiRequest, now: float) -> None:
        self._request = request
        self._give_up_at = now + self._timeout
        self._id += 1
        self._send_afresh(now)

    def due(self, now: float) -> bytes | None:
        """The datagram to send now, if any. Raises `NoReplyError` when the time is up."""
        if now < self.wake_at:
            return None
        if (
            now - self.wake_at > _LONGEST_WAIT
        ):  # This process was stopped, and the server maybe too.
            self._give_up_at += now - self.wake_at
        if now >= self._give_up_at:
            raise NoReplyError(
                f"no reply from {self._server} in {self._timeout:g} s; start a server with "
                "`maifi-udp serve`, or check MAIFI_HOST and MAIFI_PORT"
            )
        if self._sends:
            self._wait = min(2 * self._wait, _LONGEST_WAIT)
        self._sends += 1
        self._sent_at = now
        self.wake_at = min(now + self._wait, self._give_up_at)
        return self._datagram

    def receive(self, datagram: bytes, now: float) -> GameInfo | None:
        """The board, if this is the reply awaited. Raises `ServerError` if it is a refusal."""
        try:
            reply = _decode_reply(datagram)
        except DECODE_FAILURES:
            return None
        if reply.id != self._id:
            return None
        self.answered = True
        self._learn_round_trip(now)

        if isinstance(reply, Cookie):
            if reply.cookie != self._cookie:
                self._cookie = reply.cookie
                self._send_afresh(now)
            return None
        if isinstance(reply, Error):
            # Sent once and refused, the request cannot have run: it is safe to renumber.
            if reply.code == Code.STALE_ID and reply.last_id is not None and self._sends == 1:
                self._id = reply.last_id + 1
                self._send_afresh(now)
                return None
            if _refusal_shows_loss(self._board, self._request, reply):
                self._lose_session()
            raise ServerError(reply.code, reply.detail)

        if not isinstance(self._request, NewGame) and _board_shows_loss(self._board, reply):
            self._lose_session()
        self._board = reply
        return reply

    def _lose_session(self) -> NoReturn:
        self._board = None
        raise SessionLostError(
            f"{self._server} no longer has this game: it restarted, or the session expired; "
            "start a new game"
        )

    def _send_afresh(self, now: float) -> None:
        request = self._request
        request.id, request.session, request.cookie = self._id, self._session, self._cookie
        self._datagram = _encode(request)
        if len(self._datagram) > MAX_DATAGRAM:
            detail = f"the request does not fit a datagram of {MAX_DATAGRAM} bytes; split it"
            raise ServerError(Code.TOO_LARGE, detail)
        self._sends = 0
        self._wait = self._first_wait
        self.wake_at = now

    def _learn_round_trip(self, now: float) -> None:
        # Only the first reply to a request that was sent once can be timed (RFC 6298, section 3).
        if self._sends == 1:
            sample = now - self._sent_at
            known = sample if self._round_trip is None else self._round_trip
            self._round_trip = known + (sample - known) / 8
            wanted = 3 * self._round_trip
        else:
            # The link may have slowed. But one doubling is enough: to keep all of the back-off
            # would, on a merely lossy link, soon make every loss cost a second of the move clock.
            wanted = 2 * self._first_wait
        self._first_wait = min(max(wanted, _SHORTEST_WAIT), _LONGEST_WAIT)


def _refusal_shows_loss(known: GameInfo | None, request: MaifiRequest, error: Error) -> bool:
    """Whether the known board would have taken the moves that were refused."""
    if known is None or not isinstance(request, ActionField | ActionFieldBatch):
        return False
    moves = [request] if isinstance(request, ActionField) else request.actions
    if error.code == Code.OUT_OF_BOUNDS:
        side = range(min(known.width, known.height))  # On the board whichever axis x is.
        return all(move.x in side and move.y in side for move in moves)
    return error.code == Code.NO_GAME and known.state != "none"


def _board_shows_loss(before: GameInfo | None, after: GameInfo) -> bool:
    """Whether a reply is about the start of a new session, and not about the known board."""
    if before is None or before.state == "none" or after.game not in (0, 1):
        return False
    if before.game == after.game and after.state == "none":  # A tournament of one game is over.
        return False
    if _identity(before) != _identity(after):
        return True
    if after.state == "lost" and not after.cells("X"):  # A resumed tournament hides the board.
        return False
    return any(
        old.isdigit() and old != new
        for old_row, new_row in zip(before.layout, after.layout, strict=True)
        if old_row != new_row
        for old, new in zip(old_row, new_row, strict=True)
    )


def _identity(board: GameInfo) -> tuple[int | None, ...]:
    return board.game, board.width, board.height, board.mines
