"""A tournament's settings, and the checks on what a flag or a TOML key gives for one."""

from collections.abc import Mapping
from enum import EnumType
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from maifi_udp.protocol.diagnosis import describe
from maifi_udp.settings import Flag, Given, Seconds, bare_type, declared, up_to
from maifi_udp.settings.board import BoardSettings
from maifi_udp.settings.network import TrustSettings
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import Link
from maifi_udp.tournament.model.judging import Judging, Requirements
from maifi_udp.tournament.model.terms import Conditions

MAX_GAMES = 100_000_000
MAX_JOBS = 256

_SCALE, _REMOTE, _CONTEST = "Scale", "Remote entrants", "Contest"


class RunSettings(TrustSettings, frozen=True, kw_only=True):
    """What may differ from one run on a results file to the next."""

    games: Annotated[int, up_to(MAX_GAMES), Flag("Games for each bot.")] = 1000
    db: Annotated[str | None, Flag("The results file to make or to resume.", metavar="FILE")] = None
    boards: Annotated[
        str | None, Flag("Play each board file of this folder once, or one file.", "Board", "PATH")
    ] = None
    submissions: Annotated[
        str | None, Flag("Folders that are each a bot, as 'teams/*'.", _CONTEST, "GLOB")
    ] = None
    build_time: Annotated[Seconds, Flag("Seconds for a submission's build.", _CONTEST)] = 60.0
    link: Annotated[Link, Flag("What a seat speaks, unless its bot says.", _CONTEST)] = Link.UDP
    mounts: Annotated[
        Annotated[list[Annotated[str, Meta(min_length=1)]], Meta(description="a list of paths")]
        | None,
        Flag("Let sandboxed bots read this too. Repeatable.", "Sandbox and limits", "PATH"),
    ] = None
    watch: Annotated[bool, Flag("Serve a live report on loopback while it runs.")] = False
    keep_going: Annotated[bool, Flag("Forfeit the bots that cannot run, and play the rest.")] = (
        False
    )
    fresh_boards: Annotated[
        bool,
        Flag("Play the bots that join or are redone on boards that nobody has seen.", _CONTEST),
    ] = False
    exit_time: Annotated[Seconds, Flag("Seconds to exit after the last game.", "Clocks")] = 30.0
    jobs: Annotated[
        Annotated[int, up_to(MAX_JOBS)] | None,
        Flag("Bots running at once. Default: one per core.", _SCALE),
    ] = None
    cluster: Annotated[str | None, Flag("A Dask scheduler.", _SCALE, "tcp://HOST:PORT")] = None
    host: Annotated[str, Flag("Where their seats listen.", _REMOTE)] = "127.0.0.1"
    deadline: Annotated[
        Seconds | None, Flag("Seconds until their unplayed games forfeit.", _REMOTE)
    ] = None


GROUPS = (BoardSettings, Judging, Requirements, Conditions, RunSettings)
SETTINGS = declared(*GROUPS)
#: Those that each stage has for itself. The rest hold for a whole file, or a whole run.
STAGE_SETTINGS = (
    *(name for name in BoardSettings.__struct_fields__ if name != "seed"),
    *("boards", "games", "move_time", "game_time", "start_time", "shard_games"),
)


def from_flags(flags: Mapping[str, object]) -> Given:
    return {
        name: checked(value, SETTINGS[name].type, "--" + name.replace("_", "-"))
        for name, value in flags.items()
    }


def checked(value: object, kind: Any, shown: str) -> Any:
    """The value as this type. `shown` is how the user named the setting."""
    if value == "":  # Often a shell variable that was not set.
        raise SettingError(f"{shown} is empty; give it a value, or leave it out")
    if isinstance(value, str) and isinstance(bare_type(kind), EnumType):
        value = value.lower()
    try:
        converted = msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise SettingError(f"{shown} must be {describe(kind)}") from None
    if "\\x00" in repr(value):
        raise SettingError(f"{shown} holds a NUL character; remove it")
    return converted
