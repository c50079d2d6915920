"""What any system can tell of the machine. psutil is loaded only when it is needed."""

import os
import shutil
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_LOCAL = ("apfs", "hfs", "ntfs", "refs")


def own_cores() -> list[int]:
    """A process cannot be tied to a core here."""
    return []


def usable_cores() -> int:
    return os.cpu_count() or 1


def is_on_a_local_disk(path: Path) -> bool:
    """False if in doubt."""
    import psutil

    try:
        disks, place = psutil.disk_partitions(all=True), path.resolve()
    except OSError:
        return False
    above = (each for each in disks if place.is_relative_to(each.mountpoint))
    nearest = max(above, key=lambda each: len(each.mountpoint), default=None)
    return bool(nearest and nearest.fstype.lower() in _LOCAL and "remote" not in nearest.opts)


def footprint(pids: Iterable[int]) -> tuple[int, int]:
    """The threads and the resident bytes of these processes and their descendants."""
    import psutil

    processes, threads, size = set(), 0, 0
    for pid in pids:
        with suppress(psutil.Error, OSError):
            processes.add(process := psutil.Process(pid))
            if sys.platform != "win32":  # There a job object has listed them all.
                processes.update(process.children(recursive=True))
    for process in processes:
        with suppress(psutil.Error, OSError):
            size += process.memory_info().rss
            threads += process.num_threads()
    return threads, size


def own_addresses() -> list[str]:
    """The IP addresses of this machine, less those that need an interface to be named."""
    import psutil

    found = (each for group in psutil.net_if_addrs().values() for each in group)
    families = (socket.AF_INET, socket.AF_INET6)
    return [
        each.address
        for each in found
        if each.family in families and not each.address.startswith("fe80")
    ]


def has_room(folder: Path, size: int) -> bool:
    return shutil.disk_usage(folder).free >= size
