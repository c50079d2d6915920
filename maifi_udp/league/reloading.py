"""Takes up an edit to the `[league]` table while the league is being served."""

import asyncio
import logging

from maifi_udp.league.config import LeagueConfig
from maifi_udp.text.wording import printable
from maifi_udp.tournament.errors import TournamentError

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.25


async def follow_the_file(config: LeagueConfig) -> None:
    """Until it is cancelled. After a wrong edit, the old values stay."""
    taken: bytes | None = config.content
    before = taken
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        content = _content_of(config)
        # Half a file may be valid too, so an editor must have finished writing it.
        if content == before != taken:
            taken = content
            await _reload(config)
        before = content


async def _reload(config: LeagueConfig) -> None:
    name = config.path.name
    try:
        edited = await asyncio.to_thread(LeagueConfig, config.path)
    except TournamentError as error:
        log.warning("%s", printable(f"{error}; the old values stay"))
        return
    if edited.settings != config.settings:
        config.settings = edited.settings
        log.info("%s", printable(f"{name}: its new [league] table is in force"))
    if edited.contest_keys != config.contest_keys:
        log.warning("%s", printable(f"{name}: a change outside [league] needs a restart"))


def _content_of(config: LeagueConfig) -> bytes | None:
    try:
        return config.path.read_bytes()
    except OSError:
        return None
