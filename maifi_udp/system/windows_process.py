"""A bot's process on Windows, in a job object. A thread reads its output, as no loop can."""

import asyncio
import errno
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import IO

import psutil

from maifi_udp.system import shell
from maifi_udp.system.exits import Exit
from maifi_udp.system.usage import Disk

assert sys.platform == "win32"

from maifi_udp.system.windows_job import Job  # noqa: E402 (it loads on no other system)

_CREATE_SUSPENDED = 0x4
_READ_BYTES = 1 << 16
_MOST_READS_KEPT = 256
_SECONDS_FOR_LAST_OUTPUT = 0.2


def adopt_orphans(wanted: bool) -> None:
    """No process can leave its job."""


class BotProcess:
    """Runs a command until `close`. Raises `OSError` if it cannot start."""

    #: There is no descriptor to watch, and no sandbox.
    output = -1
    disks: Sequence[Disk] = ()

    def __init__(
        self,
        command: Sequence[str],
        cwd: str | None,
        env: Mapping[str, str],
        on_output: Callable[[bytes], None],
        pass_fds: Sequence[int] = (),
        stdin: IO[bytes] | None = None,
    ) -> None:
        self._loop, self._on_output = asyncio.get_running_loop(), on_output
        self._unread: deque[bytes] = deque(maxlen=_MOST_READS_KEPT)
        with ExitStack() as on_failure:
            self._job = Job()
            on_failure.callback(self._job.close)
            # It waits until it is in the job, or a child of its own could get away first.
            self._bot = subprocess.Popen(
                _command_line(command, cwd, env),
                cwd=cwd,
                env={"PYTHONIOENCODING": "utf-8", **env},
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,
            )
            on_failure.callback(self._bot.kill)
            self._job.add(self._bot.pid)
            psutil.Process(self._bot.pid).resume()
            on_failure.pop_all()
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)
        self._reader.start()
        self.exited = self._loop.run_in_executor(None, self._wait)

    def note_sandbox(self, disks: list[Disk]) -> None:
        raise OSError(errno.ENOSYS, "Windows has no sandbox")

    def limit_file_size(self, size: int) -> None:
        """Windows has no such limit."""

    def roots(self) -> list[int]:
        """All the bot's processes."""
        return self._job.pids() or [self._bot.pid]

    def kill(self) -> None:
        self._job.kill()

    async def terminate(self, seconds: float) -> bool:
        """Windows has no way to ask that every program understands, so it is killed at once."""
        self.kill()
        return not (await asyncio.wait([self.exited], timeout=seconds))[1]

    async def close(self) -> Exit:
        """Kill whatever is left, and take the last of its output."""
        self.kill()
        try:
            return (await self.exited)._replace(cpu_seconds=self._job.cpu_seconds())
        finally:
            self._job.close()
            self._reader.join(_SECONDS_FOR_LAST_OUTPUT)
            self.read_last_output()

    def has_output(self) -> bool:
        return bool(self._unread)

    def read_last_output(self) -> None:
        while self._unread:
            self._on_output(self._unread.popleft())

    def _wait(self) -> Exit:
        status = self._bot.wait()
        self._reader.join(_SECONDS_FOR_LAST_OUTPUT)  # A child of its own may hold the pipe open.
        return Exit(status, 0.0, 0)

    def _keep_reading(self) -> None:
        assert self._bot.stdout is not None
        with self._bot.stdout as pipe, suppress(OSError, RuntimeError):  # The loop has closed.
            while text := pipe.read(_READ_BYTES):
                self._unread.append(text)
                if len(self._unread) == 1:
                    self._loop.call_soon_threadsafe(self.read_last_output)


def _command_line(command: Sequence[str], cwd: str | None, env: Mapping[str, str]) -> str:
    """Windows would look for the program by our own folder and PATH, and not by the bot's."""
    if line := shell.line_in(command):
        return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c "{line}"'
    if (program := shell.find_program(command[0], cwd, env.get("PATH", ""))) is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    return subprocess.list2cmdline([os.path.abspath(program), *command[1:]])
