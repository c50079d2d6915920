"""Reads a contest file: a tournament's settings and bots, in TOML."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.settings import Given, up_to
from maifi_udp.settings.board import XAxis
from maifi_udp.textfile import read_text
from maifi_udp.tournament.entrants import Entrant
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.setup.entering import (
    check_distinct,
    checked_name,
    local_bot,
    remote_entrant,
)
from maifi_udp.tournament.setup.settings import SETTINGS, STAGE_SETTINGS, checked
from maifi_udp.tournament.setup.toml_mistakes import explain_toml


class _BotTable(Struct, kw_only=True):
    name: str | None = None
    command: str | list[str] | None = None
    cwd: str = "."
    env: Annotated[dict[str, str], Meta(description='a table of strings: { A = "1" }')] = {}
    files: (
        Annotated[
            list[Annotated[str, Meta(min_length=1)]],
            Meta(description='a list of paths: ["lib", "*.bin"]'),
        ]
        | None
    ) = None
    x_axis: XAxis = XAxis.COLUMN
    action_replies: bool = True
    remote: bool = False
    port: Annotated[int, up_to(65_535)] | None = None


_BOT_KEYS = {field.name: field.type for field in msgspec.structs.fields(_BotTable)}
_TOP_KEYS = {name: setting.type for name, setting in SETTINGS.items()}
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
        raise TournamentError(f"{path} is not a TOML file; to resume it, put --db before it")
    text = read_text(path)
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TournamentError(f"{path}: not valid TOML: {explain_toml(text, str(error))}") from None
    try:
        if not document:
            raise TournamentError("it is empty; add a [[bot]] with a name and a command")
        bots, stages = (_tables(document, key) for key in ("bot", "stage"))
        folder = path.parent
        contest = Contest(
            _with_paths_from(folder, _read_table(document, _TOP_KEYS | _TABLES, where="")),
            [_entrant(table, number, folder) for number, table in enumerate(bots, 1)],
            [_with_paths_from(folder, stage) for stage in _stages(stages)],
        )
        check_distinct(contest.entrants)
    except TournamentError as error:
        raise TournamentError(f"{path}: {error}") from None
    return contest


def _tables(document: dict[str, Any], key: str) -> list[dict[str, Any]]:
    tables = document.pop(key, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise TournamentError(f"{key} must be tables that each start with [[{key}]]")
    return tables


def _with_paths_from(folder: Path, given: Given) -> Given:
    paths = {
        name: str(folder / os.path.expanduser(value))
        for name, value in given.items()
        if name in SETTINGS and SETTINGS[name].flag.is_path
    }
    return {**given, **paths}


def _stages(tables: list[dict[str, Any]]) -> list[Given]:
    if len(tables) > MAX_STAGES:
        raise TournamentError(f"it has over {MAX_STAGES} stages; give fewer")
    stages: list[Given] = []
    for number, table in enumerate(tables, 1):
        where = f"[[stage]] number {number}: "
        stage = _read_table(table, _STAGE_KEYS, where=where)
        if "name" not in stage:
            raise TournamentError(f"{where}name is missing; give one")
        # They are columns beside the stages' in the marks.
        if checked_name(stage["name"]) in (
            "bot",
            "total",
            "withdrawal",
            *(s["name"] for s in stages),
        ):
            raise TournamentError(f"{where}the name {stage['name']!r} is taken; give another")
        stages.append(stage)
    return stages


def _read_table(table: dict[str, Any], types: Mapping[str, Any], *, where: str) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in types:
            cure = suggest(name, types)
            if name in _TOP_KEYS:
                cure = f"move it above the first {where.partition(' ')[0]}"
            raise TournamentError(f"{where}unknown key {key!r}; {cure}")
        if name in values:
            raise TournamentError(f"{where}{key} is given twice; keep one")
        values[name] = checked(value, types[name], where + key)
    return values


def _entrant(table: dict[str, Any], number: int, folder: Path) -> Entrant:
    where = f"[[bot]] number {number}: "
    bot = _BotTable(**_read_table(table, _BOT_KEYS, where=where))
    if bot.remote:
        if bot.name is None or table.keys() & {"command", "cwd", "env", "files"}:
            raise TournamentError(
                f"{where}a remote entrant has a name, and no command, cwd, env or files"
            )
        remote = remote_entrant(bot.name)
        return replace(
            remote, port=bot.port, x_axis=bot.x_axis.value, action_replies=bot.action_replies
        )
    if bot.command is None:
        raise TournamentError(f"{where}command is missing; give one, or remote = true")
    if bot.port is not None:
        raise TournamentError(f"{where}port is for remote entrants; leave it out")
    if any(not name or "=" in name for name in bot.env):
        raise TournamentError(f"{where}a name in env is empty or has '='; rename it")
    cwd = (folder / os.path.expanduser(bot.cwd)).absolute()
    entrant = local_bot(bot.name, bot.command, cwd)
    if entrant.builtin and bot.files is not None:
        raise TournamentError(f"{where}a built-in bot has no files; leave out files")
    if entrant.builtin and bot.x_axis != "column":
        raise TournamentError(f"{where}a built-in bot's x is the column; leave out x_axis")
    return replace(
        entrant,
        has_own_cwd=not folder.resolve().is_relative_to(os.path.realpath(cwd)),
        files=bot.files,
        env=bot.env,
        x_axis=bot.x_axis.value,
        action_replies=bot.action_replies,
    )
