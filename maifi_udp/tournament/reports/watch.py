"""Serves the report on loopback while a tournament runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from math import inf
from pathlib import Path
from time import perf_counter

from aiohttp import web

from maifi_udp.server.http.listener import listening
from maifi_udp.server.http.replies import json_response
from maifi_udp.system.shell import as_a_command
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.reports.report import Report, report_page
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.transport.bind import TCP, bind, url
from maifi_udp.transport.traffic import Traffic

_HOST = "127.0.0.1"
_SECONDS_OF_GRADING = 0.1
_FRESH_SECONDS = 1.0
_REST_PER_SECOND_OF_WORK = 4  # A large file's report must not take over a core.
_SECONDS_UNTIL_NOBODY_WATCHES = 30.0
_LAST_LOOK_SECONDS = 2.5  # Longer than the page's wait after a failed request.


class LiveReport:
    """Makes an edition when a page asks and the last one is stale, from the runner's own totals.

    A page asks for the edition after its own, and is kept waiting until there is one. So it needs
    no timer, which a browser would slow down in a hidden tab until the runner had gone.
    """

    def __init__(self, contest: Contest, path: Path) -> None:
        self._contest, self._path = contest, path
        self._report = Report()
        self._data = b""
        self._edition = 0
        self._stale_at = 0.0
        self._watched_until = float("-inf")
        self._has_ended = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        async def page(request: web.Request) -> web.Response:
            return web.Response(text=report_page(await self._current()), content_type="text/html")

        async def data(request: web.Request) -> web.Response:
            if request.query.get("after") == str(self._edition):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_ended.wait(), self._stale_at - perf_counter())
            return json_response(await self._current())

        return [web.get("/", page), web.get("/report.json", data)]

    async def show_the_end(self) -> None:
        """Give any open page the final results."""
        async with self._one_at_a_time:
            self._stale_at = 0.0
            self._has_ended.set()
        if perf_counter() < self._watched_until:
            await self._current()
            await asyncio.sleep(_LAST_LOOK_SECONDS)

    async def _current(self) -> bytes:
        async with self._one_at_a_time:
            if (started := perf_counter()) >= self._stale_at:
                is_final = self._has_ended.is_set()
                snapshot = self._contest.only(self._contest.stages)
                self._data = await asyncio.to_thread(self._read, snapshot, is_final)
                self._edition += 1
                rest = max(_FRESH_SECONDS, _REST_PER_SECOND_OF_WORK * (perf_counter() - started))
                self._stale_at = inf if is_final else perf_counter() + rest
                self._watched_until = self._stale_at + _SECONDS_UNTIL_NOBODY_WATCHES
            return self._data

    def _read(self, snapshot: Contest, is_final: bool) -> bytes:
        with open_results(self._path) as file:
            standings = Standings(snapshot)
            if is_final:
                save = ["maifi-udp", "results", file.path_as_argument, "--format", "html"]
                return self._report.data(
                    file, standings, save=as_a_command(save) + " > report.html"
                )
            return self._report.data(
                file,
                standings,
                seconds=_SECONDS_OF_GRADING,
                edition=self._edition + 1,
                seed=None,
            )


@asynccontextmanager
async def watching(contest: Contest, path: Path) -> AsyncIterator[str]:
    """Yields the page's address."""
    sockets = bind(_HOST, 0, (TCP,))
    report = LiveReport(contest, path)
    async with listening(sockets, report.routes(), Traffic()):
        try:
            yield url("http", _HOST, sockets[0].getsockname()[1])
        except asyncio.CancelledError:
            await report.show_the_end()
            raise
        await report.show_the_end()
