"""The unit of work: one bot and some games in, a stream of events out.

Events travel in batches, each as msgpack after its length in four bytes. A length of 0 ends the
shard.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import msgspec
from msgspec import Struct

from maifi_udp.tournament.engine.ledger.withdrawal import MAX_EMPTY_LAUNCHES
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.output import Prints
from maifi_udp.tournament.model.records import GameRecord, LaunchRecord, Withdrawal

LENGTH_BYTES = 4
END_OF_SHARD = bytes(LENGTH_BYTES)


class Shard(Struct, frozen=True):
    deck: Deck
    bot: Program
    #: All of one stage.
    games: list[int]
    exit_time: float
    poll_seconds: float
    #: Under the score for speed, the bot shares this core with its seat. The workers choose it.
    core: int | None = None
    is_on_a_cluster: bool = False
    #: The bot is withdrawn after so many launches in a row in which no game ends.
    most_empty_launches: int = MAX_EMPTY_LAUNCHES


class Output(Struct, tag=True, array_like=True):
    """What the bot printed."""

    text: bytes


class Failure(Struct, tag=True, array_like=True):
    """The machine cannot play the shard, through no fault of the bot's."""

    problem: str


class Faulted(Struct, tag=True, array_like=True):
    """What the bot printed before a fault cost it this game."""

    game: int
    output: str


class Printed(Struct, tag=True, array_like=True):
    game: int
    prints: Prints


Event: TypeAlias = GameRecord | LaunchRecord | Output | Printed | Faulted | Withdrawal | Failure

decode_events: Callable[[bytes], list[Event]] = msgspec.msgpack.Decoder(list[Event]).decode


def frame(message: object) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body


class Workers(Protocol):
    """Somewhere to run shards."""

    #: How many shards to keep in flight. It may change.
    capacity: int
    #: How long a seat may poll there without taking CPU from the bots.
    poll_seconds: float
    #: Why each of these bots can run on none of them. It may grow.
    unfit: dict[str, str]

    async def refresh(self) -> None:
        """Bring `capacity` up to date, or raise `TournamentError`. Called a few times a second."""

    async def run(self, shard: Shard, on_batch: Callable[[bytes], None]) -> None:
        """Hand over each encoded batch of events. Cancelling it stops the shard."""
