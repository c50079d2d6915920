"""Serves the report on loopback while a tournament runs, and saves it at the end."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from math import inf
from pathlib import Path
from time import perf_counter

from aiohttp import web

from maifi_udp.server.http.listener import listening
from maifi_udp.server.http.replies import json_response
from maifi_udp.system import tree
from maifi_udp.system.shell import relative
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.updates import Note
from maifi_udp.tournament.reports.report import Report, report_page, script_safe
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.summary import Summary
from maifi_udp.transport.bind import TCP, bind, url
from maifi_udp.transport.traffic import Traffic

_HOST = "127.0.0.1"
_SECONDS_OF_GRADING = 0.1
_SECONDS_OF_GRADING_WHEN_STOPPED = 1.0
_FRESH_SECONDS = 1.0
_REST_PER_SECOND_OF_WORK = 4  # A large file's report must not take over a core.
_SECONDS_UNTIL_NOBODY_WATCHES = 30.0
_LAST_LOOK_SECONDS = 2.5  # Longer than the page's wait after a failed request.


class LiveReport:
    """Makes an edition when a page asks and the last one is stale, from the runner's own totals.

    A page asks for the edition after its own, and is kept waiting until there is one. So it needs
    no timer, which a browser would slow down in a hidden tab until the runner had gone.
    """

    def __init__(self, contest: Contest, path: Path, saved_as: Path) -> None:
        self._contest = contest
        self._path = path
        self._saved_as = saved_as
        self._report = Report()
        self._seconds = _SECONDS_OF_GRADING
        self._data = b""
        self._farewell = Note("")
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

    async def end(self, seconds_of_grading: float) -> Note:
        """Save the final report, and give it to any open page. It returns a line for the user."""
        async with self._one_at_a_time:
            self._stale_at = 0.0
            self._seconds = seconds_of_grading
            self._has_ended.set()
        is_watched = perf_counter() < self._watched_until
        await self._current()
        if is_watched:
            await asyncio.sleep(_LAST_LOOK_SECONDS)
        return self._farewell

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
            summary = Summary(snapshot, file)
            if not is_final:
                extras = {"edition": self._edition + 1, "seed": None}
                return self._report.data(summary, seconds=self._seconds, **extras)
            data = self._report.data(summary, seconds=self._seconds)
        try:
            self._saved_as.unlink(missing_ok=True)  # A bot may have left a link in its place.
            with open(self._saved_as, "xb", opener=tree.open_private) as saved:
                saved.write(report_page(data).encode())
        except OSError as error:
            hint = "maifi-udp results --format html makes it again"
            problem = f"cannot save {self._saved_as}: {error.strerror}; {hint}"
            self._farewell = Note(problem, is_a_warning=True)
            farewell = {"problem": f"warning: {problem}"}
        else:
            self._farewell = Note(f"the report is saved as {relative(self._saved_as)}")
            farewell = {"address": self._saved_as.as_uri()}
        return b'{"saved":%b,%b' % (script_safe(farewell), data[1:])


@asynccontextmanager
async def watching(
    contest: Contest, path: Path, saved_as: Path, say: Callable[[Note], None]
) -> AsyncIterator[str]:
    """Yields the page's address. At the end, `say` is told where the report has gone."""
    sockets = bind(_HOST, 0, (TCP,))
    report = LiveReport(contest, path, saved_as)
    async with listening(sockets, report.routes(), Traffic()):
        try:
            yield url("http", _HOST, sockets[0].getsockname()[1])
        except asyncio.CancelledError:
            say(await report.end(_SECONDS_OF_GRADING_WHEN_STOPPED))
            raise
        say(await report.end(inf))
