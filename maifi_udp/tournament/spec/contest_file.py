"""Reads a contest file: a tournament's settings and bots, in TOML."""

import glob
import os
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from maifi_udp.settings import Given, up_to
from maifi_udp.text.files import read_text
from maifi_udp.tournament.errors import SettingError, TournamentError
from maifi_udp.tournament.model.entrants import Entrant, Link
from maifi_udp.tournament.spec.entering import (
    check_distinct,
    checked_name,
    local_bot,
    remote_entrant,
)
from maifi_udp.tournament.spec.settings import SETTINGS, STAGE_SETTINGS
from maifi_udp.tournament.spec.submissions import SUBMISSION_KEYS
from maifi_udp.tournament.spec.toml_tables import HowItRuns, keys_of, parse, read_table


class _BotTable(HowItRuns, kw_only=True):
    name: str | None = None
    cwd: str = "."
    files: (
        Annotated[
            list[Annotated[str, Meta(min_length=1)]],
            Meta(description='a list of paths: ["lib", "*.bin"]'),
        ]
        | None
    ) = None
    remote: bool = False
    port: Annotated[int, up_to(65_535)] | None = None


_BOT_KEYS = keys_of(_BotTable)
_TOP_KEYS = SUBMISSION_KEYS | {name: setting.type for name, setting in SETTINGS.items()}
_STAGE_KEYS = {name: _TOP_KEYS[name] for name in STAGE_SETTINGS} | {
    "name": str,
    "points": Annotated[float, Meta(ge=0, le=1e6, description="a number from 0 to 1000000")],
}
_TABLES = {"bot": list, "stage": list}
MAX_STAGES = 100


class Contest(NamedTuple):
    keys: Given
    entrants: list[Entrant]
    stages: list[Given]


def read_toml(path: Path) -> Contest:
    """Paths in the file are relative to its folder."""
    if path.suffix == ".db":
        raise SettingError(f"{path} is not a TOML file; to resume it, put --db before it")
    text = read_text(path)
    try:
        if not (document := parse(text)):
            raise SettingError("it is empty; add a [[bot]] with a name and a command")
        bots, stages = (_tables(document, key) for key in ("bot", "stage"))
        folder = path.parent
        contest = Contest(
            _with_paths_from(folder, read_table(document, _TOP_KEYS | _TABLES)),
            [_entrant(table, number, folder) for number, table in enumerate(bots, 1)],
            [_with_paths_from(folder, stage) for stage in _stages(stages)],
        )
        check_distinct(contest.entrants)
    except TournamentError as error:
        raise SettingError(f"{path}: {error}") from None
    return contest


def _tables(document: dict[str, Any], key: str) -> list[dict[str, Any]]:
    tables = document.pop(key, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise SettingError(f"{key} must be tables that each start with [[{key}]]")
    return tables


def _with_paths_from(folder: Path, given: Given) -> Given:
    def located(path: str, *, is_pattern: bool) -> str:
        start = glob.escape(str(folder)) if is_pattern else folder
        return str(Path(start, os.path.expanduser(path)))

    paths: dict[str, object] = {}
    for name, value in given.items():
        if name in SETTINGS and (flag := SETTINGS[name].flag).is_path:
            locate = partial(located, is_pattern=flag.metavar == "GLOB")
            paths[name] = list(map(locate, value)) if isinstance(value, list) else locate(value)
    return {**given, **paths}


def _stages(tables: list[dict[str, Any]]) -> list[Given]:
    if len(tables) > MAX_STAGES:
        raise SettingError(f"it has over {MAX_STAGES} stages; give fewer")
    stages: list[Given] = []
    for number, table in enumerate(tables, 1):
        where = f"[[stage]] number {number}: "
        stage = read_table(table, _STAGE_KEYS, where=where, above=_TOP_KEYS)
        if "name" not in stage:
            raise SettingError(f"{where}name is missing; give one")
        # They are columns beside the stages' in the marks.
        if checked_name(stage["name"]) in (
            "bot",
            "total",
            "withdrawal",
            *(s["name"] for s in stages),
        ):
            raise SettingError(f"{where}the name {stage['name']!r} is taken; give another")
        stages.append(stage)
    return stages


def _entrant(table: dict[str, Any], number: int, folder: Path) -> Entrant:
    where = f"[[bot]] number {number}: "
    bot = _BotTable(**read_table(table, _BOT_KEYS, where=where, above=SETTINGS))
    if bot.remote:
        if bot.name is None or table.keys() & {"command", "cwd", "env", "files"}:
            raise SettingError(
                f"{where}a remote entrant has a name, and no command, cwd, env or files"
            )
        return bot.with_habits(replace(remote_entrant(bot.name), port=bot.port))
    if bot.command is None:
        raise SettingError(f"{where}command is missing; give one, or remote = true")
    if bot.port is not None:
        raise SettingError(f"{where}port is for remote entrants; leave it out")
    cwd = (folder / os.path.expanduser(bot.cwd)).absolute()
    entrant = local_bot(bot.name, bot.command, cwd)
    if entrant.builtin and bot.files is not None:
        raise SettingError(f"{where}a built-in bot has no files; leave out files")
    if entrant.builtin and bot.x_axis != "column":
        raise SettingError(f"{where}a built-in bot's x is the column; leave out x_axis")
    if entrant.builtin and bot.link is Link.HTTP:
        raise SettingError(f"{where}a built-in bot speaks UDP; leave out link")
    return replace(
        bot.with_habits(entrant),
        has_own_cwd=not folder.resolve().is_relative_to(os.path.realpath(cwd)),
        files=bot.files,
        env=bot.env,
    )
