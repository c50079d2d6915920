import os
from functools import cached_property
from time import monotonic
from typing import Self

from maifi_udp.patience import DEFAULT_POLL_SECONDS, Patience
from maifi_udp.protocol.messages import GameInfo, MaifiRequest
from maifi_udp.sdk.base import RECEIVE_BYTES, BaseClient


class Client(BaseClient[GameInfo]):
    """Plays one session over UDP. Each request returns the board. Use it from one thread."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def request(self, request: MaifiRequest) -> GameInfo:
        conversation = self._conversation
        now = monotonic()
        conversation.begin(request, now)
        while True:
            self._send_if_due(now)
            try:
                datagram = self._receive(now, conversation.wake_at)
            except TimeoutError:
                datagram = b""
            except OSError:
                datagram = b""
                self._on_unreachable()
            now = monotonic()
            if datagram and (board := conversation.receive(datagram, now)):
                return board

    @cached_property
    def _patience(self) -> Patience:
        return Patience(0.0 if os.environ.get("MAIFI_NO_POLL") else DEFAULT_POLL_SECONDS)

    def _receive(self, now: float, until: float) -> bytes:
        sock, patience = self._socket, self._patience
        if patience.seconds:
            if sock.gettimeout():
                sock.setblocking(False)
            give_up_at = now + patience.seconds
            while monotonic() < give_up_at:
                try:
                    datagram = sock.recv(RECEIVE_BYTES)
                except BlockingIOError:
                    continue
                patience.polling_paid()
                return datagram
        patience.about_to_sleep()
        sock.settimeout(until - now)
        return sock.recv(RECEIVE_BYTES)
