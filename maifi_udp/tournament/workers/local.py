"""Runs shards as processes of this machine."""

import asyncio
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

from maifi_udp.machine import usable_cores
from maifi_udp.tournament.schedule.shard import LENGTH_BYTES, Shard, frame
from maifi_udp.transport.polling import DEFAULT_POLL_SECONDS

_SECONDS_TO_STOP = 3.0


class LocalWorkers:
    def __init__(self, jobs: int, env: Mapping[str, str] | None = None) -> None:
        self.capacity = jobs
        # A seat polls only if it has a core beside its bot's.
        self.poll_seconds = DEFAULT_POLL_SECONDS if 2 * jobs <= usable_cores() else 0.0
        self.unfit: dict[str, str] = {}  # The plan has checked this machine.
        self._env = env

    async def refresh(self) -> None:
        """This machine stays as it is."""

    async def run(self, shard: Shard, on_batch: Callable[[bytes], None]) -> None:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "maifi_udp.tournament.workers.shard_process"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=self._env,
            start_new_session=True,  # Ctrl-C is for the runner; a bot must not crash on it.
        )
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(frame(shard))
        reading = asyncio.create_task(_read_batches(process.stdout, on_batch))
        try:
            await asyncio.shield(reading)
        finally:
            # Closing its input stops the shard, which first sends the games that have ended.
            process.stdin.close()
            await asyncio.wait([reading], timeout=_SECONDS_TO_STOP)
            if not process.stdout.at_eof():
                with suppress(ProcessLookupError):
                    process.kill()
                await asyncio.gather(reading, return_exceptions=True)
                await process.stdout.read()
            await process.wait()


async def _read_batches(stream: asyncio.StreamReader, on_batch: Callable[[bytes], None]) -> None:
    with suppress(asyncio.IncompleteReadError):
        while True:
            length = int.from_bytes(await stream.readexactly(LENGTH_BYTES))
            on_batch(await stream.readexactly(length))
