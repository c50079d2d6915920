"""Builds a submission, once, in a copy of its folder. The folder itself stays as handed in."""

import asyncio
import os
import shutil
import stat
import subprocess
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from time import monotonic

from msgspec.structs import replace

from maifi_udp.system.process import BotProcess, describe_exit
from maifi_udp.system.usage import Usage
from maifi_udp.text.wording import in_megabytes
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.model.terms import Terms
from maifi_udp.tournament.play.starting import start_build
from maifi_udp.tournament.storage.botlog import BotLog, builds_folder
from maifi_udp.tournament.storage.results import StoredBot

_TICK_SECONDS = 0.1
_BYTES_FOR_ANY_FILE = 4096


def with_its_build(bot: LocalBot, stored: StoredBot, results: Path) -> LocalBot:
    """Says where it is to be built. The name changes with the bot, so no old build is run."""
    if not bot.build:
        return bot
    version = ascii([stored.command, bot.build, stored.files and stored.files.own]).encode()
    name = f"{stored.file_stem}.{sha256(version).hexdigest()[:12]}"
    return replace(bot, built_in=str(builds_folder(results.resolve()) / name))


def forget_builds(stored: StoredBot, results: Path) -> None:
    for folder in builds_folder(results.resolve()).glob(f"{stored.file_stem}.*"):
        _remove(folder)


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
        _remove(draft)
        _copy(Path(bot.cwd).resolve(), draft, {path.resolve() for path in left_out})
    except OSError as error:
        if error.filename is None or Path(error.filename).is_relative_to(draft.parent):
            raise TournamentError(f"cannot write {draft}: {error.strerror}; make room") from None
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
        _remove(draft)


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


def _copy(source: Path, target: Path, left_out: Collection[Path]) -> None:
    """Links stay links, so none brings in a file from outside."""
    waiting = [(source, target)]
    while waiting:
        original, copy = waiting.pop()
        if original in left_out:
            continue
        if original.is_symlink():
            copy.symlink_to(os.readlink(original))
        elif original.is_dir():
            copy.mkdir()
            waiting += ((entry, copy / entry.name) for entry in original.iterdir())
        elif original.is_file():
            shutil.copy2(original, copy)
            copy.chmod(stat.S_IMODE(copy.stat().st_mode) & 0o777 | stat.S_IWUSR)


def _size(folder: Path) -> int:
    waiting, size = [str(folder)], 0
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as listing:
            for entry in listing:
                size += _BYTES_FOR_ANY_FILE + entry.stat(follow_symlinks=False).st_size
                waiting += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    return size


def _remove(folder: Path) -> None:
    """A build may leave folders that are locked, or nested deeper than Python can follow."""
    if folder.exists():
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], capture_output=True, check=False)
