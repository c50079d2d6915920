"""Serves the audience's page. It knows a round only once that is in the results file.

A viewer holds one stream of events, and fetches each round that it shows. So all the work of the
page falls between rounds, however many people watch.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aiohttp import web

from maifi_udp.protocol.codec import encode
from maifi_udp.server.http.page import bundled_page
from maifi_udp.server.http.replies import json_response
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.updates import Attendance, Presence, RoundEnded, Update
from maifi_udp.tournament.reports.rounds import result_in_words, round_data
from maifi_udp.tournament.reports.stages import describe_stages
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.summary import Summary

_ROUNDS_KEPT = 16
# A proxy may close a stream that is silent for longer.
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 20.0
_STREAM_HEADERS = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-store",
    "X-Accel-Buffering": "no",
}


class MatchPage:
    def __init__(
        self, contest: Contest, path: Path, *, port: int, hosts: Sequence[str], pause: float
    ) -> None:
        """`hosts` are this machine's addresses, for a projector that opens the page on loopback."""
        self._contest = contest
        self._path = path
        self._fixed = {
            "about": describe_stages(contest)[0],
            "rounds": contest.highest_number,
            "port": port,
            "hosts": hosts,
            "pause": pause,
        }
        self._lobby: Attendance | None = None
        self._event: bytes | None = None
        self._has_changed = asyncio.Event()
        self._round = lru_cache(_ROUNDS_KEPT)(self._read_a_round)

    def routes(self) -> list[web.RouteDef]:
        return [
            bundled_page("/", "match.html", "report.css", "theatre.css", "match.css"),
            web.get("/events", self._stream),
            web.get(r"/rounds/{number:\d{1,9}}", self._serve_a_round),
        ]

    def follow(self, update: Update) -> None:
        if isinstance(update, Attendance | RoundEnded):
            self._lobby = update if isinstance(update, Attendance) else None
            self._event = None
            self._has_changed.set()
            self._has_changed = asyncio.Event()

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        """Each event is the whole state, so a viewer that is slow or late skips to the latest."""
        response = web.StreamResponse(headers=_STREAM_HEADERS)
        with suppress(ConnectionError):
            await response.prepare(request)
            while True:
                has_changed = self._has_changed
                self._event = self._event or b"retry: 1000\ndata: %b\n\n" % encode(self._state())
                await response.write(self._event)
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SECONDS_BETWEEN_SIGNS_OF_LIFE):
                        await has_changed.wait()
        return response

    async def _serve_a_round(self, request: web.Request) -> web.Response:
        number = int(request.match_info["number"])
        if not 1 <= number <= self._contest.rounds_played:
            raise web.HTTPNotFound
        return json_response(self._round(number))

    def _read_a_round(self, number: int) -> bytes:
        with open_results(self._path) as file:
            return encode(round_data(file, self._contest, number))

    def _state(self) -> dict[str, object]:
        contest = self._contest
        return self._fixed | {
            # A page that is left open tells by this that another match has taken the port.
            "match": contest.settings.seed_hash,
            "played": contest.rounds_played,
            "lobby": self._lobby and list(map(self._presence, self._lobby.entrants)),
            "has_begun": self._lobby is None or self._lobby.is_over,
            "result": result_in_words(Summary(contest)) if contest.is_complete else None,
        }

    def _presence(self, entrant: Presence) -> dict[str, object]:
        lag = entrant.round_trip
        return {
            "name": entrant.name,
            "is_ready": entrant.is_ready,
            "is_remote": self._contest.bots[entrant.name].is_remote,
            "lag": None if lag is None else in_micros(max(1.0, 1e6 * lag)),
        }
