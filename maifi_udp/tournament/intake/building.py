"""Copies a submission into the store, under its version, and builds it there.

It is then run from that copy. So the folder stays as it was handed in, and a later change to the
folder cannot reach the games.
"""

import asyncio
import os
import tempfile
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import monotonic

from msgspec.structs import replace

from maifi_udp.system import tree
from maifi_udp.system.process import BotProcess, describe_exit
from maifi_udp.system.scheduler import work_of
from maifi_udp.system.usage import Usage
from maifi_udp.text.wording import in_megabytes, in_seconds
from maifi_udp.tournament.errors import BotChangedError, MachineError
from maifi_udp.tournament.intake.build_clock import BuildClock
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.terms import Terms, in_bytes
from maifi_udp.tournament.play import blame
from maifi_udp.tournament.play.starting import start_build
from maifi_udp.tournament.storage.botlog import BotLog, builds_folder
from maifi_udp.tournament.versions.stamps import has_stamp

_TICK_SECONDS = 0.1
_BYTES_FOR_ANY_FILE = 4096


def with_its_copy(bot: LocalBot, entry: Entry, results: Path) -> LocalBot:
    """Says where a submission's copy belongs."""
    copy = builds_folder(results.resolve()) / f"{entry.file_stem}.{entry.version[:12]}"
    return replace(bot, copy=str(copy)) if bot.is_submission else bot


def forget_copies(entry: Entry, results: Path) -> None:
    for folder in builds_folder(results.resolve()).glob(f"{entry.file_stem}.*"):
        tree.remove(folder)


async def make_copy(
    bot: LocalBot,
    entry: Entry,
    terms: Terms,
    seconds: float,
    log: BotLog,
    left_out: Collection[Path],
) -> str | None:
    """Make `bot.copy`, or say why the bot is at fault. Raises `MachineError` if it is not."""
    draft = Path(f"{bot.copy}.draft")
    log.clear()
    try:
        problem = _copy(bot, entry, draft, {path.resolve() for path in left_out})
        if problem is None and bot.build:
            problem = await _build(replace(bot, copy=str(draft)), terms, seconds, log)
        if problem is None:
            draft.rename(bot.copy or "")
        return problem
    finally:
        tree.remove(draft)


def _copy(bot: LocalBot, entry: Entry, draft: Path, left_out: set[Path]) -> str | None:
    try:
        tree.remove(draft)
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        draft.mkdir()
    except OSError as error:
        raise MachineError(
            f"cannot write {draft}: {error.strerror}; make room, {blame.AGAIN}"
        ) from None
    try:
        tree.copy(Path(bot.cwd or "").resolve(), draft, skips=left_out.__contains__)
    except OSError as error:
        blame.check_for_a_shortage(error, f"write {draft}")
        return f"its folder cannot be copied: {error.strerror}"
    for name, known in entry.files.own.items() if entry.files else ():
        if not has_stamp(draft / name, known) and not has_stamp(Path(bot.cwd or "", name), known):
            problem = (
                f"the folder of {bot.name!r} changed as the run began; let it rest, {blame.AGAIN}"
            )
            raise BotChangedError(problem, bots=[bot.name])
    return None


async def _build(bot: LocalBot, terms: Terms, seconds: float, log: BotLog) -> str | None:
    folder = Path(bot.copy or "")
    size_before = _size(folder)
    try:
        process = await start_build(bot, terms, size_before, partial(log.write, "build"))
    except OSError as error:
        blame.check_for_a_shortage(error, f"start the build of {bot.name!r}")
        return f"its build could not start: {error.strerror}"

    def wrote_too_much(place: Path) -> str | None:
        if terms.limits and _size(place) - size_before > terms.limits.disk:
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
            problem = describe_exit(status)
            # A compiler deletes what it could not finish, so the disk may look less than full.
            said = problem.encode() + (log.contents() or b"") + log.last_output
            wanted = in_bytes(terms.disk) - (_size(folder) - size_before)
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
    usage, clock, started = Usage(terms.limits), BuildClock(), monotonic()
    usage.roots, usage.disks = process.roots, process.disks
    while True:
        await asyncio.wait([process.exited], timeout=_TICK_SECONDS)
        usage.check()
        problem = usage.breach or (None if process.disks else check_its_folder())
        if problem or process.exited.done():
            return problem
        cpu, is_busy = work_of(process.roots())
        if clock.tick(monotonic() - started, cpu, is_busy=is_busy) > seconds:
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


def _size(folder: Path) -> int:
    return sum(_BYTES_FOR_ANY_FILE + status.st_size for _, status in tree.walk(folder))
