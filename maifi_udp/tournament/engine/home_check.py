"""A team's own rehearsal, on a machine that may have no sandbox and none of the secrets."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from maifi_udp.settings import Given
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.contest_file import read_contest
from maifi_udp.tournament.engine.rehearsal import Rehearsal
from maifi_udp.tournament.errors import CannotRunError, MachineError, SettingError
from maifi_udp.tournament.intake.inbox import lone_hand_in
from maifi_udp.tournament.intake.receiving import Desk
from maifi_udp.tournament.intake.secrets import Secrets
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.sandbox import bubblewrap
from maifi_udp.tournament.storage.botlog import BotLog

_OF_THE_WHOLE_CONTEST = ("bots", "vary", "roster", "cluster", "until_decided", "until_best")


async def check_at_home(
    source: Path, contest_file: Path | None, *, sandbox: bool | None, say: Callable[[str], None]
) -> str:
    """Return the bot's name if it would play, and else raise `CannotRunError`."""
    if not os.path.exists(source):
        raise SettingError(f"{source} does not exist; give a bot's folder, archive or source file")
    keys = read_contest(contest_file, {}) if contest_file else {}
    keys |= {"submissions": source, "sandbox": _uses_the_sandbox(keys, sandbox, say)}
    spec = Config(**_with_what_is_here(keys, say))
    with (
        TemporaryDirectory() as store,
        closing(Desk(Path(store, "bots"), spec, Secrets(spec, None))) as desk,
    ):
        rehearsal = Rehearsal(spec, lone_hand_in(source), desk)
        log = BotLog(desk.scratch / "check", Entry(id=1, name=(bot := rehearsal.bot).name))
        problem = await rehearsal.play(log, say)
    if problem is None:
        return bot.name
    if tail := log.tail().replace(f"{bot.cwd}{os.sep}", ""):
        say("its output ends:")
        for line in tail.splitlines():
            say(f"| {line}")
    raise CannotRunError(f"{bot.name} would not play: {problem}", bots=[bot.name])


def _uses_the_sandbox(keys: Given, wanted: bool | None, say: Callable[[str], None]) -> bool:
    if wanted is not None or keys.get("sandbox") is False:
        return bool(wanted)
    try:
        bubblewrap.check()
    except MachineError as error:
        say(f"note: it runs with no sandbox, since {error}")
        return False
    return True


def _with_what_is_here(keys: Given, say: Callable[[str], None]) -> dict[str, Any]:
    def with_its_boards(table: Given) -> dict[str, Any]:
        if "boards" not in table or os.path.exists(table["boards"]):
            return dict(table)
        say(f"note: the boards in {table['boards']} are not here, so drawn ones stand in")
        return {**table, "boards": None, "first_click": "opening"}

    here = with_its_boards({key: keys[key] for key in keys.keys() - _OF_THE_WHOLE_CONTEST})
    here["stages"] = list(map(with_its_boards, keys.get("stages", ())))
    here["mounts"] = list(filter(os.path.exists, keys.get("mounts", ()))) if here["sandbox"] else []
    if "provide" in here and not os.path.isdir(here["provide"]):
        raise SettingError(f"the contest adds the files in {here['provide']}; get that folder too")
    return here
