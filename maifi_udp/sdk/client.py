from time import monotonic
from typing import Self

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
            self._socket.settimeout(conversation.wake_at - now)
            try:
                datagram = self._socket.recv(RECEIVE_BYTES)
            except TimeoutError:
                datagram = b""
            except OSError:
                datagram = b""
                self._on_unreachable()
            now = monotonic()
            if datagram and (board := conversation.receive(datagram, now)):
                return board
