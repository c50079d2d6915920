"""Serves routes on bound sockets, so that stalled clients cost little and lock nobody out."""

import asyncio
import logging
import socket
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, cast
from weakref import WeakKeyDictionary

from aiohttp import web
from aiohttp.typedefs import Middleware

from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.server.http.replies import MAX_BODY_BYTES, error_response, json_errors
from maifi_udp.system.loop import most_connections
from maifi_udp.transport.traffic import Traffic

MAX_CONNECTIONS = most_connections()

# The limit is a loop's, and each remote entrant's seat has a listener of its own.
_by_loop: "WeakKeyDictionary[object, OrderedDict[_Connection, asyncio.Transport]]"
_by_loop = WeakKeyDictionary()

# aiohttp's own lines quote request paths, which hold session names.
_unheard = logging.Logger("aiohttp", level=logging.CRITICAL + 1)


class _Connection(web.RequestHandler):
    """When the server is full, the connection that has been silent longest makes room."""

    def __init__(
        self,
        server: web.Server,
        by_silence: OrderedDict["_Connection", asyncio.Transport],
        traffic: Traffic,
        **options: Any,
    ) -> None:
        super().__init__(server, **options)
        self._by_silence = by_silence
        self._traffic = traffic

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._by_silence[self] = cast(asyncio.Transport, transport)
        if len(self._by_silence) > MAX_CONNECTIONS:
            self._by_silence.popitem(last=False)[1].abort()

    def data_received(self, data: bytes) -> None:
        if self in self._by_silence:
            self._by_silence.move_to_end(self)
        super().data_received(data)

    def connection_lost(self, exc: BaseException | None) -> None:
        self._by_silence.pop(self, None)
        super().connection_lost(exc)

    def handle_error(
        self,
        request: web.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web.StreamResponse:
        """Reached only by what the HTTP parser refuses; the middleware answers the rest."""
        return self._refuse(request)

    async def finish_response(
        self, request: web.BaseRequest, resp: web.StreamResponse, start_time: float | None
    ) -> tuple[web.StreamResponse, bool]:
        if isinstance(resp, web.HTTPException):  # A bad Expect header never meets the middleware.
            resp = self._refuse(request)
        return await super().finish_response(request, resp, start_time)

    def _refuse(self, request: web.BaseRequest) -> web.Response:
        refusal = Refusal(Code.MALFORMED, "this is not a valid HTTP request; check its headers")
        response = error_response(self._traffic, request, refusal)
        response.force_close()
        return response


@asynccontextmanager
async def listening(
    sockets: Sequence[socket.socket],
    routes: Iterable[web.RouteDef],
    traffic: Traffic,
    *middlewares: Middleware,
) -> AsyncIterator[None]:
    app = web.Application(
        middlewares=[json_errors(traffic), *middlewares], client_max_size=MAX_BODY_BYTES
    )
    app.add_routes(routes)
    runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    loop = asyncio.get_running_loop()
    by_silence = _by_loop.setdefault(loop, OrderedDict())

    def connection() -> _Connection:
        return _Connection(
            cast(web.Server, runner.server),
            by_silence,
            traffic,
            loop=loop,
            logger=_unheard,
            access_log=None,
            auto_decompress=False,
        )

    async with AsyncExitStack() as stack:
        stack.push_async_callback(runner.cleanup)
        for sock in sockets:
            stack.callback((await loop.create_server(connection, sock=sock)).close)
        yield
