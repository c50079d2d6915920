"""What a bot's processes use and wait for, as Linux tells it (proc(5)). Elsewhere it reads 0."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from maifi_udp.text.wording import in_megabytes

_SECONDS_BETWEEN_WEIGHINGS = 0.04


class ResourceLimits(NamedTuple):
    """Sizes are in bytes."""

    memory: int | None
    disk: int
    processes: int


class Reading(NamedTuple):
    """What the scheduler did since the last reading, in seconds."""

    #: CPU time, over all the bot's threads.
    ran: float = 0.0
    #: Waits for a core that have ended: of all the bot's threads, and of the one that waited most.
    waited: float = 0.0
    longest_wait: float = 0.0
    #: How long a thread may have been waiting still. A wait is reported only once it ends.
    may_be_waiting: float = 0.0
    seat_waited: float = 0.0


class _Thread(NamedTuple):
    ran: float = 0.0
    waited: float = 0.0
    #: All its waits until then have been reported.
    known_until: float = 0.0


class Usage:
    """Follows some processes and their descendants. Use it from the seat's thread."""

    def __init__(self, now: float, limits: ResourceLimits | None = None) -> None:
        self.roots: Callable[[], list[int]] = list
        #: The first limit that they were seen to pass, as the cause of a crash.
        self.breach: str | None = None
        self._limits = limits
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
        for folder in self._thread_folders():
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
        if self._limits or now - self._weighed_at >= _SECONDS_BETWEEN_WEIGHINGS:
            self._weighed_at = now
            self.weigh()
        self.cpu_seconds += ran
        seat_before, self._seat_waited = self._seat_waited, _schedstat("/proc/thread-self")[1]
        return Reading(ran, sum(waits), max(waits), may_be_waiting, self._seat_waited - seat_before)

    def weigh(self) -> None:
        """Raise `peak_bytes` to what the processes hold now, or to the most that one has held."""
        if self.breach is not None:
            return
        most = self._limits and self._limits.memory
        statuses = {pid: _contents(f"/proc/{pid}/status") for pid, _ in self._tree()}
        held = {pid: _bytes_in(status, b"VmRSS:") for pid, status in statuses.items()}
        together = sum(held.values())
        if most and together > most and len(held) > 1:
            # Forks share pages, which that sum counts again and again. This is exact, but slow.
            # A process that ends meanwhile shifts its share to the others, hence the second look.
            together = min(sum(map(_share_of_memory, held)) for _ in range(2))
        highest = (_bytes_in(status, b"VmHWM:") for status in statuses.values())
        self.peak_bytes = max(self.peak_bytes, together, *highest)
        if most and self.peak_bytes > most:
            self.breach = f"it passed its memory limit of {in_megabytes(most)}"

    def _thread_folders(self) -> list[str]:
        folders = (folder for _, threads in self._tree() for folder in threads)
        if self._limits is None:
            return list(folders)
        most = self._limits.processes + 1  # A sandbox has one of its own.
        if len(found := list(islice(folders, most + 1))) > most and self.breach is None:
            self.breach = f"it passed its limit of {self._limits.processes} processes and threads"
        return found

    def _tree(self) -> Iterator[tuple[int, list[str]]]:
        """Each process, with the folders of its threads."""
        waiting = self.roots()
        while waiting:
            pid = waiting.pop()
            with suppress(OSError):
                threads = [f"/proc/{pid}/task/{tid}" for tid in os.listdir(f"/proc/{pid}/task")]
                for folder in threads:
                    waiting += map(int, _contents(f"{folder}/children").split())
                yield pid, threads


def _share_of_memory(pid: int) -> int:
    """A process can hide its share, and is then charged for all that it holds."""
    share = _bytes_in(_contents(f"/proc/{pid}/smaps_rollup"), b"Pss:")
    return share or _bytes_in(_contents(f"/proc/{pid}/status"), b"VmRSS:")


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
