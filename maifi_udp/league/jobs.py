"""A trial or an evaluation of one version, as the server orders it from a process of its own.

The order goes to that process as a pickle, and each line that it prints is one message. It stops
when its standard input closes, so it never outlives the server.
"""

import asyncio
import pickle
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

import msgspec
from msgspec import Struct

from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.model import PublicScore, Version
from maifi_udp.league.uploads import VersionFolder
from maifi_udp.system import loop

_SECONDS_TO_STOP = 10


class Order(NamedTuple):
    config: LeagueConfig
    version: Version
    folder: VersionFolder
    #: For a trial: the numbers of the team's accepted versions, by hash. None for an evaluation.
    known: Mapping[str, int] | None = None
    jobs: int = 1
    #: The trial is of an accepted version, and only asks whether this machine can still start it.
    is_a_recheck: bool = False


class JobProgress(Struct, tag=True):
    played: int
    total: int


class Tried(Struct, tag=True):
    hash: str
    #: Why it cannot play.
    problem: str | None = None
    same_as: int | None = None


class Scored(Struct, tag=True):
    score: PublicScore
    #: Why it played no game at all, though it had passed its trial.
    problem: str | None = None


class RetryLater(Struct, tag=True):
    """The machine kept the job from being done, so it is to be tried again."""

    problem: str


JobResult: TypeAlias = Tried | Scored | RetryLater
_decode: Callable[[bytes], JobProgress | JobResult] = msgspec.json.Decoder(
    JobProgress | JobResult
).decode


async def carry_out(order: Order, on_progress: Callable[[JobProgress], None]) -> JobResult | None:
    """None if its process died. Cancelling it lets that save its games first."""
    try:
        process = await loop.start_helper("maifi_udp.league.job_process")
    except OSError as error:
        return RetryLater(f"cannot start a process: {error.strerror}")
    assert process.stdin is not None
    assert process.stdout is not None
    process.stdin.write(pickle.dumps(order))
    try:
        async for line in process.stdout:
            if not line.endswith(b"\n"):
                break
            if not isinstance(message := _decode(line), JobProgress):
                return message
            on_progress(message)
        return None
    finally:
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), _SECONDS_TO_STOP)
        except TimeoutError:
            loop.kill(process)
            await process.wait()
