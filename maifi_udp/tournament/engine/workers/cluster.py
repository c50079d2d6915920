"""Runs shards on a Dask cluster. A task only starts the shard process that a local run would.

Batches stream back as Dask events. If a worker dies, Dask runs its task again elsewhere, and the
results file's key drops the games that it already has.
"""

import asyncio
import logging
import os
import uuid
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from importlib import metadata
from typing import Any

import distributed
from msgspec.structs import replace

from maifi_udp import __version__
from maifi_udp.system import loop
from maifi_udp.tournament.engine.workers.local import LocalWorkers
from maifi_udp.tournament.engine.workers.shard import Shard
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.errors import CannotRunError, MachineError, TournamentError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.play.commands import cannot_run, why_it_cannot_start
from maifi_udp.tournament.play.starting import check_the_machine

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
_WANTED_CHECK_SECONDS = 0.2


class ClusterWorkers:
    poll_seconds = 0.0  # Workers are sized to keep every core busy.

    def __init__(
        self,
        client: Any,
        address: str,
        bots: Sequence[Source],
        settings: StageSettings,
        keep_going: bool,
    ) -> None:
        self.capacity = 0
        self.unfit: dict[str, str] = {}
        self._client = client
        self._address = address
        self._bots = bots
        self._settings = settings
        self._may_forfeit = {bot.name for bot in bots if keep_going or bot.forfeits_if_unfit}
        self.topic = f"maifi-udp-{uuid.uuid4().hex}"
        self._listeners: dict[str, Callable[[bytes], None]] = {}
        self._failure: Exception | None = None
        self._checked: set[str] = set()
        client.subscribe_topic(self.topic, self._on_event)

    async def run(self, shard: Shard, on_batch: Callable[[bytes], None]) -> None:
        key = f"maifi_shard-{uuid.uuid4().hex}"
        env = {name: os.environ.get(name) for name in _SET_BY_DASK}
        self._listeners[key] = on_batch
        future = self._client.submit(
            _run_on_worker, shard, env, __version__, self.topic, key, key=key
        )
        try:
            await future
        except TournamentError:
            raise
        except distributed.KilledWorker:
            pass  # The runner tries the missing games again, a few times.
        except Exception as error:
            await self.refresh()  # A newcomer without this package fails before our code runs.
            raise MachineError(f"a shard failed on the cluster: {error!r}") from None
        finally:
            del self._listeners[key]
            future.release()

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
        self.capacity = _SHARDS_PER_THREAD * sum(threads.values())

    async def _check(self, workers: list[str]) -> None:
        # A function of the standard library goes first: it loads where this package does not.
        for worker, found in (await self._ask(workers, metadata.version, "maifi-udp")).items():
            if found != __version__:
                raise _wrong_version(worker, f"maifi-udp {found}", __version__)
        bots = [bot for bot in self._bots if bot.name not in self.unfit]
        answers = await self._ask(workers, _check_worker, bots, self._settings, __version__)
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
                raise _wrong_version(worker, "no maifi-udp", __version__)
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
async def connect(
    address: str, bots: Sequence[Source], settings: StageSettings, *, keep_going: bool
) -> AsyncIterator[ClusterWorkers]:
    with _dask_logging_nothing():
        async with _connection(address) as client:
            workers = ClusterWorkers(client, address, bots, settings, keep_going)
            await client.run_on_scheduler(_keep_no_events, workers.topic)
            await workers.refresh()
            yield workers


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


def _wrong_version(worker: str, found: str, wanted: str) -> MachineError:
    return MachineError(f"worker {worker} has {found}; install maifi-udp {wanted} there")


def _check_worker(
    bots: Sequence[Source], settings: StageSettings, version: str, dask_worker: Any
) -> dict[str, str]:
    """Why each bot that cannot run here cannot."""
    if version != __version__:
        raise _wrong_version(dask_worker.address, f"maifi-udp {__version__}", version)
    try:
        check_the_machine(settings)
    except TournamentError as error:
        raise MachineError(Message("on worker {}, {}", dask_worker.address, *error.lines)) from None
    reasons = {bot.name: bot.why_it_cannot_run(settings.sandbox) for bot in bots}
    return {name: reason for name, reason in reasons.items() if reason}


def _run_on_worker(
    shard: Shard, runner_env: dict[str, str | None], version: str, topic: str, key: str
) -> None:
    worker: Any = distributed.get_worker()
    settings = shard.deck.stages[0].settings
    _check_worker([], settings, version, worker)
    if reason := why_it_cannot_start(shard.bot, in_a_sandbox=settings.sandbox):
        raise MachineError(*cannot_run({shard.bot.name: f"on worker {worker.address}, {reason}"}))
    env = {name: value for name, value in (os.environ | runner_env).items() if value is not None}

    def is_wanted() -> bool:
        # Dask cannot stop a running task. It marks it, when its client cancels it or is gone.
        task = worker.state.tasks.get(key)
        is_closing = worker.status.name in ("closing", "closed", "failed")
        return task is not None and task.state != "cancelled" and not is_closing

    async def play() -> None:
        async with LocalWorkers(1, env) as here:
            await here.run(
                replace(shard, is_on_a_cluster=True),
                lambda batch: worker.log_event(topic, (key, batch)),
            )

    run_while_wanted(play, is_wanted)


def run_while_wanted(
    work: Callable[[], Coroutine[Any, Any, None]], is_wanted: Callable[[], bool]
) -> None:
    async def supervise() -> None:
        working = asyncio.create_task(work())
        while is_wanted() and not working.done():
            await asyncio.wait([working], timeout=_WANTED_CHECK_SECONDS)
        # The loop's shutdown would cancel asyncio's own tasks too, and then wait for ever on a
        # process that was just starting.
        working.cancel()
        with suppress(asyncio.CancelledError):
            await working

    loop.run(supervise())
