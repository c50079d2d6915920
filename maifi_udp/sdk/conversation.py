"""The client's side of exactly-once delivery, with no socket and no clock.

An adapter calls `begin`, then repeats: send what `due` returns, wait until `wake_at` for a
datagram, and hand it to `receive`, until that returns the board.
"""

from math import inf

from msgspec.json import Decoder

from maifi_udp.protocol.errors import DECODE_FAILURES, Code
from maifi_udp.protocol.messages import (
    MAX_DATAGRAM,
    SAFE_DATAGRAM,
    Cookie,
    Error,
    GameInfo,
    GetGameInfo,
    MaifiReply,
    MaifiRequest,
    NewGame,
    Wait,
    encode_request,
)
from maifi_udp.sdk.errors import NoReplyError, ServerError, SessionLostError
from maifi_udp.sdk.link import LONGEST_WAIT, Link

# The wait doubles up to this. On a quick link, a longer one would only run down a move clock.
_LONGEST_BACK_OFF = 0.5
# A server that answers every request with `Wait` must not set the two talking without end.
_BETWEEN_ANSWERS_TO_WAIT = 0.4

# No request has this id. A server refuses the probe in a few bytes, and changes nothing.
_PROBE_ID = 0

_decode_reply = Decoder(MaifiReply).decode


class Conversation:
    def __init__(self, server: str, session: str | None, timeout: float, first_id: int) -> None:
        self._server = server
        self._session = session
        self._timeout = timeout
        self._id = first_id - 1
        self._cookie: str | None = None
        self._link = Link()
        self._wait = self._link.wait
        #: The id of the last request that got a board.
        self._after: int | None = None
        #: The id of the last request whose replies the link counts.
        self._answered_id = -1
        self._told_to_wait_at = -inf
        #: When `due` next has something to do.
        self.wake_at = 0.0
        #: Whether the server has ever replied.
        self.answered = False

    def begin(self, request: MaifiRequest, now: float) -> None:
        self._request = request
        self._give_up_at = now + self._timeout
        self._id += 1
        self._small_replies_come = False
        self._send_afresh(now)

    def due(self, now: float) -> bytes | None:
        """The datagram to send now, if any. Raises `NoReplyError` when the time is up."""
        if now < self.wake_at:
            return None
        # This process was stopped, and the server maybe too.
        if now - self.wake_at > LONGEST_WAIT:
            self._give_up_at += now - self.wake_at
        if now >= self._give_up_at:
            raise NoReplyError(self._explain_the_silence())
        if not self._sends:
            self._sent_at = now
        self._sends += 1
        is_a_retry = self._sends > 1 + self._link.spares
        if is_a_retry:  # It goes alone, since the link may be overloaded.
            self._wait = min(2 * self._wait, max(self._link.wait, _LONGEST_BACK_OFF))
            self.wake_at = now + self._wait
        elif self._sends <= self._link.spares:
            self.wake_at = self._sent_at + self._sends * self._link.spacing
        else:
            self.wake_at = max(self._sent_at + self._wait, now + self._link.spacing)
        if self.wake_at >= self._give_up_at:
            self.wake_at = self._give_up_at
            if is_a_retry and self._may_be_too_large():
                return encode_request({"message": "Ping", "id": _PROBE_ID, "cookie": self._cookie})
        return self._datagram

    def receive(self, datagram: bytes, now: float) -> GameInfo | None:
        """The board, if this is the reply awaited. Raises `ServerError` if it is a refusal."""
        try:
            reply = _decode_reply(datagram)
        except DECODE_FAILURES:
            return None
        if reply.id != self._id:
            if reply.id == self._answered_id:
                self._link.note_another_reply()
            self._small_replies_come |= reply.id == _PROBE_ID
            return None
        self._note_the_reply(reply, now)

        if type(reply) is GameInfo:
            self._after = None if reply.state == "none" else self._id
            return reply
        if isinstance(reply, Wait):
            self._wait_on(now)
        elif isinstance(reply, Error):
            self._on_refusal(reply, now)
        elif isinstance(reply, Cookie) and reply.cookie != self._cookie:
            self._cookie = reply.cookie
            self._send_afresh(now)
        return None

    def _note_the_reply(self, reply: MaifiReply, now: float) -> None:
        """Silence says nothing of the link if the server was not up yet, or held back its reply."""
        may_be_held = type(self._request) is NewGame
        if self._link.round_trip:
            tells = not may_be_held and type(reply) is GameInfo
        else:
            tells = self._sends == 1 or (self.answered and not may_be_held)
        if tells and self._sends:
            self._link.note_reply(self._sends, now - self._sent_at)
            self._answered_id = self._id
        elif type(reply) is GameInfo:
            self._link.close_the_account()
        self.answered = True

    def _on_refusal(self, error: Error, now: float) -> None:
        # Refused for its id, a request that was sent once cannot have run, so it can have another.
        can_be_renumbered = self._sends == 1 or isinstance(self._request, GetGameInfo)
        if error.code == Code.STALE_ID and error.last_id is not None and can_be_renumbered:
            self._id = error.last_id + 1
            self._send_afresh(now)
        elif error.code == Code.STALE_ID:  # Its own ids only rise, so another's have passed them.
            detail = "another client is using this session; run only one copy of the bot"
            raise ServerError(error.code, detail)
        elif error.code == Code.SESSION_LOST:
            self._after = None
            raise SessionLostError(
                f"{self._server} no longer has this game: it restarted, or the session "
                "expired; start a new game"
            )
        else:
            raise ServerError(error.code, error.detail)

    def _may_be_too_large(self) -> bool:
        """The request, or else the reply, unless this board has come through before."""
        is_a_new_board = self._after is None or isinstance(self._request, NewGame)
        return is_a_new_board or len(self._datagram) > SAFE_DATAGRAM

    def _explain_the_silence(self) -> str:
        silence = f"no reply from {self._server} in {self._timeout:g} s"
        if self._small_replies_come:
            is_long = len(self._datagram) > SAFE_DATAGRAM
            what, cure = ("request", "batches") if is_long else ("reply", "boards")
            return (
                f"{silence}, though small datagrams get through; the {what}'s size is the likely "
                f"cause, since some networks drop those over {SAFE_DATAGRAM:,} bytes; use smaller "
                f"{cure}, or HTTP"
            )
        if self.answered:
            return (
                f"{silence}, though it answered before; check the network, and that it still runs"
            )
        return (
            f"{silence}; start a server with `maifi-udp serve`, or check MAIFI_HOST and MAIFI_PORT"
        )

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
        self._wait = self._link.wait
        self.wake_at = now
