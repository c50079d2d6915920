"""Saves a contest to its results file. It knows no rule, and writes only what has changed.

A row that nothing has changed keeps its very text, so an older file keeps its digest.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path

from msgspec.structs import astuple

from maifi_udp.system import is_on_a_local_disk
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.changes import Change, Dropped, Forfeited, Launched, Played
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.storage import locks, opening, rows, schema
from maifi_udp.tournament.storage.reader import ResultsFile

_MS_TO_WAIT_FOR_READERS = 60_000
_MS_TO_WAIT_IF_OPTIONAL = 100


class Store(ResultsFile):
    def __init__(self, path: Path, connection: sqlite3.Connection, kept: Contest | None) -> None:
        super().__init__(path, connection)
        self._bots = {entry.id: entry for entry in kept.bots.values()} if kept else {}
        self._boards = kept.boards if kept else {}
        self._rows = rows.other_rows(kept) if kept else {}
        self._failure: TournamentError | None = None

    def write(self, contest: Contest, changes: list[Change]) -> None:
        """Move the changes from their list into a transaction, where they gather until `commit`."""
        with self._writing():
            self._write_changes(changes)
            changes.clear()
            self._write_contest(contest)

    def commit(self, *, if_free: bool = False) -> None:
        """Put what was written on the disk itself, where a power cut spares it.

        Without a write-ahead log a reader can be in the way. With `if_free` it is not waited for.
        """
        with self._writing():
            _wait_for_readers(self._db, briefly=if_free)
            try:
                self._db.commit()
            except sqlite3.OperationalError as error:
                if not (if_free and error.sqlite_errorname.startswith("SQLITE_BUSY")):
                    raise
            _wait_for_readers(self._db)

    def _write_changes(self, changes: list[Change]) -> None:
        for are_games, some in groupby(changes, lambda change: type(change) is Played):
            if are_games:
                self._put("games", [(each.bot_id, *astuple(each.record)) for each in some])  # type: ignore[union-attr]
                continue
            for change in some:
                match change:
                    case Forfeited(bot, games, note):
                        columns = "games (bot, game, outcome, note, requests)"
                        statement = f"REPLACE INTO {columns} VALUES (?,?,'forfeit',?,x'')"
                        self._db.executemany(statement, ((bot, game, note) for game in games))
                    case Dropped(bot, games):
                        statement = "DELETE FROM games WHERE bot = ? AND game >= ? AND game < ?"
                        self._db.execute(statement, (bot, games.start, games.stop))
                    case Launched(bot, launches, replaces):
                        if replaces:
                            self._db.execute("DELETE FROM launches WHERE bot = ?", (bot,))
                        self._put("launches", [(None, bot, *astuple(each)) for each in launches])

    def _write_contest(self, contest: Contest) -> None:
        before = self._bots
        self._bots = {entry.id: entry for entry in contest.bots.values()}
        for gone in before.keys() - self._bots.keys():
            self._db.execute("DELETE FROM bots WHERE id = ?", (gone,))
        changed = (entry for entry in self._bots.values() if entry is not before.get(entry.id))
        self._put("bots", map(rows.entry_row, changed))
        if contest.boards is not self._boards:
            self._put(
                "boards",
                [
                    (game, *contest.boards[game])
                    for game in contest.boards.keys() - self._boards.keys()
                ],
            )
            self._boards = contest.boards
        for table, now in rows.other_rows(contest).items():
            if now != (earlier := self._rows.get(table, [])):
                if table == "decisions":  # It has no key by which a row could be replaced.
                    self._db.execute(f"DELETE FROM {table}")
                    earlier = []
                unchanged = set(earlier)
                self._put(table, [row for row in now if row not in unchanged])
                self._rows[table] = now

    def _put(self, table: str, new: Iterable[rows.Row]) -> None:
        if new := list(new):
            self._db.executemany(
                f"REPLACE INTO {table} VALUES ({','.join('?' * len(new[0]))})", new
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A failure may undo the transaction, and to write on after it would leave a gap."""
        if self._failure is not None:
            raise self._failure
        try:
            yield
        except sqlite3.Error as error:
            self._failure = opening.explain(error, self.path)
            raise self._failure from error


@contextmanager
def open_store(path: Path, kept: Contest | None) -> Iterator[Store]:
    """Be the only runner of the file, which held `kept` when it was read.

    An older file is migrated in the first transaction, so it changes only if the run starts.
    """
    with ExitStack() as stack:
        file = stack.enter_context(locks.only_runner(path))
        stack.enter_context(opening.explained(path))
        db = stack.enter_context(closing(sqlite3.connect(path)))
        _wait_for_readers(db)
        # Without a write-ahead log, FULL can lose the last commit. And macOS's fsync is no sync.
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("PRAGMA fullfsync = ON")
        if not opening.holds_results(path):
            db.execute("BEGIN")
            schema.migrate(db)
            db.commit()
        # With a write-ahead log, readers never block the runner. But it rests on shared memory,
        # which the machines of a network file system do not share.
        journal = "WAL" if is_on_a_local_disk(path) else "DELETE"
        has_a_log = db.execute(f"PRAGMA journal_mode = {journal}").fetchone() == ("wal",)
        db.execute(f"PRAGMA cache_spill = {has_a_log}")  # Without one, it would wait for readers.
        stack.callback(_leave_a_single_file, db)
        db.execute("BEGIN IMMEDIATE")
        if has_a_log:
            stack.enter_context(locks.guarding_the_log(path, file))
        schema.migrate(db)
        if rows.read_runs(db) != (kept.runs if kept else {}):
            raise locks.in_use(path)
        yield Store(path, db, kept)


def mark_as_published(path: Path) -> None:
    """No run changes the file after this. Its format and its digest stay as they are."""
    with opening.explained(path), closing(sqlite3.connect(path)) as db, db:
        _wait_for_readers(db)
        statement = "UPDATE settings SET value = ?1 WHERE name = 'seed_was_shown' AND value != ?1"
        db.execute(statement, [json.dumps(schema.PUBLISHED)])


def _leave_a_single_file(db: sqlite3.Connection) -> None:
    with suppress(sqlite3.Error):  # Someone is reading.
        db.rollback()
        _wait_for_readers(db, briefly=True)
        db.execute("PRAGMA journal_mode = DELETE")


def _wait_for_readers(db: sqlite3.Connection, *, briefly: bool = False) -> None:
    db.execute(
        f"PRAGMA busy_timeout = {_MS_TO_WAIT_IF_OPTIONAL if briefly else _MS_TO_WAIT_FOR_READERS}"
    )
