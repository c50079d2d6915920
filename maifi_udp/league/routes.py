"""The league over HTTP. A team's token is the only thing that says whose a request is."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil
from typing import IO

import msgspec
from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from aiohttp.typedefs import Handler

from maifi_udp.league import rules
from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.metrics import LeagueCollector
from maifi_udp.league.model import LeagueError, State, Team, Version
from maifi_udp.league.registry import Registry
from maifi_udp.league.scheduler import Scheduler
from maifi_udp.league.uploads import UploadStore, VersionFolder
from maifi_udp.league.views import Pages
from maifi_udp.server.http.listener import MAX_CONNECTIONS
from maifi_udp.server.http.metrics import monitoring_routes
from maifi_udp.server.http.page import bundled_page
from maifi_udp.server.http.replies import json_response, read_body
from maifi_udp.text.wording import counted, printable

log = logging.getLogger(__name__)

SILENT_SECONDS = 15.0
# Each has a connection and a file open, and half of the connections stay for the pages.
_UPLOADS_AT_ONCE = MAX_CONNECTIONS // 2
_LONGEST_FILE_NAME = 100
_UPLOADS_AT_ONCE_FOR_A_TEAM = 2
_BYTES_OF_A_LOG = 1 << 16
_OF_A_PAGE = {"Content-Type": "text/html; charset=utf-8"}
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Refused(Exception):
    def __init__(self, status: int, code: str, detail: str, *, retry_after: float = 0) -> None:
        super().__init__(detail)
        self.response = _json({"code": code, "detail": detail}, status)
        if retry_after:
            self.response.headers["Retry-After"] = str(ceil(retry_after))
        if status == 401:
            self.response.headers["WWW-Authenticate"] = "Bearer"


class _Choice(msgspec.Struct):
    version: int


@web.middleware
async def refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    response: web.StreamResponse
    try:
        response = await handler(request)
    except Refused as refusal:
        response = refusal.response
    except web.HTTPNotFound:
        response = Refused(404, "not_found", "no such route; the league's page is at /").response
    except (LeagueError, OSError) as error:
        log.warning("%s", error)
        detail = "the league cannot use its disk just now; try again later, at no cost in quota"
        response = Refused(503, "unavailable", detail, retry_after=60).response
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


class Routes:
    def __init__(
        self, config: LeagueConfig, registry: Registry, store: UploadStore, scheduler: Scheduler
    ) -> None:
        self._config = config
        self._registry = registry
        self._store = store
        self._scheduler = scheduler
        self._views = Pages(config, registry, scheduler)
        self._wrong_tokens = rules.WrongTokens()
        self._uploading = Counter[int]()

    def all(self) -> list[web.RouteDef]:
        return [
            bundled_page("/", "league.html", "report.css", "league.css"),
            bundled_page("/team", "team.html", "report.css", "league.css"),
            *monitoring_routes(LeagueCollector(self._config, self._registry, self._scheduler)),
            web.get("/api/standings", self._standings),
            web.get("/api/team", self._team),
            web.post("/api/versions", self._upload),
            web.get(r"/api/versions/{number:[0-9]{1,9}}/log", self._log),
            web.get(r"/api/versions/{number:[0-9]{1,9}}/report", self._report),
            web.get("/api/final/report", self._final_report),
            web.put("/api/active", self._choose),
        ]

    async def _standings(self, request: web.Request) -> web.Response:
        body, tag = self._views.standings(time.time())
        is_known = any(each.value == tag for each in request.if_none_match or ())
        response = web.Response(status=304) if is_known else json_response(body)
        response.etag = tag
        response.headers["Cache-Control"] = "no-cache"
        return response

    async def _team(self, request: web.Request) -> web.Response:
        return _json(self._views.team(self._whose(request), time.time()))

    async def _upload(self, request: web.Request) -> web.Response:
        team = self._whose(request)
        self._check_that_it_is_open()
        self._check_the_size(request.content_length or 0)
        versions = self._registry.versions(team.name)
        file_name = printable(request.query.get("name", ""))[-_LONGEST_FILE_NAME:]
        if not (self._is_free(versions) or self._may_be_a_copy(request.content_length, versions)):
            self._check_the_quota(versions)
        began_at = rules.time_of_a_choice(versions, time.time())
        with (
            self._a_turn_to_upload(team),
            self._store.new_upload(file_name) as (upload, file),
        ):
            self._check_that_it_is_open()  # From here on a final sees it pending, and waits for it.
            await self._receive(request, file, file_name)
            checksum = await asyncio.to_thread(self._store.sync, upload)
            with self._registry.transaction():  # Much may have changed while it came in.
                version = self._register(self._whose(request), upload, began_at, file_name)
                if version.upload == upload:
                    self._registry.note_checksum(upload, checksum)
        self._store.settle(upload, is_kept=version.upload == upload)
        with suppress(LeagueError, OSError):
            self._scheduler.prune(team.name)
        self._scheduler.wake()
        score = self._registry.scores_of(team.name).get(version.number)
        return _json(self._views.version(version, self._whose(request), score), 202)

    def _register(self, team: Team, upload: str, began_at: float, file_name: str) -> Version:
        """The same bytes again cost nothing, since the first reply may have been lost."""
        versions = self._registry.versions(team.name)
        for each in reversed(versions):
            if (
                each.upload
                and each.state is not State.FAILED
                and self._store.is_a_copy(upload, of=each.upload)
            ):
                self._registry.choose(each, began_at)
                return self._registry.version(each.id)
        if not (is_free := self._is_free(versions)):
            self._check_the_quota(versions)
        return self._registry.add_version(team, upload, began_at, file_name, is_free=is_free)

    def _is_free(self, versions: list[Version]) -> bool:
        """While the cluster has no worker, a team cannot learn whether its upload works."""
        per_day = self._config.settings.uploads_per_day
        has_cores = self._scheduler.capacity.cores > 0
        return not has_cores and rules.may_be_free(versions, per_day, time.time())

    def _may_be_a_copy(self, size: int | None, versions: list[Version]) -> bool:
        files = (self._store.of(each.upload).upload for each in versions if each.upload)
        return any(file.is_file() and size in (None, file.stat().st_size) for file in files)

    async def _log(self, request: web.Request) -> web.Response:
        texts = []
        for path in self._folder_for(request).logs():
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - _BYTES_OF_A_LOG))
                texts.append(file.read(_BYTES_OF_A_LOG).decode(errors="replace"))
        return web.Response(text="".join(texts).lstrip("\n"))

    async def _report(self, request: web.Request) -> web.StreamResponse:
        if not (report := self._folder_for(request).report).exists():
            raise Refused(404, "not_found", "only a version that was scored has replays")
        return web.FileResponse(report, headers=_OF_A_PAGE)

    async def _final_report(self, request: web.Request) -> web.StreamResponse:
        report = self._config.final_report(self._whose(request).id)
        if not (report.exists() and self._registry.final):
            raise Refused(404, "not_found", "only a team that has played the final has its replays")
        return web.FileResponse(report, headers=_OF_A_PAGE)

    async def _choose(self, request: web.Request) -> web.Response:
        self._whose(request)
        try:
            number = msgspec.json.decode(await read_body(request), type=_Choice).version
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Refused(400, "malformed", 'the body must be like {"version": 3}') from None
        with self._registry.transaction():
            self._check_that_it_is_open()
            version = self._version(self._whose(request), number)
            if version.state is not State.ACCEPTED:
                detail = f"version {number} is {version.state}; choose one that was accepted"
                raise Refused(409, "not_accepted", detail)
            self._folder_of(version)
            versions = self._registry.versions(version.team)
            self._registry.choose(version, rules.time_of_a_choice(versions, time.time()))
        self._scheduler.wake()
        return await self._team(request)

    def _whose(self, request: web.Request) -> Team:
        scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() == "bearer" and (team := self._registry.team_of(token.strip())):
            return team
        if wait := self._wrong_tokens.wait_after_one(request.remote or "", time.perf_counter()):
            detail = "too many wrong tokens; wait, and ask the organiser for a new one"
            raise Refused(429, "wrong_tokens", detail, retry_after=wait)
        detail = "the token is missing or wrong; ask the organiser for a new one"
        raise Refused(401, "wrong_token", detail)

    def _version(self, team: Team, number: int) -> Version:
        versions = self._registry.versions(team.name)
        if not 0 < number <= len(versions):
            raise Refused(404, "not_found", f"your team has no version {number}; see /api/team")
        return versions[number - 1]

    def _folder_for(self, request: web.Request) -> VersionFolder:
        return self._folder_of(
            self._version(self._whose(request), int(request.match_info["number"]))
        )

    def _folder_of(self, version: Version) -> VersionFolder:
        if version.upload is None:
            detail = f"the files of version {version.number} are no longer kept; upload it again"
            raise Refused(410, "pruned", detail)
        return self._store.of(version.upload)

    def _check_that_it_is_open(self) -> None:
        if self._views.is_closed(time.time()):
            raise Refused(403, "closed", "the league has closed, and your active version stands")

    def _check_the_quota(self, versions: list[Version]) -> None:
        per_day = self._config.settings.uploads_per_day
        now = time.time()
        if at := rules.quota(versions, per_day, now).renews_at:
            spent = f"your team has made its {counted(per_day, 'upload')} for 24 hours"
            hours, minutes = divmod(ceil((at - now) / 60), 60)
            detail = f"{spent}; try again in {hours} h {minutes} min"
            raise Refused(429, "quota", detail, retry_after=at - now)

    def _check_the_size(self, size: int) -> None:
        if size > self._config.upload_bytes:
            most = self._config.settings.upload_size
            raise Refused(413, "too_large", f"an upload may have at most {most}; send less")

    @contextmanager
    def _a_turn_to_upload(self, team: Team) -> Iterator[None]:
        uploading = self._uploading
        if (
            uploading[team.id] >= _UPLOADS_AT_ONCE_FOR_A_TEAM
            or uploading.total() >= _UPLOADS_AT_ONCE
        ):
            detail = "too many uploads are under way; try again in a moment"
            raise Refused(429, "busy", detail, retry_after=5)
        uploading[team.id] += 1
        try:
            yield
        finally:
            uploading[team.id] -= 1

    async def _receive(self, request: web.Request, file: IO[bytes], name: str) -> None:
        try:
            async with asyncio.timeout(rules.seconds_for_an_upload(0)) as limit:
                began_at = asyncio.get_running_loop().time()
                while part := await asyncio.wait_for(request.content.readany(), SILENT_SECONDS):
                    self._check_the_size(file.tell() + len(part))
                    file.write(part)
                    limit.reschedule(began_at + rules.seconds_for_an_upload(file.tell()))
        except TimeoutError:
            detail = "the upload stalled, or came too slowly; send it again"
            raise Refused(408, "too_slow", detail) from None
        except (ConnectionError, web.RequestPayloadError, HttpProcessingError):
            raise Refused(400, "malformed", "the upload was cut off; send it again") from None
        if name and not file.tell():
            raise Refused(400, "malformed", f"{name} is empty; save or pack your bot again")
        if not file.tell() or request.content_type == "multipart/form-data":
            detail = "the body must be the archive itself, as from curl --data-binary @bot.zip"
            raise Refused(400, "malformed", detail)
        file.flush()


def _json(value: object, status: int = 200) -> web.Response:
    return json_response(msgspec.json.encode(value), status)
