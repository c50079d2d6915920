"""How a runner writes to a results file. Changes gather in a transaction until `commit`."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from maifi_udp import __version__
from maifi_udp.system import is_on_a_local_disk
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.storage import opening
from maifi_udp.tournament.storage.results import Results, Run, StoredBot

_MS_TO_WAIT_FOR_READERS = 60_000
_MS_TO_WAIT_IF_OPTIONAL = 100
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.5


class Writer(Results):
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        #: The key in `runs` of this run, once it has begun.
        self.run_id = max(self.runs, default=0) + 1
        self._failure: TournamentError | None = None

    def begin_run(self) -> None:
        now = time.time()
        self.runs[self.run_id] = Run(now, now, finished=False, digest=None)
        self._write("INSERT INTO runs VALUES (?,?,?,?,0,NULL)", self.run_id, __version__, now, now)

    def end_run(self) -> str:
        """Seal the records as they now are, and return their digest."""
        digest = self.digest()
        self._update_run(finished=self.is_complete, digest=digest)
        self.commit()
        return digest

    def commit(self) -> None:
        """Put all changes on the disk itself, where a power cut spares them."""
        with self._writing():
            self._db.commit()

    def commit_if_free(self) -> None:
        """Commit, unless a reader is in the way, as one can be without a write-ahead log."""
        if time.time() - self.runs[self.run_id].seen_at >= _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self._update_run()
        with self._writing():
            wait_for_readers(self._db, _MS_TO_WAIT_IF_OPTIONAL)
            try:
                self._db.commit()
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
            wait_for_readers(self._db)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A failure may undo the transaction, and to write on after it would leave a gap."""
        if self._failure is not None:
            raise self._failure
        try:
            with opening.explained(self.path):
                yield
        except TournamentError as failure:
            self._failure = failure
            raise

    def _write(self, statement: str, *values: object) -> int:
        """Returns how many rows changed."""
        if self._failure is not None:
            raise self._failure
        try:
            return self._db.execute(statement, values).rowcount
        except sqlite3.Error:
            with self._writing():  # Only now, since it costs as much as storing a game.
                raise

    def _set(self, name: str, value: object) -> None:
        self._write("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def _update(self, stored: StoredBot, **columns: object) -> None:
        for column, value in columns.items():
            self._write(f"UPDATE bots SET {column} = ? WHERE id = ?", value, stored.id)
            setattr(stored, column, value)

    def _update_run(self, *, finished: bool = False, digest: str | None = None) -> None:
        run = Run(self.runs[self.run_id].started_at, time.time(), finished, digest)
        statement = "UPDATE runs SET seen_at = ?, finished = ?, digest = ? WHERE id = ?"
        self._write(statement, run.seen_at, finished, digest, self.run_id)
        self.runs[self.run_id] = run


@contextmanager
def journal_for(path: Path, connection: sqlite3.Connection) -> Iterator[None]:
    # With a write-ahead log, readers never block the runner. But it rests on shared memory, which
    # the machines of a network file system do not share.
    if is_on_a_local_disk(path):
        connection.execute("PRAGMA journal_mode = WAL")
    else:
        connection.execute("PRAGMA journal_mode = DELETE")
        connection.execute("PRAGMA cache_spill = OFF")  # A spill would wait for readers.
    try:
        yield
    finally:
        with suppress(sqlite3.Error):  # Back to a single file, unless someone is reading.
            connection.rollback()
            wait_for_readers(connection, _MS_TO_WAIT_IF_OPTIONAL)
            connection.execute("PRAGMA journal_mode = DELETE")


def wait_for_readers(
    connection: sqlite3.Connection, milliseconds: int = _MS_TO_WAIT_FOR_READERS
) -> None:
    connection.execute(f"PRAGMA busy_timeout = {milliseconds:d}")
