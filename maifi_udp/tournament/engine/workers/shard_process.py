"""The process that plays shards, one after another.

It reads each from standard input, so that no seed is on a command line, and stops when that input
closes: that is how it learns that its runner is gone.
"""

import asyncio
import gc
import os
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module

import msgspec

from maifi_udp.system import loop
from maifi_udp.system.process import adopt_orphans
from maifi_udp.system.scheduler import on_cores
from maifi_udp.tournament.engine.ledger.withdrawal import EmptyLaunches
from maifi_udp.tournament.engine.workers.shard import (
    END_OF_SHARD,
    LENGTH_BYTES,
    Event,
    Failure,
    Faulted,
    Output,
    Printed,
    Shard,
    frame,
)
from maifi_udp.tournament.errors import MachineError, SettingError
from maifi_udp.tournament.model.entrants import Link
from maifi_udp.tournament.model.output import Prints
from maifi_udp.tournament.model.records import LaunchRecord, Timing
from maifi_udp.tournament.play.launch import Launch

_FLUSH_SECONDS = 0.1
_OUTPUT_BYTES_PER_FLUSH = 1 << 16


class Outbox:
    """Writes from a thread, so that a slow runner never runs down a bot's clock."""

    def __init__(self, writer: ThreadPoolExecutor) -> None:
        #: Each with the number of bytes that had been printed before it.
        self._events: list[tuple[Event, int]] = []
        self._output = bytearray()
        self._printed = 0
        self._writer = writer
        self._writing: Future[None] | None = None

    def add(self, event: Event) -> None:
        self._events.append((event, self._printed))

    def add_fault(self, game: int, output: str) -> None:
        self.add(Faulted(game, output))

    def add_prints(self, game: int, prints: Prints) -> None:
        self.add(Printed(game, prints))

    def add_output(self, text: bytes) -> None:
        self._output += text
        self._printed += len(text)
        del self._output[:-_OUTPUT_BYTES_PER_FLUSH]

    async def keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(_FLUSH_SECONDS)
            if self._writing is None or self._writing.done():
                self.flush()

    def flush(self) -> None:
        if batch := list(self._in_order()):
            self._writing = self._writer.submit(_write, frame(batch))
        self._events = []

    def _in_order(self) -> Iterator[Event]:
        """A launch's output comes before its end, and never before the end of an earlier one."""
        for event, printed in self._events:
            if isinstance(event, LaunchRecord):
                yield from self._take_output(printed)
            yield event
        yield from self._take_output(self._printed)

    def _take_output(self, up_to: int) -> Iterator[Output]:
        if (size := len(self._output) - (self._printed - up_to)) > 0:
            yield Output(bytes(self._output[:size]))
            del self._output[:size]


def _write(data: bytes) -> None:
    with suppress(OSError):  # The runner is gone.
        while data:
            data = data[os.write(sys.stdout.fileno(), data) :]


async def _play(shard: Shard, outbox: Outbox) -> None:
    games = deque(shard.games)
    empty_launches = EmptyLaunches(shard.most_empty_launches)
    settings = shard.deck.settings_of(games[0])
    adopt_orphans(bool(settings.limits or settings.is_scored_for_speed))
    if shard.bot.link is Link.HTTP:  # It takes long to load, and must not while a bot waits.
        import_module("maifi_udp.tournament.play.http_link")
    try:
        for game in games:
            await asyncio.sleep(0)  # The runner may have no more use for the shard.
            shard.deck.make_ahead(shard.bot.name, [game])
    except SettingError as error:
        outbox.add(Failure(str(error)))
        return
    while games:
        launch = Launch(
            shard.deck,
            shard.bot,
            games,
            outbox,
            exit_time=shard.exit_time,
            poll_seconds=0.0 if settings.is_scored_for_speed else shard.poll_seconds,
        )
        launch.record.timing = _timing_of(shard)
        try:
            await launch.run()
            withdrawal = empty_launches.judge(
                launch.record, launch.fault, was_dealt=launch.was_dealt
            )
            if withdrawal:
                outbox.add(withdrawal)
                return
            launch.record.relaunched = bool(games)
        except MachineError as error:
            outbox.add(Failure(str(error)))
            return
        finally:
            outbox.add(launch.record)


def _timing_of(shard: Shard) -> Timing:
    if shard.is_on_a_cluster:
        return Timing.CLUSTER
    if sys.platform != "linux":
        return Timing.WALL
    return Timing.HTTP if shard.bot.link is Link.HTTP else Timing.TURNS


async def _main(shard: Shard) -> None:
    with ThreadPoolExecutor(max_workers=1) as writer:
        outbox = Outbox(writer)
        flushing = asyncio.create_task(outbox.keep_flushing())
        playing = asyncio.create_task(_play(shard, outbox))
        loop.when_input_ends(playing.cancel)
        with suppress(asyncio.CancelledError):
            await playing
        flushing.cancel()
        outbox.flush()
    _write(END_OF_SHARD)


def _next_shard() -> Shard | None:
    length = int.from_bytes(sys.stdin.buffer.read(LENGTH_BYTES))
    message = sys.stdin.buffer.read(length)
    return (
        msgspec.msgpack.decode(message, type=Shard) if length and len(message) == length else None
    )


if __name__ == "__main__":
    gc.freeze()
    while shard := _next_shard():
        with on_cores(() if shard.core is None else (shard.core,)):
            loop.run(_main(shard))
