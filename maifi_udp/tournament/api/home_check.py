"""A team's own rehearsal, on a machine that may have no sandbox and none of the secrets."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from maifi_udp.game.rules import FirstClick
from maifi_udp.settings import given_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.contest_file import read_contest
from maifi_udp.tournament.config.stages import GameConfig
from maifi_udp.tournament.engine.rehearsal import Rehearsal
from maifi_udp.tournament.entries.inbox import lone_hand_in
from maifi_udp.tournament.entries.receiving import Desk
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.errors import CannotRunError, MachineError, SettingError
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.sandbox import bubblewrap
from maifi_udp.tournament.storage.botlog import BotLog


async def check_at_home(
    source: Path, contest_file: Path | None, *, sandbox: bool | None, say: Callable[[str], None]
) -> str:
    """Return the bot's name if it would play, and else raise `CannotRunError`."""
    if not os.path.exists(source):
        raise SettingError(f"{source} does not exist; give a bot's folder, archive or source file")
    config = read_contest(contest_file, {}) if contest_file else Config()
    config = replace(config, submissions=source, sandbox=_uses_the_sandbox(config, sandbox, say))
    config = _with_what_is_here(config, say)
    config.check()
    with (
        TemporaryDirectory() as store,
        closing(Desk(Path(store, "bots"), config, Secrets(config, None))) as desk,
    ):
        rehearsal = Rehearsal(config, lone_hand_in(source), desk)
        log = BotLog(desk.scratch / "check", Entry(id=1, name=(bot := rehearsal.bot).name))
        problem = await rehearsal.play(log, say)
    if problem is None:
        return bot.name
    if tail := log.tail().replace(f"{bot.cwd}{os.sep}", ""):
        say("its output ends:")
        for line in tail.splitlines():
            say(f"| {line}")
    raise CannotRunError(f"{bot.name} would not play: {problem}", bots=[bot.name])


def _uses_the_sandbox(config: Config, wanted: bool | None, say: Callable[[str], None]) -> bool:
    if wanted is not None or config.sandbox is False:
        return bool(wanted)
    try:
        bubblewrap.check()
    except MachineError as error:
        say(f"note: it runs with no sandbox, since {error}")
        return False
    return True


def _with_what_is_here(config: Config, say: Callable[[str], None]) -> Config:
    """Without what concerns the whole contest, and what only its organiser has."""

    def without_missing_boards(games: GameConfig) -> dict[str, Any]:
        if games.boards is None or os.path.exists(games.boards):
            return {}
        say(f"note: the boards in {games.boards} are not here, so drawn ones stand in")
        return {"boards": None, "first_click": FirstClick.OPENING}

    if config.provide and not os.path.isdir(config.provide):
        raise SettingError(f"the contest adds the files in {config.provide}; get that folder too")
    return replace(
        config,
        **without_missing_boards(config),
        stages=[given_in(each) | without_missing_boards(each) for each in config.given_stages()],
        mounts=list(filter(os.path.exists, config.mounts or ())) if config.sandbox else [],
        bots={},
        vary={},
        roster=None,
        cluster=None,
        until_decided=None,
        until_best=None,
    )
