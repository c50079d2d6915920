"""What the ledger has done to a bot's games and launches, for storage to do to its file."""

from typing import TypeAlias

from msgspec import Struct

from maifi_udp.tournament.model.records import GameRecord, LaunchRecord


class Played(Struct, gc=False):
    bot_id: int
    record: GameRecord


class Forfeited(Struct):
    bot_id: int
    games: range
    note: str


class Dropped(Struct):
    bot_id: int
    games: range


class Launched(Struct):
    bot_id: int
    launches: list[LaunchRecord]
    #: The launches take the place of all the bot's earlier ones.
    replaces: bool = False


Change: TypeAlias = Played | Forfeited | Dropped | Launched
