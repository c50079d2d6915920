"""Copies a submission into the store, under its version, and builds it there.

It is then run from that copy. So the folder stays as it was handed in, and a later change to the
folder cannot reach the games.
"""

import asyncio
import tempfile
from collections.abc import Collection
from functools import partial
from pathlib import Path
from time import monotonic

from msgspec.structs import replace

from maifi_udp.system import tree
from maifi_udp.system.process import describe_exit
from maifi_udp.system.usage import Usage
from maifi_udp.text.wording import in_megabytes, in_seconds
from maifi_udp.tournament.errors import BotChangedError, MachineError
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
    folder, started, problem = Path(bot.copy or ""), monotonic(), None
    size_before, usage = _size(folder), Usage(terms.limits)
    try:
        process = await start_build(bot, terms, partial(log.write, "build"))
    except OSError as error:
        blame.check_for_a_shortage(error, f"start the build of {bot.name!r}")
        return f"its build could not start: {error.strerror}"
    usage.roots = process.roots
    try:
        while problem is None and not process.exited.done():
            await asyncio.wait([process.exited], timeout=_TICK_SECONDS)
            usage.check()
            if usage.breach is not None:
                problem = usage.breach
            elif terms.limits and _size(folder) - size_before > terms.limits.disk:
                problem = f"it wrote more than {in_megabytes(terms.limits.disk)}"
            elif monotonic() - started > seconds and not process.exited.done():
                problem = f"it took more than {in_seconds(seconds)} (build_time)"
    finally:
        status = (await process.close()).status
    if problem is None and status:
        problem = describe_exit(status)
        # A compiler deletes what it could not finish, so the disk may look less than full by now.
        says_so = blame.NO_ROOM.search(problem.encode() + (log.contents() or b"") + log.last_output)
        wanted = in_bytes(terms.disk) - (_size(folder) - size_before) if says_so else 0
        scratch = [] if terms.sandbox else [Path(tempfile.gettempdir())]
        blame.check_for_room([folder.parent, *scratch], wanted, f"the build of {bot.name!r} failed")
    log.remark("build", problem or "it succeeded")
    return problem and f"its build failed: {problem}"


def _size(folder: Path) -> int:
    return sum(_BYTES_FOR_ANY_FILE + status.st_size for _, status in tree.walk(folder))
