"""Reads Linux's `/proc` (proc(5)). What is not there, as on any other system, reads as empty."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

_MOST_BYTES = 1 << 16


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


def process_tree(roots: Iterable[int]) -> Iterator[tuple[int, list[str]]]:
    """These processes and their descendants, each with the folders of its threads."""
    waiting = list(roots)
    while waiting:
        pid = waiting.pop()
        with suppress(OSError):
            threads = [f"/proc/{pid}/task/{tid}" for tid in os.listdir(f"/proc/{pid}/task")]
            for folder in threads:
                waiting += map(int, contents(f"{folder}/children").split())
            yield pid, threads
