"""What Linux tells of the machine: the cores that a process may use, and the disks."""

import errno
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_PROC = Path("/proc/self")
_LOCAL_FILE_SYSTEMS = frozenset(
    {"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
)


class _Mount(NamedTuple):
    root: str
    point: Path
    kind: str


def own_cores() -> list[int]:
    """Those that a process of this one can be tied to."""
    return sorted(os.sched_getaffinity(0))


def usable_cores(proc: Path = _PROC) -> int:
    """Those that it may run on, or fewer under a container's or a service's CPU quota."""
    return max(1, int(min([len(os.sched_getaffinity(0)), *_cpu_quotas(proc)])))


def is_on_a_local_disk(path: Path, proc: Path = _PROC) -> bool:
    """False if in doubt."""
    path = path.resolve()
    above = [mount for mount in _mounts(proc) if path.is_relative_to(mount.point)]
    # A later mount hides an earlier one at the same place.
    nearest = max(reversed(above), key=lambda mount: len(mount.point.parts), default=None)
    return nearest is not None and nearest.kind in _LOCAL_FILE_SYSTEMS


def has_room(folder: Path, size: int) -> bool:
    """It tries to take the room, since a quota can refuse what the disk has free."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            os.posix_fallocate(file.fileno(), 0, size)
    except OSError as error:
        return error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return True


def _cpu_quotas(proc: Path) -> Iterator[float]:
    """In cores, for the process's control group and each one above it (cgroups(7))."""
    mounts = [mount for mount in _mounts(proc) if mount.kind in ("cgroup", "cgroup2")]
    for line in _lines(proc / "cgroup"):
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        for mount in mounts:
            with suppress(ValueError):  # The group lies outside what is mounted here.
                inner = PurePosixPath(group).relative_to(mount.root)
                for folder in (inner, *inner.parents):
                    words = " ".join(
                        _lines(*(mount.point / folder / name for name in files))
                    ).split()
                    if len(words) == 2 and words[0].isdigit():  # No quota is "max" or -1.
                        yield int(words[0]) / int(words[1])


def _mounts(proc: Path) -> Iterator[_Mount]:
    for line in _lines(proc / "mountinfo"):
        where, _, what = line.partition(" - ")
        root, point = (
            re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), escaped)
            for escaped in where.split(" ")[3:5]
        )
        yield _Mount(root, Path(point), what.partition(" ")[0])


def _lines(*paths: Path) -> Iterator[str]:
    for path in paths:
        with suppress(OSError):
            yield from map(os.fsdecode, path.read_bytes().splitlines())
