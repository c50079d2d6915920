from time import perf_counter
from typing import Self

from maifi_udp.protocol.messages import GameInfo, MaifiRequest
from maifi_udp.sdk.base import BaseClient


class Client(BaseClient[GameInfo]):
    """Plays one session over UDP. Each request returns the board. Use it from one thread.

    It numbers its requests, answers cookies, and sends `after`, so a game that the server has lost
    is never replaced unnoticed. To pause for over a minute before a game's first move, name the
    session.

    A request is repeated until its reply comes, for at most `timeout` seconds, which leave out any
    time in which the process was stopped. The first wait is twice the usual round trip, and it
    then doubles, up to half a second. A match's `Wait` starts the `timeout` afresh. Once the link
    has shown loss, each request is sent with two spare copies, for as long as those help.

    It polls for a reply for 0.2 ms before it sleeps, because waking up takes longer than a move.
    It stops polling when the server is far away or needs the same core, and never polls if
    `MAIFI_NO_POLL` is set.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def request(self, request: MaifiRequest) -> GameInfo:
        conversation = self._conversation
        conversation.begin(request, now := perf_counter())
        while True:
            datagram = self._exchange(conversation.due(now), conversation.wake_at - now)
            now = perf_counter()
            if datagram and (board := conversation.receive(datagram, now)):
                return board
