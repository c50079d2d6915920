"""A tournament's settings, and the checks on what a flag or a TOML key gives for one."""

from collections.abc import Mapping
from enum import EnumType
from typing import Annotated, Any

import msgspec

from maifi_udp.protocol.diagnosis import describe
from maifi_udp.settings import Flag, Given, Seconds, bare_type, declared, up_to
from maifi_udp.settings.board import BoardSettings
from maifi_udp.settings.network import TrustSettings
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.judging import Judging, Requirements
from maifi_udp.tournament.terms import Conditions

MAX_GAMES = 100_000_000
MAX_JOBS = 256

_SCALE, _REMOTE = "Scale", "Remote entrants"


class RunSettings(TrustSettings, frozen=True, kw_only=True):
    """What may differ from one run on a results file to the next."""

    games: Annotated[int, up_to(MAX_GAMES), Flag("Games for each bot.")] = 1000
    db: Annotated[str | None, Flag("The results file to make or to resume.", metavar="FILE")] = None
    boards: Annotated[
        str | None, Flag("Play each board file of this folder once, or one file.", "Board", "PATH")
    ] = None
    watch: Annotated[bool, Flag("Serve a live report on loopback while it runs.")] = False
    keep_going: Annotated[bool, Flag("Forfeit the bots that cannot run, and play the rest.")] = (
        False
    )
    fresh_boards: Annotated[
        bool, Flag("Play the bots that join or are redone on boards that nobody has seen.", "Board")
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
        raise TournamentError(f"{shown} is empty; give it a value, or leave it out")
    if isinstance(value, str) and isinstance(bare_type(kind), EnumType):
        value = value.lower()
    try:
        converted = msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise TournamentError(f"{shown} must be {describe(kind)}") from None
    if "\\x00" in repr(value):
        raise TournamentError(f"{shown} holds a NUL character; remove it")
    return converted
