"""The memory, threads and disks of a bot's processes, held against its limits."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from maifi_udp.system import portable
from maifi_udp.system.procfs import contents, process_tree
from maifi_udp.text.wording import in_megabytes

_CHECKS_FOR_A_LOOK_AT_FILES = 5


class ResourceLimits(NamedTuple):
    """Sizes are in bytes."""

    memory: int | None
    disk: int
    processes: int


class Disk(NamedTuple):
    """A file system in memory, by a descriptor of its top folder."""

    descriptor: int
    most_bytes: int


def can_be_measured() -> bool:
    """Whether this system tells enough for a limit to be enforced."""
    if sys.platform != "linux":
        return portable.footprint([os.getpid()])[1] > 0
    threads = dict(process_tree([os.getpid()])).get(os.getpid())
    return bool(threads and _bytes_in(contents(f"/proc/{os.getpid()}/status"), b"VmRSS:"))


class Usage:
    """Follows some processes and their descendants."""

    def __init__(self, limits: ResourceLimits | None = None) -> None:
        self.roots: Callable[[], list[int]] = list
        self.disks: Sequence[Disk] = ()
        #: The first limit that they were seen to pass, as the cause of a crash.
        self.breach: str | None = None
        #: The most that they were seen to hold together, or that one of them has held.
        self.peak_bytes = 0
        self._limits = limits
        self._checks = 0

    def check(self) -> None:
        if self.breach is not None:
            return
        limits = self._limits
        if sys.platform == "linux":
            threads, size = self._footprint()
        else:
            threads, size = portable.footprint(self.roots())
        self.peak_bytes = max(self.peak_bytes, size)
        if limits and threads > limits.processes:
            self.breach = f"it passed its limit of {limits.processes} processes and threads"
        elif limits and limits.memory and self.peak_bytes > limits.memory:
            self.breach = f"it passed its memory limit of {in_megabytes(limits.memory)}"
        if limits and any(map(_is_over, self.disks)):
            self.breach = f"it wrote more than {in_megabytes(limits.disk)}"

    def _footprint(self) -> tuple[int, int]:
        pids, threads = [], -1  # A sandbox has one of its own.
        for pid, folders in process_tree(self.roots()):
            pids.append(pid)
            threads += len(folders)
            if self._limits and threads > self._limits.processes:
                return threads, 0
        return threads, self._weigh(pids)

    def _weigh(self, pids: list[int]) -> int:
        most = self._limits and self._limits.memory
        statuses = [contents(f"/proc/{pid}/status") for pid in pids]
        together = sum(_bytes_in(status, b"VmRSS:") for status in statuses)
        if most and together > most and len(pids) > 1:
            # Forks share pages, which that sum counts again and again. This is exact, but slow.
            # A process that ends meanwhile shifts its share to the others, hence the second look.
            together = min(sum(map(_share_of_memory, pids)) for _ in range(2))
        self._checks += 1
        if most and self._checks % _CHECKS_FOR_A_LOOK_AT_FILES == 0:
            counted = sum(_bytes_in(status, b"RssShmem:") for status in statuses)
            together += max(0, _in_memory_files(pids) - counted)
        highest = (_bytes_in(status, b"VmHWM:") for status in statuses)
        return max([together, *highest])


def _is_over(disk: Disk) -> bool:
    if sys.platform == "win32":  # Only a sandbox has such disks.
        return False
    room = os.statvfs(disk.descriptor)
    return (room.f_blocks - room.f_bfree) * room.f_frsize > disk.most_bytes


def _in_memory_files(pids: list[int]) -> int:
    """What is written to one is resident in no process (memfd_create(2))."""
    sizes = {}
    for pid in pids:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as links:
            for link in links:
                with suppress(OSError):
                    if os.readlink(link).startswith("/memfd:"):
                        status = link.stat()
                        sizes[status.st_ino] = 512 * getattr(status, "st_blocks", 0)
    return sum(sizes.values())


def _share_of_memory(pid: int) -> int:
    """A process can hide its share, and is then charged for all that it holds."""
    share = _bytes_in(contents(f"/proc/{pid}/smaps_rollup"), b"Pss:")
    return share or _bytes_in(contents(f"/proc/{pid}/status"), b"VmRSS:")


def _bytes_in(status: bytes, field: bytes) -> int:
    return 1024 * int(status.partition(b"\n" + field)[2].partition(b"kB")[0] or 0)
