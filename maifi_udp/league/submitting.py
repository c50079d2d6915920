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

from maifi_udp.league.model import LeagueError
from maifi_udp.league.remote import RemoteLeague, Unanswered
from maifi_udp.text.wording import in_megabytes, is_text
from maifi_udp.tournament.api.packing import MAX_BYTES, files_to_hand_in

_SECONDS_BETWEEN_LOOKS = 0.25
_SLOWEST_LOOKS = 3.0
_SECONDS_BETWEEN_COUNTS = 5.0
_SECONDS_OF_PATIENCE = 60.0
_LINES_OF_THE_LOG = 40
_UNSETTLED = ("waiting", "trying", "queued", "playing")


async def submit(source: Path, address: str, token: str, say: Callable[[str], None]) -> None:
    """Upload a bot and wait until it is accepted and scored, or else raise `LeagueError`."""
    if not source.exists():
        raise LeagueError(f"{source} does not exist; give a bot's folder, archive or source file")
    if not (token.isascii() and token.isalnum()):
        raise LeagueError("a token has only letters and digits; copy it again, without the name")
    headers = {"Authorization": f"Bearer {token}"}
    async with aiohttp.ClientSession(headers=headers) as session:
        league = RemoteLeague(session, address)
        before = await league.insist(say, "GET", "team")
        body = _packed(source, before["upload_bytes"])
        name = source.name if source.is_file() else f"{source.resolve().name}.zip"
        try:
            name = name if is_text(name) else ""
            number = (await league.insist(say, "POST", "versions", body, name=name))["number"]
        except Unanswered as error:
            raise LeagueError(
                f"{error}. Take it that your bot is not in, and send it again, which costs "
                "nothing if it did arrive"
            ) from None
        if number <= len(before["versions"]):
            say(f"that is the same file as version {number}, so it costs no upload")
        else:
            say(f"uploaded as version {number}; it goes on even if you stop this command")
        team = await _follow(league, number, say)
        version = team["versions"][number - 1]
        if version["state"] in ("rejected", "replaced", "failed"):
            log = await league.text("GET", f"versions/{number}/log") if version["has_files"] else ""
            for line in log.splitlines()[-_LINES_OF_THE_LOG:]:
                say(f"| {line}")
            stays = f". Version {team['active']} stays active" if team["active"] else ""
            raise LeagueError(f"version {number} was not accepted: {version['cause']}{stays}")
        say(f"your active version: {team['active']}")
        say(f"uploads left: {team['uploads_left']}")
        say(f"its logs and replays: {league.base / 'team'}")


async def _follow(league: RemoteLeague, number: int, say: Callable[[str], None]) -> dict[str, Any]:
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
        except Unanswered as error:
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
            return f"{version['cause']}, which becomes active, and is not played again"
    return None


def _packed(source: Path, most: int) -> bytes:
    """A folder becomes a zip, less its litter and its environments."""
    too_large = LeagueError(
        f"{source} is over the {in_megabytes(most)} that this league takes; send less"
    )
    if not source.is_dir():
        if not source.stat().st_size:
            raise LeagueError(f"{source} is empty; save or pack your bot again")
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
