"""What a Dask worker does for a run: it builds an entry, or plays a shard, as a local run would.

An entry's files come only when the worker asks for them. Its machine then keeps the build, by its
version, for all its workers and for later runs.
"""

import asyncio
import os
import pickle
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import distributed
from msgspec.structs import replace

from maifi_udp import __version__
from maifi_udp.system import tree
from maifi_udp.system.locks import lock_file
from maifi_udp.tournament.engine.workers.lanes import run_while_wanted
from maifi_udp.tournament.engine.workers.local import LocalWorkers
from maifi_udp.tournament.engine.workers.shard import Shard
from maifi_udp.tournament.entries.building import build_in_place, why_it_does_not_start
from maifi_udp.tournament.entries.shared_builds import SharedBuilds, cache_folder
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.entries.unpacking import overlay
from maifi_udp.tournament.errors import MachineError, TournamentError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.play.commands import cannot_run, why_it_cannot_start
from maifi_udp.tournament.play.starting import check_the_machine
from maifi_udp.tournament.storage.botlog import BotLog

_SECONDS_BETWEEN_LOOKS = 0.2
# Builds share so many hexadecimal digits' worth of lock files, which are never deleted.
_DIGITS_OF_A_LOCK = 3


class Task(NamedTuple):
    """What every task is told."""

    #: The runner's release of maifi-udp.
    release: str
    key: str
    #: The pickled members of the entry's folder, once the worker has asked for them.
    files: bytes | None


class Built(NamedTuple):
    worker: str
    fault: Fault | None
    output: bytes


class NeedsTheFiles(Exception):
    """This machine has no build of the entry, and the task came without its files."""


def wrong_release(worker: str, found: str, wanted: str) -> MachineError:
    return MachineError(f"worker {worker} has {found}; install maifi-udp {wanted} there")


def check(
    bots: Sequence[Source], settings: StageSettings, release: str, dask_worker: Any
) -> dict[str, str]:
    """Why each bot that cannot run here cannot."""
    if release != __version__:
        raise wrong_release(dask_worker.address, f"maifi-udp {__version__}", release)
    try:
        check_the_machine(settings)
    except TournamentError as error:
        raise MachineError(Message("on worker {}, {}", dask_worker.address, *error.lines)) from None
    reasons = {bot.name: bot.why_it_cannot_run(settings.sandbox) for bot in bots}
    return {name: reason for name, reason in reasons.items() if reason}


def carry_out(work: Callable[..., object], task: Task, *arguments: object) -> object:
    """A wish for the files is returned and not raised, since Dask would log it as a failure."""
    try:
        return work(task, *arguments)
    except NeedsTheFiles:
        return NeedsTheFiles()


def build(task: Task, bot: Program, settings: StageSettings) -> Built | None:
    """None if the worker was stopped, and so cannot tell whether the entry is at fault."""
    worker: Any = distributed.get_worker()
    check([], settings, task.release, worker)

    async def work(here: LocalWorkers) -> Built:
        async with _installed(task, bot, settings, worker) as (program, log):
            fault = program if isinstance(program, Fault) else None
            return Built(worker.address, fault, log.contents() or b"")

    return run_while_wanted(work, lambda: _is_wanted(task, worker))


def play(task: Task, shard: Shard, runner_env: dict[str, str | None], topic: str) -> None:
    worker: Any = distributed.get_worker()
    settings = shard.deck.stages[0].settings
    check([], settings, task.release, worker)
    env = {name: value for name, value in (os.environ | runner_env).items() if value is not None}

    def lacks(reason: str) -> MachineError:
        return MachineError(*cannot_run({shard.bot.name: f"on worker {worker.address}, {reason}"}))

    async def play_as(bot: Program, here: LocalWorkers) -> None:
        await here.run(
            replace(shard, bot=bot, is_on_a_cluster=True),
            lambda batch: worker.log_event(topic, (task.key, batch)),
        )

    async def work(here: LocalWorkers) -> None:
        if shard.bot.recipe is None:
            if reason := why_it_cannot_start(shard.bot, in_a_sandbox=settings.sandbox):
                raise lacks(reason)
            return await play_as(shard.bot, here)
        async with _installed(task, shard.bot, settings, worker) as (program, _):
            if isinstance(program, Fault):  # Another worker could build it.
                raise lacks(program.note)
            return await play_as(program, here)

    run_while_wanted(work, lambda: _is_wanted(task, worker), env)


def _is_wanted(task: Task, worker: Any) -> bool:
    """Dask cannot stop a running task. It marks it, when its client cancels it or is gone."""
    state = worker.state.tasks.get(task.key)
    is_closing = worker.status.name in ("closing", "closed", "failed")
    return state is not None and state.state != "cancelled" and not is_closing


@asynccontextmanager
async def _installed(
    task: Task, bot: Program, settings: StageSettings, worker: Any
) -> AsyncIterator[tuple[Program | Fault, BotLog]]:
    """The bot in a built copy of its own, with the log of any build."""
    assert bot.recipe is not None
    version, command, seconds = bot.recipe
    builds = SharedBuilds(
        cache_folder() / ("sandboxed" if settings.sandbox else "plain"), bot.shown
    )
    scratch = Path(tempfile.mkdtemp(dir=worker.local_directory))
    folder = scratch / "bot"
    log = BotLog(scratch / "build", Entry(id=0, name="bot"))
    # These hold the other entries.
    hidden = [*bot.hidden, str(cache_folder()), str(scratch.parent)]
    bot = replace(bot, folder=str(folder), hidden=hidden)
    fault = None
    try:
        if not builds.fetch(version, folder):
            if task.files is None:
                raise NeedsTheFiles
            async with _the_only_builder(version):
                if not builds.fetch(version, folder):
                    folder.mkdir()
                    overlay(pickle.loads(task.files), folder)
                    if not (fault := await build_in_place(bot, command, settings, seconds, log)):
                        builds.keep(version, folder)
                        builds.trim()
        yield fault or why_it_does_not_start(bot, command, settings) or bot, log
    except OSError as error:
        problem = f"worker {worker.address} cannot write {error.filename}: {error.strerror}"
        raise MachineError(f"{problem}; mend that") from None
    finally:
        tree.remove(scratch)


@asynccontextmanager
async def _the_only_builder(version: str) -> AsyncIterator[None]:
    """Wait while another worker of this machine builds the same version."""
    (locks := cache_folder() / "locks").mkdir(mode=0o700, parents=True, exist_ok=True)
    with (locks / version[:_DIGITS_OF_A_LOCK]).open("ab") as file:
        while True:
            with suppress(BlockingIOError):
                lock_file(file)
                break
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        yield
