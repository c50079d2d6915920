"""The state file: LMDB, written through a shared memory map, with one owner.

A commit is in the kernel's cache when it returns, with no system call, so it survives the death of
the process and not that of the machine. A map has two dangers, and both are met here. Touching a
page that the disk has no room for kills the process, so room is allocated before it is mapped. And
LMDB trusts its file, so one is first walked by a child process, which may crash.
"""

import errno
import faulthandler
import fcntl
import os
import resource
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import lmdb

FORMAT = 1

# A session's two records have its label as their key, and then one of these. The rest sort after.
_DEAL, _PLAY = b"d", b"p"
_LABEL_BYTES = 8
_FORMAT_KEY, _SERVER_KEY = b"maifi-udp state", b"server"
_MAGIC, _HEADER_BYTES = 0xBEEFC0DE, 32
_FIRST_BYTES = 256 << 10
_GROWTH = 0.25
_MOST_SECONDS_TO_WALK = 60

#: A session's label, deal record and play record.
Row = tuple[int, bytes, bytes]


class StateError(Exception):
    """The message names the file, the cause and the cure."""


class WriteError(Exception):
    """Nothing was stored."""


class StateFile:
    """Read it with `own_record` and `rows`. It stays as it is until `start_writing`."""

    def __init__(self, path: Path) -> None:
        """Become its only owner. It is made if it is missing."""
        self.path = path
        self._env: lmdb.Environment | None = None
        with ExitStack() as on_failure:
            try:
                self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NONBLOCK, 0o600)
                on_failure.callback(self.close)
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                cure = "stop it, or give another --state"
                raise StateError(f"another server is using {path}; {cure}") from None
            except OSError as error:
                cure = "give --state a file that you can write"
                raise StateError(f"{path}: {error.strerror}; {cure}") from None
            if not stat.S_ISREG(os.fstat(self._descriptor).st_mode):
                raise StateError(f"{path} is not a plain file; give --state another path")
            if self._size():
                self._open_to_read()
            on_failure.pop_all()

    def close(self) -> None:
        if self._env is not None:
            self._env.close()
        os.close(self._descriptor)

    def own_record(self) -> bytes | None:
        """The server's. None if the file is new."""
        return self._get(_SERVER_KEY)

    def rows(self) -> Iterator[Row]:
        """By label. Raises `ValueError` if a record is missing."""
        if self._env is None:
            return
        with self._env.begin() as transaction:
            entries = iter(transaction.cursor())
            for key, deal in entries:
                if key == _FORMAT_KEY:
                    return
                other_key, play = next(entries, (b"", b""))
                if (key[-1:], other_key) != (_DEAL, key[:-1] + _PLAY):
                    raise ValueError("a record is missing")
                yield int.from_bytes(key[:-1]), deal, play

    def row(self, label: int) -> Row | None:
        deal, play = (self._get(label.to_bytes(_LABEL_BYTES) + part) for part in (_DEAL, _PLAY))
        return None if deal is None or play is None else (label, deal, play)

    def damaged(self, cause: str) -> StateError:
        return StateError(f"{self.path} is damaged ({cause}); move it away, to start with no games")

    def start_writing(self, own: bytes) -> None:
        if self._env is not None:
            self._env.close()
        self._env, size = None, self._size()
        try:
            os.fchmod(self._descriptor, 0o600)  # It holds every game's mines, and sessions' names.
            self._env = lmdb.open(
                str(self.path),
                size or _FIRST_BYTES,
                subdir=False,
                lock=False,
                writemap=True,
                sync=False,
            )
            self._begin = self._env.begin
            _allocate(self._descriptor, 0, self._size())  # A copy may have holes.
            self._commit([(_FORMAT_KEY, b"%d" % FORMAT), (_SERVER_KEY, own)])
        except (OSError, lmdb.Error, WriteError) as error:
            if not size:
                os.ftruncate(self._descriptor, 0)
            cause = getattr(error, "strerror", None) or error
            raise StateError(f"cannot write {self.path}: {cause}; free some disk space") from None

    def write_move(self, label: int, play: bytes) -> None:
        key = label.to_bytes(_LABEL_BYTES) + _PLAY
        try:
            with self._begin(None, None, True) as transaction:  # Keywords would cost a tenth more.
                transaction.put(key, play)
        except lmdb.Error:
            self._commit([(key, play)])

    def write(
        self, *, own: bytes | None = None, drop: Iterable[int] = (), row: Row | None = None
    ) -> None:
        """All of it or none."""
        changes: list[tuple[bytes, bytes | None]] = [] if own is None else [(_SERVER_KEY, own)]
        for label, deal, play in [*((label, None, None) for label in drop), *filter(None, [row])]:
            prefix = label.to_bytes(_LABEL_BYTES)
            changes += (prefix + _DEAL, deal), (prefix + _PLAY, play)
        self._commit(changes)

    def flush(self) -> None:
        """Put it all on the disk itself."""
        with suppress(lmdb.Error):
            assert self._env is not None
            self._env.sync(True)

    def _commit(self, changes: list[tuple[bytes, bytes | None]]) -> None:
        """None deletes its key."""
        while True:
            try:
                with self._begin(write=True) as transaction:
                    for key, record in changes:
                        if record is None:
                            transaction.delete(key)
                        else:
                            transaction.put(key, record)
                return
            except lmdb.MapFullError:
                self._grow()
            except lmdb.Error as error:
                raise WriteError(str(error)) from None

    def _grow(self) -> None:
        assert self._env is not None
        size = self._size()
        more = (int(size * _GROWTH) // _FIRST_BYTES + 1) * _FIRST_BYTES
        try:
            _allocate(self._descriptor, size, more)
        except OSError as error:
            os.ftruncate(self._descriptor, size)
            raise WriteError(error.strerror) from None
        self._env.set_mapsize(size + more)

    def _size(self) -> int:
        return os.fstat(self._descriptor).st_size

    def _get(self, key: bytes) -> bytes | None:
        if self._env is None:
            return None
        with self._env.begin() as transaction:
            record: bytes | None = transaction.get(key)
            return record

    def _open_to_read(self) -> None:
        foreign = StateError(
            f"{self.path} is damaged, or is no state file; give --state another path"
        )
        header = os.pread(self._descriptor, _HEADER_BYTES, 0)
        if _MAGIC.to_bytes(4, sys.byteorder) not in header:
            raise foreign
        if not _can_be_walked(self.path, self._size()):
            raise self.damaged("its pages do not add up")
        self._env = _reader(self.path)
        if self._env.stat()["entries"]:  # Else its first server was killed as it started.
            if not (found := self._get(_FORMAT_KEY) or b"").isdigit():
                raise foreign
            if int(found) > FORMAT:
                raise StateError(
                    f"{self.path} has the newer format {int(found)}, and this release reads "
                    f"{FORMAT}; upgrade maifi-udp"
                )


def _reader(path: Path) -> lmdb.Environment:
    return lmdb.open(str(path), subdir=False, lock=False, readonly=True)


def _can_be_walked(path: Path, size: int) -> bool:
    if child := os.fork():
        return not os.waitpid(child, 0)[1]
    is_sound = False
    try:
        faulthandler.disable()  # A crash here is an answer, and needs no report.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS_TO_WALK,) * 2)  # Links may loop.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 2)
        env = _reader(path)
        if (env.info()["last_pgno"] + 1) * env.stat()["psize"] <= size:
            env.copyfd(nowhere, compact=True)  # This visits every page, and counts the free ones.
            with env.begin(buffers=True) as transaction:
                is_sound = sum(1 for _ in transaction.cursor()) == env.stat()["entries"]
    finally:
        os._exit(not is_sound)


def _allocate(descriptor: int, start: int, length: int) -> None:
    if hasattr(os, "posix_fallocate"):
        os.posix_fallocate(descriptor, start, length)
    elif (
        os.pwrite(descriptor, os.pread(descriptor, length, start).ljust(length, b"\0"), start)
        < length
    ):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
