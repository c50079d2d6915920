"""The state file: LMDB, written through a shared memory map, with one owner.

A commit is in the kernel's cache when it returns, with no system call, so it survives the death of
the process and not that of the machine. A map has two dangers, and both are met here. Touching a
page that the disk has no room for kills the process, so room is allocated before it is mapped. And
LMDB trusts its file, so one is first walked by a child process, which may crash.
"""

import errno
import os
import stat
import subprocess
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from io import FileIO
from pathlib import Path

import lmdb

from maifi_udp.system.locks import lock_file

FORMAT = 1

# A session's two records have its label as their key, and then one of these. The rest sort after.
_DEAL, _PLAY = b"d", b"p"
_LABEL_BYTES = 8
_FORMAT_KEY, _SERVER_KEY = b"maifi-udp state", b"server"
_MAGIC, _HEADER_BYTES = 0xBEEFC0DE, 32
_FIRST_BYTES = 256 << 10
_GROWTH = 0.25
_MOST_SECONDS_TO_WALK = 60

_WALK = """
import lmdb, os, sys
if os.name == "posix":
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash here is an answer.
env = lmdb.open(sys.argv[1], subdir=False, lock=False, readonly=True)
if (env.info()["last_pgno"] + 1) * env.stat()["psize"] > os.path.getsize(sys.argv[1]):
    sys.exit(1)
env.copyfd(os.open(os.devnull, os.O_WRONLY), compact=True)  # It visits every page, even a free one.
with env.begin(buffers=True) as transaction:
    sys.exit(sum(1 for _ in transaction.cursor()) != env.stat()["entries"])
"""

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
        self._readers = ExitStack()  # One that was left halfway must end before the map does.
        self._env: lmdb.Environment | None = None
        with ExitStack() as on_failure:
            try:
                self._file = open(path, "r+b", buffering=0, opener=_made_if_missing)  # noqa: SIM115
                self._descriptor = self._file.fileno()
                on_failure.callback(self.close)
                lock_file(self._file)
            except BlockingIOError:
                hint = "stop it, or give another --state"
                raise StateError(f"another server is using {path}; {hint}") from None
            except OSError as error:
                hint = "give --state a file that you can write"
                raise StateError(f"{path}: {error.strerror}; {hint}") from None
            if not stat.S_ISREG(os.fstat(self._descriptor).st_mode):
                raise StateError(f"{path} is not a plain file; give --state another path")
            if self._size():
                self._open_to_read()
            on_failure.pop_all()

    def close(self) -> None:
        self._readers.close()
        if self._env is not None:
            self._env.close()
        self._file.close()

    def own_record(self) -> bytes | None:
        """The server's. None if the file is new."""
        return self._get(_SERVER_KEY)

    def rows(self) -> Iterator[Row]:
        """By label. Raises `ValueError` if a record is missing."""
        return self._readers.enter_context(closing(self._rows()))

    def _rows(self) -> Generator[Row, None, None]:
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
            self.path.chmod(0o600)  # It holds every game's mines, and sessions' names.
            self._env = lmdb.open(
                str(self.path),
                size or _FIRST_BYTES,
                subdir=False,
                lock=False,
                writemap=True,
                sync=False,
            )
            self._begin = self._env.begin
            _allocate(self._file, 0, self._size())  # A copy may have holes.
            self._commit([(_FORMAT_KEY, b"%d" % FORMAT), (_SERVER_KEY, own)])
        except (OSError, lmdb.Error, WriteError) as error:
            if not size:
                with suppress(OSError):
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
            _allocate(self._file, size, more)
        except OSError as error:
            with suppress(OSError):  # Windows cannot shorten a file that is mapped.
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
        header = self._file.read(_HEADER_BYTES)
        if _MAGIC.to_bytes(4, sys.byteorder) not in header:
            raise foreign
        if not _can_be_walked(self.path):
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


def _made_if_missing(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT | getattr(os, "O_NONBLOCK", 0), 0o600)


def _can_be_walked(path: Path) -> bool:
    command = [sys.executable, "-P", "-c", _WALK, str(path)]
    with suppress(subprocess.TimeoutExpired):  # Links may loop.
        return not subprocess.run(
            command, capture_output=True, timeout=_MOST_SECONDS_TO_WALK
        ).returncode
    return False


def _allocate(file: FileIO, start: int, length: int) -> None:
    if sys.platform == "linux":
        os.posix_fallocate(file.fileno(), start, length)
        return
    file.seek(start)
    content = file.read(length).ljust(length, b"\0")
    file.seek(start)
    if file.write(content) < length:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
