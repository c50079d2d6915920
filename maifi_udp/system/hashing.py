"""A file's stamp changes when its content does."""

import hashlib
from functools import lru_cache
from pathlib import Path

from maifi_udp.system import tree

_MOST_BYTES_HASHED_IF_ROUGH = 1 << 18


def stamp(path: Path, *, may_be_rough: bool = False) -> str | None:
    """Its SHA-256, or for a rough one of a large file its size and time. None if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return None
    if may_be_rough and status.st_size > _MOST_BYTES_HASHED_IF_ROUGH:
        return f"{status.st_size}:{status.st_mtime_ns}"
    return _sha256(path, status.st_size, tree.changed_at(status))


def has_stamp(path: Path, known: str) -> bool:
    return stamp(path, may_be_rough=":" in known) == known


@lru_cache(maxsize=1 << 16)  # A run looks three times, and weights can be large.
def _sha256(path: Path, *_while_unchanged: int) -> str:
    try:
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError:
        return "unreadable"
