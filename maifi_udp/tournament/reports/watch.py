"""Serves the report on loopback while a tournament runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from time import monotonic

from aiohttp import web

from maifi_udp.server.http.listener import listening
from maifi_udp.server.http.replies import json_response
from maifi_udp.tournament.analysis.standings import compute_standings
from maifi_udp.tournament.reports.report import report_data, report_page
from maifi_udp.tournament.storage.results import Results
from maifi_udp.tournament.storage.store import Store
from maifi_udp.transport.bind import TCP, bind, url
from maifi_udp.transport.traffic import Traffic

_HOST = "127.0.0.1"
_FRESH_SECONDS = 0.5
_REST_PER_SECOND_OF_WORK = 5  # A large file's report must not take over a core.
_LAST_LOOK_SECONDS = 3.0  # Longer than the page's wait between requests.


class LiveReport:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._data = b""
        self._stale_at = 0.0
        self._asked_at = float("-inf")
        self._live = True
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        async def page(request: web.Request) -> web.Response:
            return web.Response(text=report_page(await self._current()), content_type="text/html")

        async def data(request: web.Request) -> web.Response:
            return json_response(await self._current())

        return [web.get("/", page), web.get("/report.json", data)]

    async def show_the_end(self) -> None:
        """Give an open page the time to fetch the final results."""
        async with self._one_at_a_time:
            self._live, self._stale_at = False, 0.0
        if monotonic() - self._asked_at < _LAST_LOOK_SECONDS:
            await asyncio.sleep(_LAST_LOOK_SECONDS)

    async def _current(self) -> bytes:
        async with self._one_at_a_time:
            started = self._asked_at = monotonic()
            if started >= self._stale_at:
                self._data = await asyncio.to_thread(self._read, self._store.snapshot())
                rest = _REST_PER_SECOND_OF_WORK * (monotonic() - started)
                self._stale_at = monotonic() + max(_FRESH_SECONDS, rest)
            return self._data

    def _read(self, snapshot: AbstractContextManager[Results]) -> bytes:
        with snapshot as results:
            return report_data(results, compute_standings(results), live=self._live)


@asynccontextmanager
async def watching(store: Store) -> AsyncIterator[str]:
    """Yields the page's address."""
    sockets = bind(_HOST, 0, (TCP,))
    report = LiveReport(store)
    async with listening(sockets, report.routes(), Traffic()):
        yield url("http", _HOST, sockets[0].getsockname()[1])
        await report.show_the_end()
