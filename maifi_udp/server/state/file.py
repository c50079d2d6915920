"""The state file: SQLite, with a write-ahead log and one owner.

A commit reaches the kernel before it returns, so it survives the death of the process. It reaches
the disk only later, and the log keeps the file whole if the power fails in between.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"MAIS")

_NEW_FILE = f"""
    PRAGMA page_size = 1024; -- A move writes one page, and an expert board just fits.
    BEGIN;
    CREATE TABLE server (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE deals (label INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE plays (label INTEGER PRIMARY KEY, record BLOB NOT NULL);
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
# With the lock held for good, a commit makes no system call but its writes.
_AS_OWNER = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 4194304;
"""
_SESSIONS = """SELECT label, deals.record, plays.record
               FROM deals LEFT JOIN plays USING (label)"""

#: A session's label, deal record and play record.
Row = tuple[int, bytes, bytes]


class StateError(Exception):
    """The message names the file, the cause and the cure."""


class WriteError(Exception):
    """Nothing was stored."""


@contextmanager
def reading(path: Path) -> Iterator[tuple[bytes | None, Iterable[Row]]]:
    """The server's own record, and the sessions by label. It leaves the file as it is.

    A `ValueError` in the block says that a record is damaged.
    """
    if not _holds_state(path):
        yield None, ()
        return
    # Only a killed server leaves a log, and reading one needs an index beside it.
    has_log = os.path.exists(f"{path.resolve()}-wal")
    uri = f"{path.absolute().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
    try:
        with _explained(path), closing(sqlite3.connect(uri, uri=True, timeout=0)) as db:
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise ValueError("its pages do not add up")
            own = db.execute("SELECT record FROM server").fetchone()
            yield own and own[0], db.execute(_SESSIONS + " ORDER BY label")
    except ValueError as error:
        raise _damaged(path, str(error)) from None
    finally:
        with suppress(OSError):
            os.unlink(f"{path.resolve()}-shm")


class StateFile:
    def __init__(self, path: Path) -> None:
        """Become its only owner, once `reading` has found it sound. It is made if it is missing."""
        self.path = path
        with _explained(path):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            path.chmod(0o600)  # It holds every game's mines, and the sessions' names.
            self._db = sqlite3.connect(path, timeout=0, isolation_level=None)
            try:
                if not path.stat().st_size:
                    self._db.executescript(_NEW_FILE)
                self._db.executescript(_AS_OWNER + "BEGIN EXCLUSIVE; COMMIT;")
            except sqlite3.Error:
                self._db.close()
                raise
        self._execute = self._db.cursor().execute

    def close(self) -> None:
        self._db.close()

    def write_move(self, label: int, play: bytes) -> None:
        try:
            self._execute("UPDATE plays SET record = ? WHERE label = ?", (play, label))
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def write(
        self, *, own: bytes | None = None, drop: Iterable[int] = (), row: Row | None = None
    ) -> None:
        """All of it or none."""
        execute = self._execute
        try:
            execute("BEGIN")
            if own is not None:
                execute("REPLACE INTO server VALUES (1, ?)", (own,))
            for label in drop:
                execute("DELETE FROM deals WHERE label = ?", (label,))
                execute("DELETE FROM plays WHERE label = ?", (label,))
            if row is not None:
                execute("REPLACE INTO deals VALUES (?, ?)", row[:2])
                execute("REPLACE INTO plays VALUES (?, ?)", row[::2])
            execute("COMMIT")
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def read(self, label: int) -> Row | None:
        """None if it is not there, or if the disk fails."""
        with suppress(sqlite3.Error):
            row: Row | None = self._execute(_SESSIONS + " WHERE label = ?", (label,)).fetchone()
            return row
        return None

    def _failure(self, error: sqlite3.Error) -> WriteError:
        with suppress(sqlite3.Error):
            self._db.rollback()
            # The log can then be used again from its start, which needs no more room.
            self._db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        return WriteError(str(error))


def _holds_state(path: Path) -> bool:
    """False for a missing or empty file. The header is read by hand, so that nothing is written."""
    try:
        if not path.is_file() and path.exists():
            raise StateError(f"{path} is not a plain file; give --state another path")
        with path.open("rb") as file:
            header = file.read(100)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise StateError(f"{path}: {error.strerror}; check the path") from None
    if not header:
        return False
    if (
        not header.startswith(b"SQLite format 3\0")
        or int.from_bytes(header[68:72]) != APPLICATION_ID
    ):
        raise StateError(f"{path} is damaged, or is no state file; give --state another path")
    if (found := int.from_bytes(header[60:64])) > FORMAT:
        raise StateError(
            f"{path} has the newer format {found}, and this release reads {FORMAT}; "
            "upgrade maifi-udp"
        )
    return True


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StateError(
            f"{path}: {error.strerror}; give --state a path that you can write"
        ) from None
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            raise StateError(
                f"another server is using {path}; stop it, or give another --state"
            ) from None
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise StateError(f"{path}: {error}; check that its disk can be written") from None
        raise _damaged(path, str(error)) from None


def _damaged(path: Path, cause: str) -> StateError:
    return StateError(f"{path} is damaged ({cause}); move it away, to start with no games")
