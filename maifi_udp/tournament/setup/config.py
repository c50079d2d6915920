"""What the user asked for, from flags or a TOML file. A setting that was not given is None."""

import re
import shlex
import tomllib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from maifi_udp.protocol.diagnosis import describe, suggest
from maifi_udp.textfile import read_text
from maifi_udp.tournament.entrants import BUILTIN, Entrant, LocalBot, RemoteEntrant
from maifi_udp.tournament.errors import TournamentError

MAX_GAMES = 100_000_000
MAX_SHARD_GAMES = 1_000_000
MAX_JOBS = 256
MAX_NAME = 64

Seconds = Annotated[float, Meta(gt=0, le=1e9, description="a number of seconds above 0")]
StructT = TypeVar("StructT", bound=Struct)


def _up_to(most: int) -> Meta:
    return Meta(ge=1, le=most, description=f"a whole number from 1 to {most}")


class Config(Struct, kw_only=True):
    preset: Literal["beginner", "intermediate", "expert"] | None = None
    width: int | None = None
    height: int | None = None
    mines: int | None = None
    first_click: Literal["safe", "opening", "none"] | None = None
    board: str | None = None
    seed: str | int | None = None
    games: Annotated[int, _up_to(MAX_GAMES)] | None = None
    jobs: Annotated[int, _up_to(MAX_JOBS)] | None = None
    move_time: Seconds | None = None
    game_time: Seconds | None = None
    start_time: Seconds | None = None
    shard_games: Annotated[int, _up_to(MAX_SHARD_GAMES)] | None = None
    independent_boards: bool | None = None
    db: str | None = None
    cluster: str | None = None
    host: str | None = None
    trust: Annotated[list[str], Meta(description="a list of CIDR strings")] | None = None
    deadline: Seconds | None = None
    watch: bool | None = None

    def overridden_by(self, other: "Config") -> "Config":
        return replace(self, **{k: v for k, v in asdict(other).items() if v is not None})


class _BotTable(Struct, kw_only=True):
    name: str | None = None
    command: str | list[str] | None = None
    cwd: str = "."
    env: Annotated[dict[str, str], Meta(description='a table of strings: { A = "1" }')] = {}
    x_axis: Literal["column", "row"] = "column"
    action_replies: bool = True
    remote: bool = False
    port: Annotated[int, _up_to(65_535)] | None = None


def from_flags(**flags: object) -> Config:
    given = {name: value for name, value in flags.items() if value is not None}
    return _convert(msgspec.to_builtins(given, enc_hook=str), Config, where="--")


def read_toml(path: Path) -> tuple[Config, list[Entrant]]:
    """Paths in the file are relative to its folder."""
    if path.suffix == ".db":
        raise TournamentError(f"{path} is not a TOML file; to resume it, put --db before it")
    try:
        document = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TournamentError(f"{path}: not valid TOML: {error}") from None
    try:
        if not document:
            raise TournamentError("it is empty; add a [[bot]] with a name and a command")
        tables = document.pop("bot", [])
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise TournamentError("bot must be tables that each start with [[bot]]")
        config = _convert(document, Config, where="", other_keys=("bot",))
        folder = path.parent
        entrants = [_entrant(table, number, folder) for number, table in enumerate(tables, 1)]
        check_distinct(entrants)
    except TournamentError as error:
        raise TournamentError(f"{path}: {error}") from None
    paths = {key: str(folder / value) for key in ("board", "db") if (value := getattr(config, key))}
    return replace(config, **paths), entrants


def parse_bot_flag(text: str) -> Entrant:
    """`NAME=COMMAND`, or a command alone."""
    name, equals, command = text.partition("=")
    if not equals or re.search(r"\s-|^env\s", name):  # That "=" is part of the command.
        return _local_entrant(None, text, Path.cwd())
    return _local_entrant(name.strip(), command, Path.cwd())


def remote_entrant(name: str) -> RemoteEntrant:
    return RemoteEntrant(name=_checked_name(name))


def check_distinct(entrants: list[Entrant]) -> None:
    for name, count in Counter(entrant.name for entrant in entrants).items():
        if count > 1:
            raise TournamentError(f"duplicate name {name!r}; give each bot a name of its own")


def _convert(
    table: dict[str, Any], struct: type[StructT], *, where: str, other_keys: tuple[str, ...] = ()
) -> StructT:
    types = {field.name: field.type for field in msgspec.structs.fields(struct)}
    values = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        shown = where + (name.replace("_", "-") if where == "--" else key)
        if name not in types:
            is_misplaced = struct is not Config and name in Config.__struct_fields__
            cure = "move it above the first [[bot]]" if is_misplaced else None
            cure = cure or suggest(name, [*types, *other_keys])
            raise TournamentError(f"{where}unknown key {key!r}; {cure}")
        if value == "":  # Often a shell variable that was not set.
            raise TournamentError(f"{shown} is empty; give it a value, or leave it out")
        if name in values:
            raise TournamentError(f"{shown} is given twice; keep one")
        try:
            values[name] = msgspec.convert(value, types[name])
        except msgspec.ValidationError:
            raise TournamentError(f"{shown} must be {describe(types[name])}") from None
        if "\\x00" in repr(value):
            raise TournamentError(f"{shown} holds a NUL character; remove it")
    return struct(**values)


def _entrant(table: dict[str, Any], number: int, folder: Path) -> Entrant:
    where = f"[[bot]] number {number}: "
    bot = _convert(table, _BotTable, where=where)
    if bot.remote:
        if bot.name is None or table.keys() & {"command", "cwd", "env"}:
            raise TournamentError(f"{where}a remote entrant has a name, and no command, cwd or env")
        remote = remote_entrant(bot.name)
        return replace(remote, port=bot.port, x_axis=bot.x_axis, action_replies=bot.action_replies)
    if bot.command is None:
        raise TournamentError(f"{where}command is missing; give one, or remote = true")
    if bot.port is not None:
        raise TournamentError(f"{where}port is for remote entrants; leave it out")
    if any(not name or "=" in name for name in bot.env):
        raise TournamentError(f"{where}a name in env is empty or has '='; rename it")
    entrant = _local_entrant(bot.name, bot.command, (folder / bot.cwd).absolute())
    if entrant.builtin and bot.x_axis != "column":
        raise TournamentError(f"{where}a built-in bot's x is the column; leave out x_axis")
    return replace(entrant, env=bot.env, x_axis=bot.x_axis, action_replies=bot.action_replies)


def _local_entrant(name: str | None, command: str | list[str], cwd: Path) -> LocalBot:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise TournamentError(f"command {command!r}: {error}; mend its quotes") from None
    if not words:
        raise TournamentError(f"the command of {name or 'a bot'!r} is empty; give one")
    if name is None:
        script = next((word for word in words if re.search(r"\.[a-z]+$", word)), words[0])
        name = Path(script.removeprefix(BUILTIN)).stem
    entrant = LocalBot(name=_checked_name(name), command=words)
    return entrant if entrant.builtin else replace(entrant, cwd=str(cwd))


def _checked_name(name: str) -> str:
    visible = re.sub("[\u200c\u200d]", "", name)  # Emoji and some scripts need these joiners.
    if not visible.strip() or len(name) > MAX_NAME or not visible.isprintable():
        raise TournamentError(
            f"name {name[:MAX_NAME]!r} must be 1 to {MAX_NAME} printable characters"
        )
    return name
