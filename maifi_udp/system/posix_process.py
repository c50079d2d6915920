"""A bot's process on Linux and macOS, in a process group that a guardian kills."""

import asyncio
import os
import resource
import select
import signal
import subprocess
import sys
import termios
import tty
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, Any

from maifi_udp.system.exits import Exit
from maifi_udp.system.procfs import children_of
from maifi_udp.system.usage import Disk

assert sys.platform != "win32"

# The guardian leads the bot's process group, and kills it when its input closes: that is, when the
# shard is done or dead, even by SIGKILL. PDEATHSIG would spare grandchildren. It is also told the
# bot's pid, in case the bot starts a group of its own, as `timeout` does.
_GUARDIAN = """
trap '' HUP INT QUIT TERM
read bot
read _
[ -n "$bot" ] && kill -s KILL -- "-$bot"
kill -s KILL 0
"""
_READ_BYTES = 1 << 16
_MOST_LAST_READS = 64
_RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024
_SIGNAL_BASE = 128  # Bubblewrap reports a death by signal as a shell does.
_PR_SET_CHILD_SUBREAPER = 36

_adopts = False


def adopt_orphans(wanted: bool) -> None:
    """Keep track of a bot's processes that outlive their parents, as a daemon does (prctl(2)).

    It is for a process that runs one bot at a time, and has no other children.
    """
    global _adopts
    if wanted != _adopts and sys.platform == "linux":
        import ctypes

        _adopts = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, wanted, 0, 0, 0) == 0 and wanted


class BotProcess:
    """Runs a command until `close`. Raises `OSError` if it cannot start."""

    def __init__(
        self,
        command: Sequence[str],
        cwd: str | None,
        env: Mapping[str, str],
        on_output: Callable[[bytes], None],
        pass_fds: Sequence[int] = (),
        stdin: IO[bytes] | None = None,
    ) -> None:
        #: Those of its sandbox, which are open until `close`.
        self.disks: list[Disk] = []
        self._sandbox_pid: int | None = None
        self._is_wrapped = False
        self._loop = asyncio.get_running_loop()
        self._on_output = on_output
        self._output_closed: asyncio.Future[None] = self._loop.create_future()
        with ExitStack() as stack:
            self._guardian = stack.enter_context(
                subprocess.Popen(
                    ["/bin/sh", "-c", _GUARDIAN],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    process_group=0,
                )
            )
            self.output, bot_output = _output_channel()
            stack.callback(os.close, self.output)
            try:
                self._bot = subprocess.Popen(
                    command,
                    cwd=cwd,
                    env=env,
                    stdin=stdin or subprocess.DEVNULL,
                    stdout=bot_output,
                    stderr=bot_output,
                    process_group=self._guardian.pid,
                    pass_fds=pass_fds,
                )
            finally:
                os.close(bot_output)
            self._clean_up = stack.pop_all()
        self.pid = self._bot.pid
        with suppress(BrokenPipeError):  # The bot has already killed its own group.
            assert self._guardian.stdin is not None
            self._guardian.stdin.write(b"%d\n" % self.pid)
        self.exited = self._loop.run_in_executor(None, self._wait)
        self._loop.add_reader(self.output, self._read_output)
        (watch := select.poll()).register(self.output, select.POLLIN)
        #: Whether there may be some to read. It is asked before each request, so it is quick.
        self.has_output: Callable[[], object] = partial(watch.poll, 0)

    def note_sandbox(self, disks: list[Disk]) -> None:
        """The process is bubblewrap, and its one child holds all of the bot's."""
        self._sandbox_pid = next(iter(children_of(self.pid)), None)
        self._is_wrapped, self.disks = True, disks
        for disk in disks:
            self._clean_up.callback(os.close, disk.descriptor)

    def limit_file_size(self, size: int) -> None:
        if sys.platform == "linux":
            with suppress(OSError, ValueError):  # It is gone, or has a lower limit already.
                resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (size, size))

    def roots(self) -> list[int]:
        """The bot's processes are these and their descendants."""
        return [self._sandbox_pid or self.pid, *self._orphans()]

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    async def terminate(self, seconds: float) -> bool:
        """Send SIGTERM, and say whether all its processes ended within this time."""
        self._signal(signal.SIGTERM)
        # A wrapping shell ends at once. The output closes only when the real bot has ended too.
        ends: list[asyncio.Future[Any]] = [self.exited, self._output_closed]
        _, pending = await asyncio.wait(ends, timeout=seconds)
        return not pending

    async def close(self) -> Exit:
        """Kill whatever is left, and take the last of its output."""
        with self._clean_up:
            self._signal(signal.SIGKILL)
            try:
                return await self.exited
            finally:
                while orphans := self._orphans():
                    for pid in orphans:
                        with suppress(ProcessLookupError, ChildProcessError):
                            os.kill(pid, signal.SIGKILL)
                            os.waitpid(pid, 0)
                self.read_last_output()
                self._loop.remove_reader(self.output)

    def read_last_output(self) -> None:
        for _ in range(_MOST_LAST_READS):
            if not (self.has_output() and self._read_output()):
                break

    def _signal(self, number: int) -> None:
        groups = [self.pid, self._guardian.pid]
        if self._sandbox_pid and number != signal.SIGKILL:
            groups = [self._sandbox_pid]  # Bubblewrap would take the bot down with no grace.
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)

    def _orphans(self) -> list[int]:
        """Those that still run. The others are reaped."""
        own = (self.pid, self._guardian.pid)
        adopted = [pid for pid in children_of(os.getpid()) if pid not in own] if _adopts else []
        return [pid for pid in adopted if not os.waitpid(pid, os.WNOHANG)[0]]

    def _wait(self) -> Exit:
        _, status, used = os.wait4(self.pid, 0)
        self._bot.returncode = os.waitstatus_to_exitcode(status)
        # A child's peak starts from its parent's, so only a higher one is the bot's own.
        is_own = used.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak = used.ru_maxrss * _RUSAGE_UNIT if is_own else 0
        status = self._bot.returncode
        if self._is_wrapped and 0 < status - _SIGNAL_BASE < signal.NSIG:
            status = _SIGNAL_BASE - status
        return Exit(status, used.ru_utime + used.ru_stime, peak)

    def _read_output(self) -> bool:
        try:
            text = os.read(self.output, _READ_BYTES)
        except BlockingIOError:
            return False
        except OSError:  # How a terminal says that its other end is closed.
            text = b""
        if text:
            self._on_output(text)
        elif not self._output_closed.done():
            self._loop.remove_reader(self.output)
            self._output_closed.set_result(None)
        return bool(text)


def _output_channel() -> tuple[int, int]:
    """Our end and the bot's. A terminal if possible: C holds back what it prints to a pipe.

    A line without its newline still needs `fflush`.
    """
    try:
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        termios.tcsetwinsize(theirs, (24, 80))
    except OSError:
        ours, theirs = os.pipe()
    os.set_blocking(ours, False)
    return ours, theirs
