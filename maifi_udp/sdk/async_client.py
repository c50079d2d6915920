import asyncio
from collections.abc import Coroutine
from functools import cached_property
from time import perf_counter
from typing import Any, Self

from maifi_udp.protocol.messages import GameInfo, MaifiRequest
from maifi_udp.sdk.base import BaseClient
from maifi_udp.sdk.exchange import RECEIVE_BYTES


class AsyncClient(BaseClient[Coroutine[Any, Any, GameInfo]]):
    """`Client` for asyncio: await each request.

    Tasks that share one client take turns, so use several clients to play side by side.
    """

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self.close()

    @cached_property
    def _one_in_flight(self) -> asyncio.Lock:
        return asyncio.Lock()

    async def request(self, request: MaifiRequest) -> GameInfo:
        conversation = self._conversation
        loop = asyncio.get_running_loop()
        async with self._one_in_flight:
            await asyncio.sleep(0)  # A quick server would otherwise never let other tasks run.
            now = perf_counter()
            conversation.begin(request, now)
            while True:
                self._send_if_due(now)
                try:
                    async with asyncio.timeout(conversation.wake_at - now):
                        datagram = await loop.sock_recv(self._socket, RECEIVE_BYTES)
                except TimeoutError:
                    datagram = b""
                except OSError:
                    datagram = b""
                    self._on_unreachable()
                now = perf_counter()
                if datagram and (board := conversation.receive(datagram, now)):
                    return board

    def _send_if_due(self, now: float) -> None:
        if datagram := self._conversation.due(now):
            try:
                self._socket.send(datagram)
            except OSError:
                self._on_unreachable()
