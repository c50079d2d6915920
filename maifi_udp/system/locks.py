"""Locks that belong to one open file, and so outlast the closing of any other."""

import errno
import os
import struct
import sys
from typing import IO

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

#: Those of `lock_bytes`.
HAS_LASTING_LOCKS = sys.platform == "linux"
# Windows keeps everyone else from reading a locked byte, so it is one that no file of ours has.
_BYTE_FOR_WINDOWS = 1 << 40


def lock_file(file: IO[bytes]) -> None:
    """Raises `BlockingIOError` if someone else holds the lock."""
    if sys.platform == "win32":
        os.lseek(file.fileno(), _BYTE_FOR_WINDOWS, os.SEEK_SET)
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN)) from None
        finally:
            os.lseek(file.fileno(), 0, os.SEEK_SET)
    else:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def lock_bytes(file: IO[bytes], span: range, *, shared: bool = False) -> None:
    """Only Linux has such locks, and elsewhere this does nothing. It raises as `lock_file` does."""
    _set(file, span, "F_RDLCK" if shared else "F_WRLCK")


def unlock_bytes(file: IO[bytes], span: range) -> None:
    _set(file, span, "F_UNLCK")


def _set(file: IO[bytes], span: range, kind: str) -> None:
    if sys.platform == "linux":
        lock = struct.pack("hhqqi4x", getattr(fcntl, kind), os.SEEK_SET, span.start, len(span), 0)
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, lock)
