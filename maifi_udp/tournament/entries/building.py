"""Builds a submission in its private folder, and keeps the result in the store, by its version."""

import asyncio
import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import perf_counter

from msgspec.structs import replace

from maifi_udp.system import tree
from maifi_udp.system.process import BotProcess, describe_exit
from maifi_udp.system.scheduler import work_of
from maifi_udp.system.shell import has_a_folder
from maifi_udp.system.usage import Usage
from maifi_udp.text.wording import in_megabytes, in_seconds, printable
from maifi_udp.tournament.entries.build_clock import BuildClock
from maifi_udp.tournament.entries.mending import mend
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.terms import Terms, in_bytes
from maifi_udp.tournament.play import blame
from maifi_udp.tournament.play.commands import why_it_cannot_run
from maifi_udp.tournament.play.last_words import quoting
from maifi_udp.tournament.play.starting import start_build
from maifi_udp.tournament.storage.botlog import BotLog, builds_folder

_TICK_SECONDS = 0.1


def with_its_copy(bot: LocalBot, entry: Entry, results: Path) -> LocalBot:
    return replace(bot, copy=str(copy_of(entry, results))) if bot.is_submission else bot


def copy_of(entry: Entry, results: Path) -> Path:
    """Where a submission's built copy belongs."""
    return builds_folder(results.resolve()) / f"{entry.file_stem}.{entry.version[:12]}"


def forget_copies(entry: Entry, results: Path) -> None:
    for folder in builds_folder(results.resolve()).glob(f"{entry.file_stem}.*"):
        tree.remove(folder)


async def build(
    bot: LocalBot, terms: Terms, seconds: float, log: BotLog, *, runs_here: bool = True
) -> Fault | None:
    """Get `bot.cwd` ready to play, or say why the bot is at fault. Else raises `MachineError`."""
    bot = replace(bot, copy=bot.cwd)
    log.clear()
    try:
        mend(Path(bot.cwd or ""), will_be_built=bool(bot.build))
    except OSError as error:
        raise MachineError(f"cannot write {bot.cwd}: {error.strerror}; mend that") from None
    if bot.build and (problem := await _build(bot, terms, seconds, log)):
        return Fault(FaultKind.BUILD, problem, output=log.tail())
    return why_it_cannot_start(bot, terms, runs_here=runs_here)


def why_it_cannot_start(bot: LocalBot, terms: Terms, *, runs_here: bool) -> Fault | None:
    """For one that has been built. A cluster's workers look for its program themselves."""
    is_checked_here = runs_here or bot.build or has_a_folder(bot.command[0])
    if is_checked_here and (why := why_it_cannot_run(bot, in_a_sandbox=terms.sandbox)):
        why = why.replace(f"{bot.copy}{os.sep}", "")
        note = f"after its build, {why}" if bot.build else f"it cannot run: {why}"
        return Fault(FaultKind.CANNOT_RUN, note)
    return None


def store(bot: LocalBot) -> None:
    """Make its private folder its `copy`."""
    try:
        os.rename(bot.cwd or "", bot.copy or "")
    except OSError as error:
        raise MachineError(f"cannot write {bot.copy}: {error.strerror}; mend that") from None


async def _build(bot: LocalBot, terms: Terms, seconds: float, log: BotLog) -> str | None:
    folder = Path(bot.copy or "")
    size_before = _size_of(folder)
    try:
        process = await start_build(bot, terms, size_before, partial(log.write, "build"))
    except OSError as error:
        blame.check_for_a_shortage(error, f"start the build of {bot.name!r}")
        program = printable((bot.build or [""])[0][:99])
        return f"its build could not start {program}: {error.strerror}; is that installed?"

    def wrote_too_much(place: Path) -> str | None:
        if terms.limits and _size_of(place) - size_before > terms.limits.disk:
            return f"it wrote more than {in_megabytes(terms.limits.disk)}"
        return None

    with ExitStack() as stack:
        place = folder
        try:
            if process.disks:
                stack.callback(os.close, disk := os.dup(process.disks[0].descriptor))
                place = Path(f"/proc/self/fd/{disk}")
            problem = await _supervise(process, terms, seconds, partial(wrote_too_much, folder))
        finally:
            status = (await process.close()).status
        problem = problem or wrote_too_much(place)
        if problem is None and status:
            problem = describe_exit(status) + quoting(log.contents() or b"", bot, of_a_build=True)
            # A compiler deletes what it could not finish, so the disk may look less than full.
            said = problem.encode() + (log.contents() or b"") + log.last_output
            wanted = in_bytes(terms.disk) - (_size_of(folder) - size_before)
            if not terms.sandbox:
                blame.check_for_room(
                    [folder.parent, Path(tempfile.gettempdir())],
                    wanted if blame.NO_ROOM.search(said) else 0,
                    f"the build of {bot.name!r} failed",
                )
        elif problem is None and place != folder:
            problem = _take_out(place, folder)
    log.remark("build", problem or "it succeeded")
    return problem and f"its build failed: {problem}"


async def _supervise(
    process: BotProcess, terms: Terms, seconds: float, check_its_folder: Callable[[], str | None]
) -> str | None:
    """Until it ends, or passes a limit."""
    usage, clock, started = Usage(terms.limits), BuildClock(), perf_counter()
    usage.roots, usage.disks = process.roots, process.disks
    while True:
        await asyncio.wait([process.exited], timeout=_TICK_SECONDS)
        usage.check()
        problem = usage.breach or (None if process.disks else check_its_folder())
        if problem or process.exited.done():
            return problem
        cpu, is_busy = work_of(process.roots())
        if clock.tick(perf_counter() - started, cpu, is_busy=is_busy) > seconds:
            return f"it took more than {in_seconds(seconds)} (build_time)"


def _take_out(built: Path, folder: Path) -> str | None:
    """From the sandbox's own disk."""
    try:
        tree.remove(folder)
        folder.mkdir()
        tree.copy(built, folder, skips=lambda path: False)
    except OSError as error:
        blame.check_for_a_shortage(error, f"write {folder}")
        return f"what it made cannot be copied: {error.strerror}"
    return None


def _size_of(folder: Path) -> int:
    return sum(tree.BYTES_FOR_ANY_FILE + status.st_size for _, status in tree.walk(folder))
