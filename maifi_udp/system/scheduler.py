"""How long a bot's processes ran, and waited for a core. Only Linux tells; elsewhere it reads 0.

A reading must take only microseconds, so the files stay open. The processes are looked for again
only when the machine has made a new process or thread, which its newest process id shows.
"""

import os
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from maifi_udp.system.procfs import process_tree, status_fields

_MOST_THREADS = 256  # Each takes a descriptor. The waits of any others are not seen.
_FAULTS_OF_ENDED_CHILDREN = slice(8, 9)  # `cminflt`. Unlike their CPU time, it is never rounded.
_CPU_TIMES = slice(11, 15)
_LAST_CORE = 36


class Reading(NamedTuple):
    """What the scheduler did since the last reading, in seconds."""

    #: CPU time, over all the bot's threads.
    ran: float = 0.0
    #: Waits for a core that have ended: of all the bot's threads, and of the one that waited most.
    waited: float = 0.0
    longest_wait: float = 0.0
    seat_waited: float = 0.0
    #: One of the bot's processes ended, so `ran` lacks some of its work.
    is_partial: bool = False


class _OpenFile:
    def __init__(self, path: str) -> None:
        self._descriptor = -1
        with suppress(OSError):
            self._descriptor = os.open(path, os.O_RDONLY) if sys.platform == "linux" else -1

    def words(self) -> list[bytes]:
        try:
            return os.pread(self._descriptor, 128, 0).split() if self._descriptor >= 0 else []
        except OSError:
            return []

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor = -1


class _Waits(_OpenFile):
    """A thread's `schedstat`."""

    _total = 0

    def growth(self) -> float:
        before = self._total
        if words := self.words():
            self._total = int(words[1])
        return (self._total - before) / 1e9


class Meter:
    """Follows some processes and their descendants. Use it from the seat's thread."""

    def __init__(self) -> None:
        self.roots: Callable[[], list[int]] = list
        self._load, self._seat = _OpenFile("/proc/loadavg"), _Waits("/proc/thread-self/schedstat")
        self._seat.growth()
        self._newest_pid: list[bytes] | None = None
        self._threads: dict[str, _Waits] = {}
        # Both are by process id.
        self._cpu: dict[int, float] = {}
        self._ended_children: dict[int, list[bytes]] = {}

    def close(self) -> None:
        for file in (self._load, self._seat, *self._threads.values()):
            file.close()

    def read(self) -> Reading:
        ran = waited = longest = 0.0
        is_partial = False
        if (newest := self._load.words()[4:]) != self._newest_pid:
            self._newest_pid, is_partial = newest, self._look_again()
        for pid, before in self._cpu.items():
            try:
                self._cpu[pid] = now = time.clock_gettime(
                    ~pid << 3 | 2
                )  # As `clock_getcpuclockid`.
                ran += now - before
            except OSError:
                self._newest_pid, is_partial = None, True
        for thread in self._threads.values():
            waited += (wait := thread.growth())
            longest = wait if wait > longest else longest
        return Reading(ran, waited, longest, self._seat.growth(), is_partial)

    @property
    def threads(self) -> list[int]:
        """Their ids, as of the last reading."""
        return [int(folder.rpartition("/")[2]) for folder in self._threads]

    def wakings(self) -> int:
        """How often its threads have been put on a core, since each began."""
        return sum(int(words[2]) for thread in self._threads.values() if (words := thread.words()))

    def wants_a_core(self) -> bool:
        """Whether any thread is running or waiting. A wait is reported only once it has ended."""
        return any(status_fields(folder)[:1] == [b"R"] for folder in self._threads)

    def _look_again(self) -> bool:
        """Say whether any process has ended, even one that was never seen."""
        tree, known = dict(process_tree(self.roots())), self._ended_children
        ended = {pid: status_fields(f"/proc/{pid}")[_FAULTS_OF_ENDED_CHILDREN] for pid in tree}
        self._ended_children = ended
        self._cpu = {pid: self._cpu.get(pid, 0.0) for pid in tree}
        folders = [folder for threads in tree.values() for folder in threads][:_MOST_THREADS]
        old = self._threads
        self._threads = {
            folder: old.pop(folder) if folder in old else _Waits(f"{folder}/schedstat")
            for folder in folders
        }
        for thread in old.values():
            thread.close()
        return any(ended.get(pid) != known.get(pid, [b"0"]) for pid in ended.keys() | known.keys())


def work_of(roots: list[int]) -> tuple[float, bool]:
    """A rough reading for a tree of brief processes, of which a `Meter` would miss many.

    It is their CPU time with that of their ended children, and whether any wants a core or a disk.
    """
    ticks, is_busy = 0, False
    for pid, threads in process_tree(roots):
        ticks += sum(map(int, status_fields(f"/proc/{pid}")[_CPU_TIMES]))
        is_busy |= any(status_fields(folder)[:1] in ([b"R"], [b"D"]) for folder in threads)
    return ticks and ticks / os.sysconf("SC_CLK_TCK"), is_busy


@contextmanager
def on_cores(cores: Collection[int]) -> Iterator[None]:
    """Keep this thread there, and whatever it starts. With none it stays free."""
    if not cores:
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, before.intersection(cores) or before)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


class Tie:
    """Keeps this thread and another on the core that this one is on, if the other is free."""

    def __init__(self, thread: int) -> None:
        self._before = os.sched_getaffinity(0)
        self._core = {int(status_fields("/proc/thread-self")[_LAST_CORE])}
        self._holds = False
        with suppress(OSError):  # It has ended.
            if os.sched_getaffinity(thread) == self._before:
                os.sched_setaffinity(thread, self._core)
                self._holds = True
                os.sched_setaffinity(0, self._core)

    def undo(self, threads: Collection[int]) -> None:
        """Give it the threads of now, since any new one has inherited the tie."""
        for thread in (0, *threads) if self._holds else ():
            with suppress(OSError):
                if os.sched_getaffinity(thread) == self._core:
                    os.sched_setaffinity(thread, self._before)
