import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from functools import cached_property
from time import perf_counter
from typing import Any, Self

from maifi_udp.protocol.messages import GameInfo, MaifiRequest
from maifi_udp.sdk.base import BaseClient
from maifi_udp.sdk.exchange import RECEIVE_BYTES


class AsyncClient(BaseClient[Coroutine[Any, Any, GameInfo]]):
    """`Client` for asyncio: await each request.

    Tasks that share one client take turns, so use several clients to play side by side. Each
    request lets the other tasks run, and then polls as `Client` does.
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
        async with self._one_in_flight:
            conversation.begin(request, now := perf_counter())
            while True:
                due = conversation.due(now)
                try:
                    if due:
                        self._socket.send(due)
                        await asyncio.sleep(0)  # Other tasks run while it is on its way.
                    datagram = self._exchange(None, 0.0) or await self._sleep_on_the_socket()
                except OSError:
                    datagram = b""
                    self._on_unreachable()
                now = perf_counter()
                if datagram and (board := conversation.receive(datagram, now)):
                    return board

    async def _sleep_on_the_socket(self) -> bytes:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._conversation.wake_at - perf_counter()):
                return await asyncio.get_running_loop().sock_recv(self._socket, RECEIVE_BYTES)
        return b""
