"""Builds a submission in its private folder, and keeps the result in the store, by its version."""

import asyncio
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter

from msgspec.structs import replace

from maifi_udp.system import tree
from maifi_udp.system.process import BotProcess, describe_exit
from maifi_udp.system.scheduler import work_of
from maifi_udp.system.usage import Usage
from maifi_udp.text.wording import in_megabytes, in_seconds, printable
from maifi_udp.tournament.entries.build_clock import BuildClock
from maifi_udp.tournament.entries.projects.mending import mend
from maifi_udp.tournament.entries.projects.products import name_the_program, remove_leftovers
from maifi_udp.tournament.entries.shared_builds import SharedBuilds
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.settings import StageSettings, in_bytes
from maifi_udp.tournament.play import blame
from maifi_udp.tournament.play.commands import Hints, why_it_cannot_start
from maifi_udp.tournament.play.quoting import quoting
from maifi_udp.tournament.play.starting import start_build
from maifi_udp.tournament.storage.botlog import BotLog

_TICK_SECONDS = 0.1
HINTS = Hints(cd="use sh -c '...'", has_a_typed_name=False)
_HINTS_WITH_NO_BUILD = HINTS._replace(missing_file="add a build that makes it, or check the path")


class BuildCache:
    """The copies in a results file's store, each under its entry and its version."""

    def __init__(
        self, store: Path, settings: StageSettings, seconds: float, shared: SharedBuilds | None
    ) -> None:
        self.seconds = seconds
        self._store = store
        self._shared = shared
        self._settings = settings
        #: The private folders that this run has built, for a trial.
        self._built: set[Path] = set()

    def copy_of(self, entry: Entry) -> Path:
        return self._store / f"{entry.file_stem}.{entry.version[:12]}"

    def unbuilt_copy_of(self, entry: Entry) -> Path:
        """What a run on a cluster keeps instead, since the workers have the builds."""
        return Path(f"{self.copy_of(entry)}.unbuilt")

    def has(self, folder: Path, entry: Entry | None) -> bool:
        """Whether this folder's version has been built."""
        is_shared = bool(entry and self._shared and self._shared.has(entry.version))
        return is_shared or self._is_at_hand(folder, entry)

    def _is_at_hand(self, folder: Path, entry: Entry | None) -> bool:
        return folder in self._built or (entry is not None and self.copy_of(entry).is_dir())

    def forget(self, entry: Entry, *, but: str | None) -> None:
        """Remove the copies of all its versions, but for the one in this folder."""
        for copy in self._store.glob(f"{entry.file_stem}.*"):
            if str(copy) != but:
                tree.remove(copy)

    def keep_unbuilt(self, bot: Program, entry: Entry | None) -> Program:
        if entry is None or bot.folder == str(self.copy_of(entry)):
            return bot
        return _moved(bot, self.unbuilt_copy_of(entry))

    async def build(
        self,
        bot: Program,
        command: list[str] | None,
        version: str,
        log: BotLog,
        entry: Entry | None,
    ) -> Program | Fault:
        """Build the bot's private folder if need be, and move it to the store if it has an entry.

        It returns the bot in its built folder, or why it is at fault. Else raises `MachineError`.
        """
        folder = Path(bot.folder or "")
        shared = self._shared if command else None
        if not self._is_at_hand(folder, entry):
            fetched = Path(f"{folder}.built")
            if shared and shared.fetch(version, fetched):
                with _writing(folder):
                    tree.remove(folder)
                    fetched.rename(folder)
            else:
                log.clear()
                if fault := await build_in_place(bot, command, self._settings, self.seconds, log):
                    return fault
                if shared:
                    shared.keep(version, folder)
            self._built.add(folder)
        return bot if entry is None else _moved(bot, self.copy_of(entry))


async def build_in_place(
    bot: Program, command: list[str] | None, settings: StageSettings, seconds: float, log: BotLog
) -> Fault | None:
    """Mend the bot's folder, and run any build in it. It raises only `MachineError`."""
    folder = Path(bot.folder or "")
    with _writing(folder):
        if command:
            remove_leftovers(folder, bot.command)
        mend(folder)
    if command and (problem := await _build(bot, command, settings, seconds, log)):
        return Fault(FaultKind.BUILD, problem, output=log.tail())
    return None


def why_it_does_not_start(
    built: Program, build: list[str] | None, settings: StageSettings
) -> Fault | None:
    hints = HINTS if build else _HINTS_WITH_NO_BUILD
    if why := why_it_cannot_start(built, in_a_sandbox=settings.sandbox, hints=hints):
        why = why.replace(f"{built.folder}{os.sep}", "")
        note = f"after its build, {why}" if build else f"it cannot run: {why}"
        return Fault(FaultKind.CANNOT_RUN, note)
    return None


def _moved(bot: Program, copy: Path) -> Program:
    if not copy.is_dir():
        with _writing(copy):
            Path(bot.folder or "").rename(copy)
    return replace(bot, folder=str(copy))


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MachineError(f"cannot write {folder}: {error.strerror}; mend that") from None


async def _build(
    bot: Program, command: list[str], settings: StageSettings, seconds: float, log: BotLog
) -> str | None:
    folder = Path(bot.folder or "")
    size_before = tree.size_of(folder)
    try:
        process = await start_build(
            bot, command, settings, size_before, partial(log.write, "build")
        )
    except OSError as error:
        blame.check_for_a_shortage(error, f"start the build of {bot.name!r}")
        program = printable(command[0][:99])
        return f"its build could not start {program}: {error.strerror}; is that installed?"

    def wrote_too_much(place: Path) -> str | None:
        if settings.limits and tree.size_of(place) - size_before > settings.limits.disk:
            return f"it wrote more than {in_megabytes(settings.limits.disk)}"
        return None

    with ExitStack() as stack:
        place = folder
        try:
            if process.disks:
                stack.callback(os.close, disk := os.dup(process.disks[0].descriptor))
                place = Path(f"/proc/self/fd/{disk}")
            problem = await _supervise(process, settings, seconds, partial(wrote_too_much, folder))
        finally:
            status = (await process.close()).status
        problem = problem or wrote_too_much(place)
        if problem is None and status:
            problem = describe_exit(status) + quoting(log.contents() or b"", bot, of_a_build=True)
            # A compiler deletes what it could not finish, so the disk may look less than full.
            said = problem.encode() + (log.contents() or b"") + log.last_output
            wanted = in_bytes(settings.disk) - (tree.size_of(folder) - size_before)
            if not settings.sandbox:
                blame.check_for_room(
                    [folder.parent, Path(tempfile.gettempdir())],
                    wanted if blame.NO_ROOM.search(said) else 0,
                    f"the build of {bot.name!r} failed",
                )
        elif problem is None and place != folder:
            problem = _take_out(place, folder)
    if problem is None:
        with _writing(folder):
            problem = name_the_program(folder, bot.command)
    log.remark("build", problem or "it succeeded")
    return problem and f"its build failed: {problem}"


async def _supervise(
    process: BotProcess,
    settings: StageSettings,
    seconds: float,
    check_its_folder: Callable[[], str | None],
) -> str | None:
    """Until it ends, or passes a limit."""
    usage = Usage(settings.limits)
    clock = BuildClock()
    started = perf_counter()
    usage.roots = process.roots
    usage.disks = process.disks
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
