"""Opens a results file without harming it, or one that is not ours.

Closing any descriptor of a file drops all the POSIX locks that the process holds on it, SQLite's
included. So only SQLite ever opens a results file here, and it defers such a closing.
"""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from maifi_udp.tournament.errors import (
    DamagedFileError,
    FileInUseError,
    InternalError,
    MachineError,
    ResultsFileError,
    TournamentError,
)
from maifi_udp.tournament.storage import schema


def holds_results(path: Path) -> bool:
    """False for a missing or empty file. Anything else that is not ours is refused."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise ResultsFileError(f"{path}: {error.strerror}; check the path", path=path) from None
    if stat.S_ISREG(status.st_mode) and not status.st_size:
        return False
    if not stat.S_ISREG(status.st_mode) or not is_marked_as_ours(path):
        problem = "is not a maifi-udp results file" if os.access(path, os.R_OK) else "is unreadable"
        raise ResultsFileError(f"{path} {problem}; name another file", path=path)
    return True


def is_marked_as_ours(path: Path) -> bool:
    """Whether a regular file's header says that it holds results. SQLite might write to it."""
    try:
        with closing(_connect(path, "immutable=1")) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # Else a cut file has no header.
            return (
                int(connection.execute("PRAGMA application_id").fetchone()[0])
                == schema.APPLICATION_ID
            )
    except sqlite3.Error:
        return False


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn SQLite's errors into a line for the user."""
    try:
        yield
    except sqlite3.Error as error:
        raise explain(error, path) from error


def explain(error: sqlite3.Error, path: Path | None) -> TournamentError:
    said = f"{path or 'the results'}: {error}"
    match getattr(error, "sqlite_errorname", "SQLITE_").split("_")[1]:
        case "FULL" | "IOERR" | "NOMEM":
            return MachineError(f"{said}; free some disk space")
        case "CANTOPEN" | "READONLY" | "PERM":
            return ResultsFileError(
                f"{said}; check that it and its folder can be written", path=path
            )
        case "BUSY" | "PROTOCOL":
            return FileInUseError(f"{said}; close the other program that is using it", path=path)
        case name if name in ("CORRUPT", "NOTADB") or "Could not decode" in said:
            return DamagedFileError(f"{said}; the file is damaged; restore a copy", path=path)
    return InternalError(f"{said}; this is a fault in maifi-udp, so please report it")


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent snapshot, for the length of the block."""
    with explained(path), closing(_connect(path, "mode=ro")) as connection:
        connection.execute("BEGIN")
        try:
            schema.format_of(connection)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
                raise
            # A runner was killed in the middle of a commit, which only a writer can undo.
            with closing(_connect(path, "mode=rw")) as writer:
                schema.format_of(writer)
        yield connection


def uri_of(path: PurePath) -> str:
    """SQLite takes no host in a URI, so the server of a Windows share is part of the path."""
    posix = path.as_posix()
    return "file://" + quote(os.fsencode(posix if posix.startswith("/") else f"/{posix}"), "/:")


def _connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{uri_of(path.absolute())}?{options}", uri=True)
