"""A team's side: pack a bot, upload it, and follow it until it has been scored."""

import asyncio
import io
import shutil
import stat
import zipfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import aiohttp
import msgspec
from yarl import URL

from maifi_udp.league.model import LeagueError
from maifi_udp.text.wording import in_megabytes, is_text
from maifi_udp.tournament.api.packing import MAX_BYTES, files_to_hand_in

_SECONDS_BETWEEN_LOOKS = 0.25
_SLOWEST_LOOKS = 3.0
_SECONDS_BETWEEN_COUNTS = 5.0
_SECONDS_OF_PATIENCE = 60.0
_LINES_OF_THE_LOG = 40
_UNSETTLED = ("waiting", "trying", "queued", "playing")


class _Unanswered(LeagueError):
    """The league did not answer, but may do so later."""


async def submit(source: Path, address: str, token: str, say: Callable[[str], None]) -> None:
    """Upload a bot and wait until it is accepted and scored, or else raise `LeagueError`."""
    if not source.exists():
        raise LeagueError(f"{source} does not exist; give a bot's folder, archive or source file")
    if not (token.isascii() and token.isalnum()):
        raise LeagueError("a token has only letters and digits; copy it again, without the name")
    headers = {"Authorization": f"Bearer {token}"}
    timeout = aiohttp.ClientTimeout(total=180)
    async with aiohttp.ClientSession(headers=headers, timeout=timeout) as session:
        league = _Remote(session, _base(address))
        most = (await league.ask("GET", "team"))["upload_bytes"]
        body = _packed(source, most)
        name = source.name if source.is_file() else "bot.zip"
        options = {"data": io.BytesIO(body), "params": {"name": name if is_text(name) else ""}}
        number = (await league.ask("POST", "versions", **options))["number"]
        say(f"uploaded as version {number}; it goes on even if you stop this command")
        team = await _follow(league, number, say)
        version = team["versions"][number - 1]
        if version["state"] in ("rejected", "replaced", "failed"):
            log = await league.text("GET", f"versions/{number}/log") if version["has_files"] else ""
            for line in log.splitlines()[-_LINES_OF_THE_LOG:]:
                say(f"| {line}")
            stays = f". Version {team['active']} stays active" if team["active"] else ""
            raise LeagueError(f"version {number} was not accepted: {version['cause']}{stays}")
        say(f"uploads left: {team['uploads_left']}")
        say(f"its logs and replays: {league.base / 'team'}")


class _Remote:
    def __init__(self, session: aiohttp.ClientSession, base: URL) -> None:
        self._session = session
        self.base = base

    async def ask(self, method: str, route: str, **options: Any) -> dict[str, Any]:
        reply = _as_json(await self.text(method, route, **options))
        if "uploads_left" not in reply and "number" not in reply:
            raise LeagueError(f"{self.base} is not a league; check --to")
        return reply

    async def text(self, method: str, route: str, **options: Any) -> str:
        try:
            address = self.base / "api" / route
            async with self._session.request(
                method, address, allow_redirects=False, **options
            ) as reply:
                text = await reply.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            why = str(error) or "it took too long"
            raise _Unanswered(
                f"no answer from {self.base} ({why}); check --to, or try later"
            ) from None
        if reply.status < 300:
            return text
        detail = f"{self.base} answered {reply.status} {reply.reason}; check --to"
        if reply.status != 404 or route != "team":
            detail = str(_as_json(text).get("detail", detail))
        raise (_Unanswered if reply.status >= 500 else LeagueError)(detail)


async def _follow(league: _Remote, number: int, say: Callable[[str], None]) -> dict[str, Any]:
    """Tell what becomes of a version, even across a restart of the league."""
    started = answered_at = said_at = perf_counter()
    said = ("", "")
    pause = 0.0
    while True:
        await asyncio.sleep(pause)
        pause = min(_SLOWEST_LOOKS, _SECONDS_BETWEEN_LOOKS + (perf_counter() - started) / 30)
        try:
            team = await league.ask("GET", "team")
            answered_at = perf_counter()
        except _Unanswered as error:
            if perf_counter() - answered_at < _SECONDS_OF_PATIENCE:
                continue
            raise LeagueError(
                f"{error}. Version {number} is safe, and will still be tried"
            ) from None
        version = team["versions"][number - 1]
        state = version["state"]
        line = _in_words(version)
        if version["delayed"] and state in _UNSETTLED:
            state = "delayed"
            line = "a fault of the league's machine delays it; tell the organiser"
        if line and (
            state != said[0]
            or (line != said[1] and answered_at - said_at > _SECONDS_BETWEEN_COUNTS)
        ):
            say(line)
            said = (state, line)
            said_at = answered_at
        if version["state"] not in _UNSETTLED:
            return team


def _in_words(version: dict[str, Any]) -> str | None:
    match version["state"]:
        case "waiting":
            return f"waiting for its trial, in place {version['place']}"
        case "trying":
            return "building it, and playing its trial games"
        case "queued":
            return f"accepted; waiting to be scored, in place {version['place']}"
        case "playing":
            progress = version["progress"]
            return "accepted; playing" + (
                ": {played} of {games} games".format(**progress) if progress else ""
            )
        case "scored":
            figures = version["result"]["figures"]
            return "accepted and scored: " + ", ".join(map(" ".join, figures.items()))
        case "accepted":
            return "accepted, but not scored, since the league has closed or another is active now"
        case "duplicate":
            return f"{version['cause']}, which is not played again"
    return None


def _packed(source: Path, most: int) -> bytes:
    """A folder becomes a zip, less its litter and its environments."""
    too_large = LeagueError(
        f"{source} is over the {in_megabytes(most)} that this league takes; send less"
    )
    if not source.is_dir():
        if source.stat().st_size > most:
            raise too_large
        return source.read_bytes()
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for member in files_to_hand_in(source):
            if not is_text(name := str(member.path)):
                raise LeagueError(f"the name {name!r} is not UTF-8; rename that file")
            info = zipfile.ZipInfo(name)
            info.compress_type = zipfile.ZIP_DEFLATED
            info.external_attr = (stat.S_IFLNK if member.link else member.mode) << 16
            if member.link:
                archive.writestr(info, member.link)
            elif member.size > MAX_BYTES:
                raise too_large
            elif member.content and (file := member.content()):
                with file, archive.open(info, "w") as packed:
                    shutil.copyfileobj(file, packed)
            if content.tell() > most:
                raise too_large
    return content.getvalue()


def _base(address: str) -> URL:
    """A team may well copy the address of its own page."""
    try:
        base = URL(address.strip().rstrip("/").removesuffix("/team")).with_fragment(None)
    except ValueError:
        base = URL()
    if base.scheme not in ("http", "https") or not base.host or base.user:
        raise LeagueError(f"--to {address!r} is not an address like https://league.example.org")
    return base


def _as_json(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict)
    except msgspec.DecodeError:
        return {}
