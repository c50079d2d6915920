"""Hashes files, to tell when their content has changed."""

import hashlib
from functools import lru_cache
from pathlib import Path

from maifi_udp.system import tree

_MOST_BYTES_HASHED_IF_ROUGH = 1 << 18


def file_hash(path: Path, *, may_be_rough: bool = False) -> str | None:
    """The file's SHA-256, or None if it is gone. A rough hash of a large file is size and time."""
    try:
        status = path.stat()
    except OSError:
        return None
    if may_be_rough and status.st_size > _MOST_BYTES_HASHED_IF_ROUGH:
        return f"{status.st_size}:{status.st_mtime_ns}"
    return _sha256(path, status.st_size, tree.changed_at(status))


def has_file_hash(path: Path, known: str) -> bool:
    return file_hash(path, may_be_rough=":" in known) == known


@lru_cache(maxsize=1 << 16)  # A run looks three times, and weights can be large.
def _sha256(path: Path, *_while_unchanged: int) -> str:
    try:
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError:
        return "unreadable"
