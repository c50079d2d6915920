"""A team's own check, on a machine that may have no sandbox and none of the secrets."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from maifi_udp.game.rules import FirstClick
from maifi_udp.settings import given_in
from maifi_udp.tournament.api.checking import check_entry
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.contest_file import read_contest
from maifi_udp.tournament.config.stages import GameConfig
from maifi_udp.tournament.errors import CannotRunError, MachineError, SettingError
from maifi_udp.tournament.play.sandbox import bubblewrap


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
    with TemporaryDirectory() as scratch:
        found = await check_entry(config, source, Path(scratch, "check"), say)
    if found.output:
        say("its output ends:")
        for line in found.output.splitlines():
            say(f"| {line}")
    if found.problem is None:
        return found.name
    raise CannotRunError(f"{found.name} would not play: {found.problem}", bots=[found.name])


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
        team_column=None,
        cluster=None,
        until_decided=None,
        until_best=None,
    )
