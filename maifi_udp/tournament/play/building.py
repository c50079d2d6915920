"""Builds a submission, once, in a copy of its folder. The folder itself stays as handed in."""

import asyncio
from collections.abc import Callable, Collection
from functools import partial
from hashlib import sha256
from pathlib import Path
from time import monotonic

from msgspec.structs import replace

from maifi_udp.system import tree
from maifi_udp.system.process import BotProcess, describe_exit
from maifi_udp.system.usage import Usage
from maifi_udp.text.wording import in_megabytes
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.terms import Terms
from maifi_udp.tournament.play.starting import start_build
from maifi_udp.tournament.storage.botlog import BotLog, builds_folder

_TICK_SECONDS = 0.1
_BYTES_FOR_ANY_FILE = 4096


def with_its_build(bot: LocalBot, entry: Entry, results: Path) -> LocalBot:
    """Says where it is to be built. The name changes with the bot, so no old build is run."""
    if not bot.build:
        return bot
    version = ascii([entry.command, bot.build, entry.files and entry.files.own]).encode()
    name = f"{entry.file_stem}.{sha256(version).hexdigest()[:12]}"
    return replace(bot, built_in=str(builds_folder(results.resolve()) / name))


def forget_builds(entry: Entry, results: Path) -> None:
    for folder in builds_folder(results.resolve()).glob(f"{entry.file_stem}.*"):
        tree.remove(folder)


async def build(
    bot: LocalBot, terms: Terms, seconds: float, log: BotLog, left_out: Collection[Path]
) -> str | None:
    """Make `bot.built_in`, or say why it cannot be made. `left_out` is never copied."""
    assert bot.cwd is not None
    assert bot.built_in is not None
    draft = Path(f"{bot.built_in}.draft")
    log.clear()
    try:
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        tree.remove(draft)
        tree.copy(Path(bot.cwd).resolve(), draft, {p.resolve() for p in left_out}.__contains__)
    except OSError as error:
        if error.filename is None or Path(error.filename).is_relative_to(draft.parent):
            raise MachineError(f"cannot write {draft}: {error.strerror}; make room") from None
        return f"its folder cannot be copied: {error.strerror}"
    try:
        size_before = _size(draft)
        drafted = replace(bot, built_in=str(draft))
        try:
            process = await start_build(drafted, terms, partial(log.write, "build"))
        except OSError as error:
            return f"its build could not start: {error.strerror}"
        try:
            problem = await _supervise(process, terms, seconds, lambda: _size(draft) - size_before)
        finally:
            await process.close()
        log.remark("build", problem or "it succeeded")
        if problem is None:
            draft.rename(bot.built_in)
        return problem and f"its build failed: {problem}"
    finally:
        tree.remove(draft)


async def _supervise(
    process: BotProcess, terms: Terms, seconds: float, written: Callable[[], int]
) -> str | None:
    started, limits = monotonic(), terms.limits
    usage = Usage(started, limits)
    usage.roots = process.roots
    while True:
        await asyncio.wait([process.exited], timeout=_TICK_SECONDS)
        usage.read(monotonic())
        if usage.breach is not None:
            return usage.breach
        if limits and written() > limits.disk:
            return f"it wrote more than {in_megabytes(limits.disk)}"
        if process.exited.done():
            status = process.exited.result().status
            return describe_exit(status) if status else None
        if monotonic() - started > seconds:
            return f"it took more than {seconds:g} s (build_time)"


def _size(folder: Path) -> int:
    return sum(_BYTES_FOR_ANY_FILE + status.st_size for _, status in tree.walk(folder))
