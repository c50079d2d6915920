"""Runs shards in processes of this machine."""

import asyncio
import random
from asyncio.subprocess import Process
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self

from msgspec.structs import replace

from maifi_udp.protocol.patience import DEFAULT_POLL_SECONDS
from maifi_udp.system import loop, own_cores, usable_cores
from maifi_udp.tournament.engine.workers.shard import LENGTH_BYTES, Shard, frame
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.messages import Message

_SECONDS_TO_STOP = 3.0


class LocalWorkers:
    """A process that has played a shard waits for the next, since starting one takes a while."""

    def __init__(self, jobs: int | None, env: Mapping[str, str] | None = None) -> None:
        self.capacity = jobs = jobs or usable_cores()
        # A seat polls only if it has a core beside its bot's.
        self.poll_seconds = DEFAULT_POLL_SECONDS if 2 * jobs <= usable_cores() else 0.0
        self.unfit: dict[str, str] = {}  # The plan has checked this machine.
        self._env = env
        self._idle: list[Process] = []
        # In any order, so that two runs on one machine seldom choose the same.
        self._timed_shards_by_core = dict.fromkeys(
            random.sample(cores := own_cores(), len(cores)), 0
        )

    async def __aenter__(self) -> Self:
        """Start one process at once, which loads while the runner gets ready."""
        self._idle.append(await self._start())
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await _uninterrupted(asyncio.gather(*map(_kill, self._idle)))

    async def refresh(self) -> None:
        """This machine stays as it is."""

    async def run(self, shard: Shard, on_batch: Callable[[bytes], None]) -> None:
        timed = self._timed_shards_by_core
        if not (timed and shard.deck.settings_of(shard.games[0]).is_scored_for_speed):
            return await self._run(shard, on_batch)
        timed[core := min(timed, key=timed.__getitem__)] += 1
        try:
            return await self._run(replace(shard, core=core), on_batch)
        finally:
            timed[core] -= 1

    async def _run(self, shard: Shard, on_batch: Callable[[bytes], None]) -> None:
        self._idle = [process for process in self._idle if process.returncode is None]
        process = self._idle.pop() if self._idle else await self._start()
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(frame(shard))
        reading = asyncio.create_task(_read_batches(process.stdout, on_batch))
        is_reusable = False
        try:
            # A cancellation spares it. `shield` would also log its later error, from Python 3.14.
            await asyncio.wait([reading])
            is_reusable = reading.result()
        finally:
            if is_reusable:
                self._idle.append(process)
            else:
                await _uninterrupted(asyncio.create_task(_stop(process, reading)))

    async def _start(self) -> Process:
        try:
            return await loop.start_helper(
                "maifi_udp.tournament.engine.workers.shard_process", self._env
            )
        except OSError as error:
            problem = f"cannot start a seat's process: {error.strerror}"
            raise MachineError(Message("{}; lower {jobs}", problem)) from None


async def _read_batches(stream: asyncio.StreamReader, on_batch: Callable[[bytes], None]) -> bool:
    """False if the process died before the shard's end."""
    with suppress(asyncio.IncompleteReadError):
        while length := int.from_bytes(await stream.readexactly(LENGTH_BYTES)):
            on_batch(await stream.readexactly(length))
        return True
    return False


async def _uninterrupted(cleaning_up: asyncio.Future[Any]) -> None:
    """A cancellation takes effect only after it, so that it leaves no process behind."""
    try:
        await asyncio.wait([cleaning_up])
    finally:
        await cleaning_up


async def _stop(process: Process, reading: asyncio.Task[bool]) -> None:
    """Closing its input stops the shard, which first sends the games that have ended."""
    assert process.stdin is not None
    process.stdin.close()
    await asyncio.wait([reading], timeout=_SECONDS_TO_STOP)
    await _kill(process, reading)


async def _kill(process: Process, *readers: asyncio.Task[bool]) -> None:
    loop.kill(process)
    await asyncio.gather(*readers, return_exceptions=True)
    await process.communicate()
