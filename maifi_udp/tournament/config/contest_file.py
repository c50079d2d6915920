"""Reads a contest file: a tournament's settings and bots, in TOML."""

import glob
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from maifi_udp.settings import Given, Key, declared
from maifi_udp.text.files import read_text
from maifi_udp.text.toml import parse_toml
from maifi_udp.tournament.config.bots import (
    Bot,
    BotConfig,
    check_distinct,
    name_for,
    name_for_a_path,
    named,
)
from maifi_udp.tournament.config.checking import checked, checked_table, keys_of, problems_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.stages import DRAWING_SETTINGS, SIZE_SETTINGS, StageConfig
from maifi_udp.tournament.config.sweep import PATH_SETTINGS, Sweep
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message

_SETTINGS = declared(Config)
_KEYS = declared(Config, by=Key)
TOP_KEYS = {
    name: kind
    for name, kind in keys_of(Config).items()
    if name in _KEYS and name not in ("redo", "unchanged", "remove")
} | {"bot": list, "stage": list}
TABLE_KEYS = {"bot": keys_of(BotConfig) | {"name": str}, "stage": keys_of(StageConfig)}
del TABLE_KEYS["bot"]["policy"]


def read_contest(path: Path, overrides: Given) -> Config:
    """Paths in the file are relative to its folder. The overrides take the place of its keys."""
    if path.suffix == ".db":
        raise SettingError(Message("{} is not a TOML file; to resume it, give it as {db}", path))
    with problems_in():
        text = read_text(path)
    with problems_in(f"{path}: "):
        if not (document := parse_toml(text)):
            raise SettingError("it is empty; add a [[bot]] with a name and a command")
        document.pop("league", None)  # Only a league reads that table.
        bots, stages = (_read_tables(document, key, path.parent) for key in ("bot", "stage"))
        keys = _with_paths_from(path.parent, checked_table(document, TOP_KEYS))
        check_distinct(name for name, _ in bots)
        if isinstance(vary := keys.get("vary"), dict):
            paths = {name: vary[name] for name in PATH_SETTINGS if name in vary}
            keys["vary"] = vary | _with_paths_from(path.parent, paths)
        Sweep(keys.get("vary", {}))
        Config(stages=stages).check()  # Now, so that a mistake in them is put down to the file.
    if overrides.get("sandbox") is False:
        keys = _without_the_sandbox(keys, path, has_other_entries="submissions" in overrides)
    for name in SIZE_SETTINGS:
        if stages and name in overrides:
            raise SettingError(f"each stage has its own boards; give {name} in its [[stage]]")
    if isinstance(more := overrides.get("bots", {}), Mapping) and bots:
        overrides = {**overrides, "bots": {**dict(bots), **more}}
    if isinstance(more := overrides.get("vary"), Mapping):
        overrides = {**overrides, "vary": {**keys.get("vary", {}), **more}}
    keys |= {"bots": dict(bots), "stages": [_overridden(stage, overrides) for stage in stages]}
    return replace(checked(Config, {**keys, **overrides}), contest_file=path)


def _without_the_sandbox(keys: Given, path: Path, *, has_other_entries: bool) -> dict[str, Any]:
    """A team may be trying the file at home, without what only the organiser has."""
    kept = {key: value for key, value in keys.items() if key != "mounts"}
    if keys.get("sandbox"):
        kept["db"] = str(Path(keys.get("db", path)).with_suffix(".no-sandbox.db"))
    if (keys.get("sandbox") or has_other_entries) and not os.path.exists(keys.get("roster", path)):
        del kept["roster"]
        kept.pop("team_column", None)
    return kept


def _read_tables(document: dict[str, Any], key: str, folder: Path) -> list[Any]:
    tables = document.pop(key, [])
    header = f"[[{key}]]"
    read = []
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise SettingError(f"{key} must be tables that each start with {header}")
    for number, table in enumerate(tables, 1):
        with problems_in(f"{header} number {number}: "):
            keys = checked_table(table, TABLE_KEYS[key], above=TOP_KEYS, header=header)
            read.append(_bot(keys, folder) if key == "bot" else _with_paths_from(folder, keys))
    return read


def _bot(keys: dict[str, Any], folder: Path) -> tuple[str, Bot]:
    if "path" in keys:
        keys["path"] = os.path.join(folder.absolute(), os.path.expanduser(keys["path"]))
        keys.setdefault("name", name_for_a_path(keys["path"]))
    elif not keys.get("remote"):
        keys["cwd"] = (folder / os.path.expanduser(keys.get("cwd", ""))).absolute()
    name = keys.pop("name", None)
    bot = Bot(**keys)
    if name is None and bot.config.command is None:
        raise SettingError("a remote entrant has no name; give one")
    return named(name or name_for(keys["command"]), None, bot.config, folder).name, bot


def _with_paths_from(folder: Path, given: Given) -> dict[str, Any]:
    def located(name: str, value: Any) -> Any:
        if name not in _SETTINGS or not (flag := _SETTINGS[name].flag).is_path:
            return value
        if isinstance(value, list):
            return [located(name, each) for each in value]
        if not isinstance(value, str):  # It is refused later.
            return value
        start = glob.escape(str(folder)) if flag.metavar == "GLOB" else folder
        return str(Path(start, os.path.expanduser(value)))

    return {name: located(name, value) for name, value in given.items()}


def _overridden(stage: Given, overrides: Given) -> Given:
    names = keys_of(StageConfig).keys() - (DRAWING_SETTINGS if "boards" in stage else ())
    return {**stage, **{name: overrides[name] for name in names & overrides.keys()}}
