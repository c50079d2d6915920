"""The client's side of exactly-once delivery, with no socket and no clock.

An adapter calls `begin`, then repeats: send what `due` returns, wait until `wake_at` for a
datagram, and hand it to `receive`, until that returns the board.
"""

from math import inf

from msgspec.json import Decoder

from maifi_udp.protocol.errors import DECODE_FAILURES, Code
from maifi_udp.protocol.messages import (
    MAX_DATAGRAM,
    Cookie,
    Error,
    GameInfo,
    MaifiReply,
    MaifiRequest,
    NewGame,
    Wait,
    encode_request,
)
from maifi_udp.sdk.errors import NoReplyError, ServerError, SessionLostError

# The wait before a retransmission follows the round trip, and doubles each time (RFC 8085, 3.1.3).
_FIRST_WAIT = 0.2
_SHORTEST_WAIT = 0.01
_LONGEST_WAIT = 1.0
# Doubling stops here on a quick link, where longer waits would only run down a move clock.
_LONGEST_BACK_OFF = 0.5
# A server that answers every request with `Wait` must not set the two talking without end.
_BETWEEN_ANSWERS_TO_WAIT = 0.4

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
        #: The id of the last request that got a board.
        self._after: int | None = None
        #: The id of the last request that was sent again, and how long its first reply took.
        self._repeated: tuple[int, float] | None = None
        self._told_to_wait_at = -inf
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
        # This process was stopped, and the server maybe too.
        if now - self.wake_at > _LONGEST_WAIT:
            self._give_up_at += now - self.wake_at
        if now >= self._give_up_at:
            raise NoReplyError(
                f"no reply from {self._server} in {self._timeout:g} s; start a server with "
                "`maifi-udp serve`, or check MAIFI_HOST and MAIFI_PORT"
            )
        if self._sends:
            self._wait = min(2 * self._wait, max(self._first_wait, _LONGEST_BACK_OFF))
        else:
            self._sent_at = now
        self._sends += 1
        self.wake_at = min(now + self._wait, self._give_up_at)
        return self._datagram

    def receive(self, datagram: bytes, now: float) -> GameInfo | None:
        """The board, if this is the reply awaited. Raises `ServerError` if it is a refusal."""
        try:
            reply = _decode_reply(datagram)
        except DECODE_FAILURES:
            return None
        if reply.id != self._id:
            if self._repeated is not None and reply.id == self._repeated[0]:
                # It was answered twice, so it was not lost: the link has become that slow.
                self._round_trip = None
                self._learn_round_trip(self._repeated[1])
                self._repeated = None
            return None
        self.answered = True
        # Only the reply to a request that was sent once can be timed (RFC 6298, section 3).
        # A match may hold back its reply to `NewGame`, which then says nothing of the link.
        was_held = type(self._request) is NewGame and self._round_trip is not None
        if self._sends == 1 and not was_held:
            self._learn_round_trip(now - self._sent_at)
        elif self._sends and type(self._request) is not NewGame:
            self._repeated = self._id, now - self._sent_at

        if isinstance(reply, Wait):
            self._wait_on(now)
            return None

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
            if reply.code == Code.SESSION_LOST:
                self._after = None
                raise SessionLostError(
                    f"{self._server} no longer has this game: it restarted, or the session "
                    "expired; start a new game"
                )
            raise ServerError(reply.code, reply.detail)

        self._after = None if reply.state == "none" else self._id
        return reply

    def _wait_on(self, now: float) -> None:
        """Start the patience afresh, and ask again at once, by which the server sees our lag."""
        if now - self._told_to_wait_at >= _BETWEEN_ANSWERS_TO_WAIT:
            self._told_to_wait_at = self.wake_at = now
        self._give_up_at = now + self._timeout

    def _send_afresh(self, now: float) -> None:
        request = self._request
        request.id, request.session, request.cookie = self._id, self._session, self._cookie
        request.after = None if isinstance(request, NewGame) else self._after
        self._datagram = encode_request(request)
        if len(self._datagram) > MAX_DATAGRAM:
            detail = f"the request does not fit a datagram of {MAX_DATAGRAM} bytes; split it"
            raise ServerError(Code.TOO_LARGE, detail)
        self._sends = 0
        self._wait = self._first_wait
        self.wake_at = now

    def _learn_round_trip(self, sample: float) -> None:
        known = sample if self._round_trip is None else self._round_trip
        self._round_trip = known + (sample - known) / 8
        self._first_wait = min(max(2 * self._round_trip, _SHORTEST_WAIT), _LONGEST_WAIT)
