"""Locks that belong to one open file, and so outlast the closing of any other."""

import fcntl
import os
import struct
import sys
from typing import IO


def lock_file(file: IO[bytes]) -> None:
    """Raises `BlockingIOError` if someone else holds the lock."""
    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def lock_bytes(file: IO[bytes], span: range, *, shared: bool = False) -> None:
    """Only Linux has such locks, and elsewhere this does nothing. It raises as `lock_file` does."""
    _set(file, span, fcntl.F_RDLCK if shared else fcntl.F_WRLCK)


def unlock_bytes(file: IO[bytes], span: range) -> None:
    _set(file, span, fcntl.F_UNLCK)


def _set(file: IO[bytes], span: range, kind: int) -> None:
    if sys.platform == "linux":
        lock = struct.pack("hhqqi4x", kind, os.SEEK_SET, span.start, len(span), 0)
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, lock)
