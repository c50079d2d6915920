"""The event loop, and what it cannot do alike on every system: signals, and pipes to our helpers.

Our datagram transport needs a selector loop. On Windows that watches only sockets, up to 512.
"""

import asyncio
import errno
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from asyncio.subprocess import Process
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from maifi_udp.system.shell import APART

T = TypeVar("T")

_MOST_CONNECTIONS = 512  # Well under the usual limit of 1,024 open files.
_SOCKETS_IN_A_WINDOWS_SELECT = 512
_SECONDS_BETWEEN_PEEKS = 0.1


def run(work: Coroutine[Any, Any, T]) -> T:
    with new_runner() as runner:
        return runner.run(work)


def new_runner() -> asyncio.Runner:
    return asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)


def most_connections() -> int:
    """For one loop. A quarter of what the process can have is left for all else."""
    if sys.platform == "win32":
        return _SOCKETS_IN_A_WINDOWS_SELECT * 3 // 4
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]  # It is 256 on macOS.
    return min(_MOST_CONNECTIONS, files * 3 // 4) if files > 0 else _MOST_CONNECTIONS


@contextmanager
def on_stop_signal(callback: Callable[[], object], *, or_hangup: bool = False) -> Iterator[None]:
    """For Ctrl-C, and for the system's way of asking a program to end."""
    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(callback))
        # A signal does not end the loop's wait there, but a byte on a socket does.
        ours, theirs = socket.socketpair()
        with ours, theirs:
            theirs.setblocking(False)
            loop.add_reader(ours, ours.recv, 64)
            before = signal.set_wakeup_fd(theirs.fileno())
            try:
                yield
            finally:
                signal.set_wakeup_fd(before)
                loop.remove_reader(ours)
    else:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if or_hangup and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
            numbers.append(signal.SIGHUP)
        for number in numbers:
            loop.add_signal_handler(number, callback)
        yield


def when_input_ends(callback: Callable[[], object]) -> None:
    """Standard input must be a pipe on which nothing more is to come for now."""
    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        try:
            _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))
        except OSError:
            callback()
        else:
            loop.call_later(_SECONDS_BETWEEN_PEEKS, when_input_ends, callback)
    else:

        def on_readable() -> None:
            loop.remove_reader(sys.stdin)
            callback()

        loop.add_reader(sys.stdin, on_readable)


def on_each_line_typed(callback: Callable[[], object]) -> None:
    """For the rest of the process. A standard input that is closed or empty types nothing."""
    loop = asyncio.get_running_loop()
    if sys.platform != "win32":  # Else a job in a shell's background would be stopped for reading.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)

    def keep_reading() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            while (text := _typed()) is not None:
                if b"\n" in text:
                    loop.call_soon_threadsafe(callback)

    threading.Thread(target=keep_reading, daemon=True).start()


def _typed() -> bytes | None:
    """None at the end of the input."""
    try:
        return os.read(0, 1024) or None
    except OSError as error:
        time.sleep(_SECONDS_BETWEEN_PEEKS)  # A job may yet come back to the foreground.
        return b"" if error.errno == errno.EIO else None


async def start_helper(module: str, env: Mapping[str, str] | None = None) -> Process:
    """One of our own modules in a process of its own, with a pipe each way. It raises `OSError`."""
    command = [sys.executable, "-P", "-m", module]
    options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": env}
    if sys.platform == "win32":
        return cast(Process, _ThreadedProcess(subprocess.Popen(command, **options, **APART)))
    return await asyncio.create_subprocess_exec(command[0], *command[1:], **options, **APART)


class _ThreadedProcess:
    """As much of asyncio's `Process` as we use, for a loop that cannot watch a pipe."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process, self._loop = process, asyncio.get_running_loop()
        self.pid, self.stdin, self.stdout = process.pid, self, asyncio.StreamReader()
        self._has_ended, self._writer = asyncio.Event(), ThreadPoolExecutor(1)
        threading.Thread(target=self._keep_reading, daemon=True).start()

    @property
    def returncode(self) -> int | None:
        return self._process.returncode

    def write(self, data: bytes) -> None:
        assert self._process.stdin is not None
        self._writer.submit(self._process.stdin.write, data)
        self._writer.submit(self._process.stdin.flush)

    def close(self) -> None:
        assert self._process.stdin is not None
        self._writer.submit(self._process.stdin.close)

    async def communicate(self) -> None:
        self.close()
        await self._has_ended.wait()

    def _keep_reading(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe, suppress(RuntimeError):  # The loop has closed.
            while data := os.read(pipe.fileno(), 1 << 16):
                self._loop.call_soon_threadsafe(self.stdout.feed_data, data)
            self._loop.call_soon_threadsafe(self.stdout.feed_eof)
            self._process.wait()
            self._loop.call_soon_threadsafe(self._has_ended.set)


def kill(process: Process) -> None:
    """`process.kill` may reap it behind asyncio's back."""
    if process.returncode is None:
        with suppress(OSError):
            os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
