"""Walks, copies and removes folders that a stranger may have made."""

import os
import shutil
import stat
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

#: What a file or a folder takes of a disk, besides its content.
BYTES_FOR_ANY_FILE = 4096


def walk(
    root: Path,
    *,
    skips: Callable[[Path], bool] = lambda path: False,
    follows_links: bool = False,
    on_error: Callable[[OSError], None] = lambda error: None,
) -> Iterator[tuple[Path, os.stat_result]]:
    """Yield `root` and all below it, nearest first, and each folder only once."""
    waiting, seen = deque([root]), set()
    while waiting:
        path = waiting.popleft()
        try:
            status = path.stat(follow_symlinks=follows_links or path is root)
            is_folder = stat.S_ISDIR(status.st_mode)
            if (is_folder and identity(status) in seen) or (path is not root and skips(path)):
                continue
            yield path, status
            if is_folder:
                seen.add(identity(status))
                waiting += (path / name for name in sorted(os.listdir(path)))
        except OSError as error:
            on_error(error)


def size_of(folder: Path) -> int:
    return sum(BYTES_FOR_ANY_FILE + status.st_size for _, status in walk(folder))


def identity(status: os.stat_result) -> tuple[int, int]:
    """It is the same for a file under each of its names."""
    return status.st_dev, status.st_ino


def changed_at(status: os.stat_result) -> int:
    """In nanoseconds. Only on Windows can a program set it, and `st_ctime` is the file's birth."""
    return max(status.st_ctime_ns, status.st_mtime_ns * (sys.platform == "win32"))


def alias(place: Path, target: str | os.PathLike[str]) -> None:
    """A second name for a file. On Windows a link needs a privilege, so it is a copy."""
    if sys.platform == "win32":
        shutil.copy(place.parent / target, place)
    else:
        place.symlink_to(target)


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open`, by which a new file is its owner's alone."""
    return os.open(path, flags, 0o600)


def make_private(path: Path) -> None:
    """Take away the rights of all but its owner, if it exists and its file system has any."""
    with suppress(OSError):
        if not path.is_symlink():
            path.chmod(stat.S_IMODE(path.stat().st_mode) & 0o700)


def fail(error: OSError) -> None:
    raise error


def copy(source: Path, target: Path, skips: Callable[[Path], bool]) -> None:
    """Into an empty folder. Links stay links, so none brings in a file from outside."""
    for original, status in walk(source, skips=skips, on_error=fail):
        place = target / original.relative_to(source)
        if stat.S_ISLNK(status.st_mode):
            place.symlink_to(os.readlink(original))
        elif stat.S_ISDIR(status.st_mode):
            place.mkdir(exist_ok=True)
        elif stat.S_ISREG(status.st_mode):
            shutil.copy2(original, place)
            place.chmod(stat.S_IMODE(status.st_mode) & 0o777 | stat.S_IWUSR)


def remove(folder: Path) -> None:
    """A build may leave folders that are locked, or nested deeper than Python can follow."""
    if sys.platform == "win32":
        for path, _ in walk(folder):
            with suppress(OSError):
                path.chmod(stat.S_IWRITE)
        shutil.rmtree(folder, ignore_errors=True)
    elif folder.exists():
        script = 'chmod -R u+rwX -- "$0"; rm -rf -- "$0"'
        subprocess.run(
            ["/bin/sh", "-c", script, folder], env={"PATH": os.defpath}, capture_output=True
        )
