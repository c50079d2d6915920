"""The settings that only a live match has."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from maifi_udp.settings import Flag, SecondsOrZero

DEFAULT_ROUNDS = 30

_Port = Annotated[int, Meta(ge=0, le=65_535, description="a number from 0 to 65535")]


@dataclass(frozen=True, kw_only=True)
class MatchConfig:
    port: Annotated[
        _Port | None,
        Flag(
            "The port for the entrants over UDP, and for the page over HTTP.",
            "Network",
            default="the one that this match had before, or else a free one",
        ),
    ] = None
    pause: Annotated[
        SecondsOrZero, Flag("The time between two rounds, in which the page replays the last.")
    ] = 6.0
    min_turn: Annotated[
        SecondsOrZero | None,
        Flag(
            "Each turn costs at least this much, as 50ms, so that near and far entrants are equal.",
            "Clocks",
        ),
    ] = None
