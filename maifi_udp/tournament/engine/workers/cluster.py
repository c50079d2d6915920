"""Runs builds and shards on a Dask cluster. `on_a_worker.py` is the workers' side of it.

Batches stream back as Dask events. If a worker dies, Dask runs its task again elsewhere, and the
results file's key drops the games that it already has.
"""

import asyncio
import logging
import os
import pickle
import uuid
import warnings
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from importlib import metadata
from io import BytesIO
from pathlib import Path
from typing import Any, cast

import distributed

from maifi_udp import __version__
from maifi_udp.tournament.engine.workers import on_a_worker
from maifi_udp.tournament.engine.workers.shard import Shard
from maifi_udp.tournament.entries import members
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.errors import CannotRunError, MachineError, TournamentError
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.play.commands import cannot_run
from maifi_udp.tournament.storage.botlog import BotLog

# Dask sets these for its workers. A bot gets the runner's values instead, as it would locally.
_SET_BY_DASK = (
    "PYTHONHASHSEED",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MALLOC_TRIM_THRESHOLD_",
)
_CONNECT_SECONDS = 5
_SHARDS_PER_THREAD = 2  # One playing, and one ready to follow it.
_TRIES_PER_BUILD = 3


class ClusterWorkers:
    poll_seconds = 0.0  # Workers are sized to keep every core busy.

    def __init__(self, client: Any, address: str, settings: StageSettings) -> None:
        self.capacity = 0
        #: How many shards the workers can play at once.
        self.threads = 0
        #: Tasks with a higher one go before those of other runs.
        self.priority = 0
        self.unfit: dict[str, str] = {}
        self._client = client
        self._address = address
        self._bots: Sequence[Source] = ()
        self._settings = settings
        self._may_forfeit: set[str] = set()
        self.topic = f"maifi-udp-{uuid.uuid4().hex}"
        self._listeners: dict[str, Callable[[bytes], None]] = {}
        self._failure: Exception | None = None
        self._checked: set[str] = set()
        client.subscribe_topic(self.topic, self._on_event)

    async def expect(self, bots: Sequence[Source], *, keep_going: bool) -> None:
        """Check that the workers can run these bots, and check each worker that joins later."""
        self._bots = bots
        self._may_forfeit = {bot.name for bot in bots if keep_going or bot.forfeits_if_unfit}
        self._checked = set()
        await self.refresh()

    async def build(self, bot: Program, log: BotLog) -> Fault | None:
        """A failure counts only if a second worker agrees, since the first may be at fault."""
        built = await self._build_once(bot)
        if built.fault:
            await self.refresh()
            if others := sorted(self._checked - {built.worker}):
                built = await self._build_once(bot, workers=others, allow_other_workers=True)
        if built.output:
            log.replace_with(built.output)
        return built.fault

    async def _build_once(self, bot: Program, **placing: Any) -> on_a_worker.Built:
        for _ in range(_TRIES_PER_BUILD):
            if built := await self._submit(bot, on_a_worker.build, bot, self._settings, **placing):
                return cast(on_a_worker.Built, built)
        raise MachineError(f"the workers keep dying as they build {bot.name!r}; see their logs")

    async def run(self, shard: Shard, on_batch: Callable[[bytes], None]) -> None:
        """If its workers keep dying it ends early, and the runner tries the missing games again."""
        env = {name: os.environ.get(name) for name in _SET_BY_DASK}
        await self._submit(shard.bot, on_a_worker.play, shard, env, self.topic, on_batch=on_batch)

    async def _submit(
        self,
        bot: Program,
        work: Callable[..., object],
        *arguments: object,
        on_batch: Callable[[bytes], None] = lambda batch: None,
        files: bytes | None = None,
        **placing: object,
    ) -> object:
        """The task's result, or None if the workers that took it have died."""
        key = f"maifi_{work.__name__}-{uuid.uuid4().hex}"
        self._listeners[key] = on_batch
        # In a partial, Dask does not search the arguments for futures and tasks of its own.
        task = partial(
            on_a_worker.carry_out, work, on_a_worker.Task(__version__, key, files), *arguments
        )
        with warnings.catch_warnings(action="ignore"):  # Dask frowns on a task with large files.
            future = self._client.submit(task, key=key, priority=self.priority, **placing)
        try:
            result = await future
        except TournamentError:
            raise
        except distributed.KilledWorker:
            return None
        except Exception as error:
            await self.refresh()  # A newcomer without this package fails before our code runs.
            raise MachineError(f"a task failed on the cluster: {error!r}") from None
        finally:
            del self._listeners[key]
            future.release()
        if not isinstance(result, on_a_worker.NeedsTheFiles):
            return result
        files = _packed(Path(bot.folder or ""))
        return await self._submit(bot, work, *arguments, on_batch=on_batch, files=files, **placing)

    async def refresh(self) -> None:
        """Check the workers that have joined, and count their threads."""
        if self._failure is not None:
            raise self._failure
        try:
            async with asyncio.timeout(6 * _CONNECT_SECONDS):
                if self._client.status != "running":
                    raise OSError
                threads = await self._client.nthreads()
        except OSError:
            raise MachineError(
                f"lost the Dask scheduler at {self._address}; start it, and run this again"
            ) from None
        if newcomers := sorted(threads.keys() - self._checked):
            await self._check(newcomers)
        self._checked = set(threads)
        self.threads = sum(threads.values())
        self.capacity = _SHARDS_PER_THREAD * self.threads

    async def _check(self, workers: list[str]) -> None:
        # A function of the standard library goes first: it loads where this package does not.
        for worker, found in (await self._ask(workers, metadata.version, "maifi-udp")).items():
            if found != __version__:
                raise on_a_worker.wrong_release(worker, f"maifi-udp {found}", __version__)
        bots = [bot for bot in self._bots if bot.name not in self.unfit]
        answers = await self._ask(workers, on_a_worker.check, bots, self._settings, __version__)
        lacking = {
            name: f"on worker {worker}, {why}"
            for worker, reasons in answers.items()
            for name, why in reasons.items()
        }
        # What only some workers lack, or a latecomer, is the fault of a machine and not of the bot.
        if self._may_forfeit and answers:
            for name in self._may_forfeit.intersection(*answers.values()):
                self.unfit[name] = lacking.pop(name)
            self._may_forfeit.clear()
        if lacking:
            raise CannotRunError(*cannot_run(lacking), bots=lacking)

    async def _ask(self, workers: list[str], *call: object) -> dict[str, Any]:
        """Each worker's answer. One that has just left gives none."""
        answers = await self._client.run(*call, workers=workers, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, TournamentError):
                raise answer
            if isinstance(answer, ImportError):
                raise on_a_worker.wrong_release(worker, "no maifi-udp", __version__)
        return {
            worker: answer
            for worker, answer in answers.items()
            if not isinstance(answer, Exception)
        }

    def _on_event(self, event: tuple[float, tuple[str, bytes]]) -> None:
        key, batch = event[1]
        try:
            if key in self._listeners:
                self._listeners[key](bytes(batch))
        except Exception as error:  # Dask would log it and go on, and the records would be lost.
            self._failure = error


@asynccontextmanager
async def connect(address: str, settings: StageSettings) -> AsyncIterator[ClusterWorkers]:
    with _dask_logging_nothing():
        async with _connection(address) as client:
            workers = ClusterWorkers(client, address, settings)
            await client.run_on_scheduler(_keep_no_events, workers.topic)
            await workers.refresh()
            yield workers


def _packed(folder: Path) -> bytes:
    """The folder's members, each with its content in memory."""
    try:
        listed = members.in_a_folder(folder, ())
        contents = {m.path: (folder / m.path).read_bytes() for m in listed if m.content}
    except OSError as error:
        raise MachineError(f"cannot read {error.filename}: {error.strerror}; mend that") from None
    return pickle.dumps(
        [m._replace(content=partial(BytesIO, contents[m.path])) if m.content else m for m in listed]
    )


@contextmanager
def _dask_logging_nothing() -> Iterator[None]:
    """Silence Dask, which would log a traceback for each failure that we report in a line."""
    names = (
        name for name in logging.root.manager.loggerDict if name.partition(".")[0] == "distributed"
    )
    before = {log: log.disabled for log in map(logging.getLogger, list(names))}
    try:
        for log in before:
            log.disabled = True
        yield
    finally:
        for log, was_disabled in before.items():
            log.disabled = was_disabled


@asynccontextmanager
async def _connection(address: str) -> AsyncIterator[Any]:
    try:
        client = await distributed.Client(  # type: ignore[no-untyped-call]
            address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError, TypeError):
        raise MachineError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`, "
            "and give its address as tcp://HOST:PORT"
        ) from None
    try:
        yield client
    finally:
        await client.close()


def _keep_no_events(topic: str, dask_scheduler: Any) -> None:
    """The scheduler would keep the last thousand batches of each run for good, with their boards.

    Dask has no public way to say so, and one that has changed inside still plays.
    """
    with suppress(AttributeError):
        dask_scheduler._broker._topics[topic].events = deque(maxlen=0)
