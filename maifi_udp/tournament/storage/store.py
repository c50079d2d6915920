"""The runner's side of a results file. Changes gather in a transaction until `commit`."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from maifi_udp import __version__
from maifi_udp.machine import is_on_a_local_disk
from maifi_udp.tournament.deck import StoredBoard
from maifi_udp.tournament.entrants import Entrant, LocalBot
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.storage import opening, schema
from maifi_udp.tournament.storage.locks import only_runner
from maifi_udp.tournament.storage.records import GameRecord, KnownFiles, LaunchRecord, Outcome
from maifi_udp.tournament.storage.results import Results, Run, StoredBot
from maifi_udp.tournament.terms import Terms

_MS_TO_WAIT_FOR_READERS = 60_000
_MS_TO_WAIT_IF_OPTIONAL = 100
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.5


class Store(Results):
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        #: Games and wins so far, by bot id.
        self.played: Counter[int] = Counter()
        self.won: Counter[int] = Counter()
        for stored in self.bots.values():
            self._recount(stored)
        #: The key in `runs` of this run, once it has begun.
        self.run_id = max(self.runs, default=0) + 1
        self._failure: TournamentError | None = None

    @property
    def is_complete(self) -> bool:
        return self.played.total() == self.games * len(self.bots)

    @contextmanager
    def snapshot(self) -> Iterator[Results]:
        """What has been committed, for any thread to read."""
        with opening.reading(self.path) as connection:
            yield Results(self.path, connection)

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

    def add(self, stored: StoredBot, record: GameRecord) -> bool:
        """False if the file already has this game, which then stays as it is."""
        statement = "INSERT OR IGNORE INTO games VALUES (?,?,?,?,?,?,?,?,?,?)"
        if not self._write(statement, stored.id, *astuple(record)):
            return False
        self.played[stored.id] += 1
        self.won[stored.id] += record.outcome is Outcome.WON
        return True

    def add_launch(self, stored: StoredBot, launch: LaunchRecord) -> None:
        self._write(
            "INSERT INTO launches VALUES (NULL,?,?,?,?,?,?,?,?)", stored.id, *astuple(launch)
        )

    def commit(self) -> None:
        """Put all changes on the disk itself, where a power cut spares them."""
        with self._writing():
            self._db.commit()

    def commit_if_free(self) -> None:
        """Commit, unless a reader is in the way, as one can be without a write-ahead log."""
        if time.time() - self.runs[self.run_id].seen_at >= _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self._update_run()
        with self._writing():
            _wait_for_readers(self._db, _MS_TO_WAIT_IF_OPTIONAL)
            try:
                self._db.commit()
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
            _wait_for_readers(self._db, _MS_TO_WAIT_FOR_READERS)

    def enter(self, entrant: Entrant, fingerprint: dict[str, str]) -> None:
        """Add a bot. If the file has one of this name, that loses its games and starts afresh."""
        name, command = entrant.name, entrant.command if isinstance(entrant, LocalBot) else []
        if old := self.bots.get(name):
            self._write("DELETE FROM games WHERE bot = ?", old.id)
            self._write("DELETE FROM launches WHERE bot = ?", old.id)
        number = old.id if old else 1 + max((bot.id for bot in self.bots.values()), default=0)
        self._write(
            "INSERT OR REPLACE INTO bots (id, name, command, fingerprint) VALUES (?,?,?,?)",
            *(number, name, json.dumps(command), json.dumps(fingerprint)),
        )
        self.bots[name] = StoredBot(number, name, list(command), fingerprint)
        self._recount(self.bots[name])

    def set_files(self, stored: StoredBot, files: KnownFiles) -> None:
        text = json.dumps(msgspec.structs.asdict(files))
        self._write("UPDATE bots SET files = ? WHERE id = ?", text, stored.id)
        stored.files = files

    def add_boards(self, boards: Sequence[StoredBoard]) -> None:
        """Those of games 1 and up. The ones that the file has already stay as they are."""
        for game, board in enumerate(boards, 1):
            self._write("INSERT OR IGNORE INTO boards VALUES (?,?,?)", game, *board)

    def extend(self, games: int) -> None:
        first_new, self.games = self.games + 1, games
        self._set("games", games)
        for stored in self.bots.values():
            if stored.withdrawn_at is not None:
                self._forfeit_from(stored, first_new)

    def withdraw(self, stored: StoredBot, first_forfeit: int, cause: str) -> None:
        """Every game from this one on is forfeit, even if a parallel shard has played it.

        That way the results are those of playing the games in order, whatever `--jobs` is.
        """
        if stored.withdrawn_at is None or first_forfeit < stored.withdrawn_at:
            self._update(stored, withdrawn_at=first_forfeit, cause=cause)
            self._forfeit_from(stored, first_forfeit)

    def withdraw_unfit(self, stored: StoredBot, reason: str) -> None:
        """Forfeit what a bot that cannot run has yet to play, if anything."""
        if self.played[stored.id] < self.games:
            shards = self.terms.shards(self.games)
            first = next(missing[0] for games in shards if (missing := self.missing(stored, games)))
            self.withdraw(stored, first, f"it cannot run: {reason}")

    def set_invitation(self, stored: StoredBot, port: int, secret: str) -> None:
        self._update(stored, port=port, secret=secret)

    def note_dealt(self, stored: StoredBot, game: int) -> None:
        self._update(stored, dealt=game)
        self.commit()

    def note_seed_shown(self) -> None:
        self.seed_was_shown = True
        self._set("seed_was_shown", True)
        self.commit()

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
        self._write("UPDATE settings SET value = ? WHERE name = ?", json.dumps(value), name)

    def _update(self, stored: StoredBot, **columns: object) -> None:
        for column, value in columns.items():
            self._write(f"UPDATE bots SET {column} = ? WHERE id = ?", value, stored.id)
            setattr(stored, column, value)

    def _update_run(self, *, finished: bool = False, digest: str | None = None) -> None:
        run = Run(self.runs[self.run_id].started_at, time.time(), finished, digest)
        statement = "UPDATE runs SET seen_at = ?, finished = ?, digest = ? WHERE id = ?"
        self._write(statement, run.seen_at, finished, digest, self.run_id)
        self.runs[self.run_id] = run

    def _forfeit_from(self, stored: StoredBot, first: int) -> None:
        statement = """INSERT OR REPLACE INTO games (bot, game, outcome, note, requests)
                       VALUES (?, ?, 'forfeit', ?, x'')"""
        note = f"withdrawn: {stored.cause}"
        with self._writing():
            self._db.executemany(
                statement, ((stored.id, game, note) for game in range(first, self.games + 1))
            )
        self._recount(stored)

    def _recount(self, stored: StoredBot) -> None:
        query = "SELECT count(*), total(outcome = 'won') FROM games WHERE bot = ?"
        played, won = self._db.execute(query, (stored.id,)).fetchone()
        self.played[stored.id], self.won[stored.id] = played, int(won)


@contextmanager
def open_store(path: Path, terms: Terms, games: int, *, seed_was_drawn: bool) -> Iterator[Store]:
    """Be the file's only runner. The other arguments are used if the file is new.

    An older file is migrated in the first transaction, so it changes only if the run starts.
    """
    with only_runner(path), opening.explained(path):
        opening.holds_results(path)
        with closing(sqlite3.connect(path)) as connection:
            _wait_for_readers(connection, _MS_TO_WAIT_FOR_READERS)
            connection.execute("PRAGMA synchronous = FULL")
            if not schema.format_of(connection):
                connection.execute("BEGIN")
                schema.migrate(connection)
                settings = msgspec.to_builtins(terms) | {
                    "games": games,
                    "seed_was_drawn": seed_was_drawn,
                    "seed_was_shown": False,
                }
                settings["needs"] = ["boards"] if terms.boards else []
                rows = [(name, json.dumps(value)) for name, value in settings.items()]
                connection.executemany("INSERT INTO settings VALUES (?, ?)", rows)
                connection.commit()
            opening.check_format(path, schema.format_of(connection))
            with _journal_for(path, connection):
                connection.execute("BEGIN IMMEDIATE")
                schema.migrate(connection)
                yield Store(path, connection)


@contextmanager
def _journal_for(path: Path, connection: sqlite3.Connection) -> Iterator[None]:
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
            _wait_for_readers(connection, _MS_TO_WAIT_IF_OPTIONAL)
            connection.execute("PRAGMA journal_mode = DELETE")


def _wait_for_readers(connection: sqlite3.Connection, milliseconds: int) -> None:
    connection.execute(f"PRAGMA busy_timeout = {milliseconds:d}")
