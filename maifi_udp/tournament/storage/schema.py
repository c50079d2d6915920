"""The results file's format, and opening a file without harming one that is not ours.

A released format opens in every later release: a change raises FORMAT, and adds a migration and a
fixture. docs/results-format.md describes the tables.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from maifi_udp.tournament.errors import TournamentError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"MAIF")

SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE bots (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        command TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        withdrawn_at INTEGER,
        cause TEXT,
        port INTEGER,
        secret TEXT,
        dealt INTEGER NOT NULL DEFAULT 0
    )""",
    # With a rowid, rows are appended as they come and pages stay full.
    """CREATE TABLE games (
        bot INTEGER NOT NULL REFERENCES bots,
        game INTEGER NOT NULL,
        outcome TEXT NOT NULL,
        moves INTEGER NOT NULL DEFAULT 0,
        think_us INTEGER NOT NULL DEFAULT 0,
        slowest_move_us INTEGER NOT NULL DEFAULT 0,
        barren INTEGER NOT NULL DEFAULT 0,
        note TEXT,
        trail BLOB NOT NULL DEFAULT x'',
        PRIMARY KEY (bot, game)
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


def holds_results(path: Path) -> bool:
    """False for a missing or empty file. Anything else that is not ours is refused."""
    # SQLite may write to a file just by opening it, so the header is read directly.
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
    if not is_sqlite or int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise TournamentError(f"{path} is not a maifi-udp results file; name another file")
    check_format(path, int.from_bytes(header[60:64]))
    return True


def check_format(path: Path, found: int) -> None:
    if found > FORMAT:
        raise TournamentError(
            f"{path} has the newer format {found}, and this release reads {FORMAT}; "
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
