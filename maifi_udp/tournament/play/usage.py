"""What a bot's processes use and wait for, as Linux tells it (proc(5)). Elsewhere it reads 0."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from maifi_udp.tournament.play.clock import Reading

_SECONDS_BETWEEN_WEIGHINGS = 0.04


class _Thread(NamedTuple):
    ran: float = 0.0
    waited: float = 0.0
    #: All its waits until then have been reported.
    known_until: float = 0.0


class Usage:
    """Follows one process and its descendants. Use it from the seat's thread."""

    def __init__(self, now: float) -> None:
        #: None until there is a process to follow.
        self.pid: int | None = None
        self.cpu_seconds = 0.0
        self.peak_bytes = 0
        self._threads: dict[str, _Thread] = {}
        self._seat_waited = _schedstat("/proc/thread-self")[1]
        self._read_at = now
        self._weighed_at = float("-inf")

    def read(self, now: float) -> Reading:
        before, self._threads = self._threads, {}
        since, self._read_at = self._read_at, now
        ran, waits, may_be_waiting = 0.0, [0.0], 0.0
        for folder in (folder for _, threads in self._tree() for folder in threads):
            old = before.get(folder, _Thread(known_until=since))
            thread = _Thread(*_schedstat(folder), known_until=now)
            if thread.ran >= old.ran:  # Else it has just ended, or has taken another's number.
                ran += thread.ran - old.ran
                waits.append(thread.waited - old.waited)
            if _is_runnable(folder):
                known_until = since if thread.ran > old.ran else old.known_until
                thread = thread._replace(known_until=known_until)
                may_be_waiting = max(may_be_waiting, now - known_until)
            self._threads[folder] = thread
        if now - self._weighed_at >= _SECONDS_BETWEEN_WEIGHINGS:
            self._weighed_at = now
            self.weigh()
        self.cpu_seconds += ran
        seat_before, self._seat_waited = self._seat_waited, _schedstat("/proc/thread-self")[1]
        return Reading(ran, sum(waits), max(waits), may_be_waiting, self._seat_waited - seat_before)

    def weigh(self) -> None:
        """Raise `peak_bytes` to what the processes hold now, or to the most that one has held."""
        together = 0
        for pid, _ in self._tree():
            status = _contents(f"/proc/{pid}/status")
            together += _bytes_in(status, b"VmRSS:")
            self.peak_bytes = max(self.peak_bytes, together, _bytes_in(status, b"VmHWM:"))

    def _tree(self) -> Iterator[tuple[int, list[str]]]:
        """Each process, with the folders of its threads."""
        waiting = [] if self.pid is None else [self.pid]
        while waiting:
            pid = waiting.pop()
            with suppress(OSError):
                threads = [f"/proc/{pid}/task/{tid}" for tid in os.listdir(f"/proc/{pid}/task")]
                for folder in threads:
                    waiting += map(int, _contents(f"{folder}/children").split())
                yield pid, threads


def _schedstat(folder: str) -> tuple[float, float]:
    """Seconds on a core, and seconds of waiting for one."""
    ran, waited, *_ = _contents(f"{folder}/schedstat").split() or (0, 0)
    return int(ran) / 1e9, int(waited) / 1e9


def _is_runnable(folder: str) -> bool:
    return _contents(f"{folder}/stat").rpartition(b") ")[2].startswith(b"R")


def _bytes_in(status: bytes, field: bytes) -> int:
    return 1024 * int(status.partition(b"\n" + field)[2].partition(b"kB")[0] or 0)


def _contents(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 1 << 16)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
