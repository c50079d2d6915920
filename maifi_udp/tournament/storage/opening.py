"""Opens a results file without harming it, or one that is not ours.

One rule matters above all. Closing any descriptor of a file drops all the POSIX locks that the
process holds on it, SQLite's included, and another program may then delete the write-ahead log
under the runner. So while a connection is open, only SQLite may open the file in that process.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.storage import schema


def holds_results(path: Path) -> bool:
    """False for a missing or empty file. Anything else that is not ours is refused.

    It reads the header itself, since SQLite may write to a file just by opening it. So it must not
    be called while this process has a connection to the file.
    """
    try:
        with path.open("rb") as file:
            header = file.read(100)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise TournamentError(f"{path}: {error.strerror}; check the path") from None
    if not header:
        return False
    is_sqlite = header.startswith(b"SQLite format 3\0")
    if not is_sqlite or int.from_bytes(header[68:72]) != schema.APPLICATION_ID:
        raise TournamentError(f"{path} is not a maifi-udp results file; name another file")
    check_format(path, int.from_bytes(header[60:64]))
    return True


def check_format(path: Path, found: int) -> None:
    if found > schema.FORMAT:
        raise TournamentError(
            f"{path} has the newer format {found}, and this release reads {schema.FORMAT}; "
            "upgrade maifi-udp"
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into a line for the user."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            cure = "free some disk space, and run the same command again"
        elif name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            cure = "check that it and its folder can be written"
        elif name.startswith("SQLITE_BUSY"):
            cure = "close the other program that is writing to it"
        else:
            cure = "the file is damaged; restore a copy"
        raise TournamentError(f"{path}: {error}; {cure}") from None


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent snapshot, in the current format, for the length of the block."""
    uri = path.absolute().as_uri()
    with explained(path), closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as connection:
        connection.execute("BEGIN")
        try:
            found = schema.format_of(connection)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
                raise
            # A runner was killed in the middle of a commit, which only a writer can undo.
            with closing(sqlite3.connect(f"{uri}?mode=rw", uri=True)) as writer:
                found = schema.format_of(writer)
        check_format(path, found)
        schema.read_as_current(connection)
        yield connection
