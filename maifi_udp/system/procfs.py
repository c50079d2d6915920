"""Reads Linux's `/proc` (proc(5)). What is not there, as on any other system, reads as empty."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

_MOST_BYTES = 1 << 16
_PARENT, _START_TIME = 1, 19

_older: set[str] = set()


def contents(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, _MOST_BYTES)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def status_fields(folder: str) -> list[bytes]:
    """Those of `stat` from the state on. The name before them may hold anything."""
    return contents(f"{folder}/stat").rpartition(b") ")[2].split()


def children_of(pid: int) -> list[int]:
    """Those that its first thread started or adopted, and perhaps others."""
    if _lists_children():
        return list(map(int, contents(f"/proc/{pid}/task/{pid}/children").split()))
    return _children_by_parent().get(pid, [])


def process_tree(roots: Iterable[int]) -> Iterator[tuple[int, list[str]]]:
    """These processes and their descendants, each with the folders of its threads."""
    if sys.platform != "linux":
        return
    waiting, by_parent = list(roots), None if _lists_children() else _children_by_parent()
    while waiting:
        pid = waiting.pop()
        with suppress(OSError):
            threads = [f"/proc/{pid}/task/{tid}" for tid in os.listdir(f"/proc/{pid}/task")]
            if by_parent is None:
                for folder in threads:
                    waiting += map(int, contents(f"{folder}/children").split())
            else:
                waiting += by_parent.pop(pid, [])
            yield pid, threads


@cache
def _lists_children() -> bool:
    """A kernel may be built without these files (CONFIG_PROC_CHILDREN)."""
    try:
        os.close(os.open(f"/proc/{os.getpid()}/task/{os.getpid()}/children", os.O_RDONLY))
    except OSError:
        return False
    return True


def _children_by_parent() -> dict[int, list[int]]:
    """The slow way, which asks each process. One that is older than ours is asked only once."""
    children: dict[int, list[int]] = {}
    with suppress(OSError, IndexError):
        born = int(status_fields("/proc/self")[_START_TIME])
        _older.intersection_update(pids := set(filter(str.isdigit, os.listdir("/proc"))))
        for pid in pids - _older:
            if fields := status_fields(f"/proc/{pid}"):
                children.setdefault(int(fields[_PARENT]), []).append(int(pid))
                if int(fields[_START_TIME]) < born:
                    _older.add(pid)
    return children
