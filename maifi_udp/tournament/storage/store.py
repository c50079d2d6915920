"""The runner's side of a results file. Changes gather in a transaction until `commit`."""

import fcntl
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from maifi_udp.tournament.entrants import Entrant, LocalBot
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.storage import schema
from maifi_udp.tournament.storage.records import GameRecord, Outcome
from maifi_udp.tournament.storage.results import Results, StoredBot
from maifi_udp.tournament.terms import Terms


class Store(Results):
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        #: Games and wins so far, by bot id.
        self.played: Counter[int] = Counter()
        self.won: Counter[int] = Counter()
        for stored in self.bots.values():
            self._recount(stored)

    def add(self, stored: StoredBot, record: GameRecord) -> bool:
        """False if the file already has this game, which then stays as it is."""
        row = (stored.id, *astuple(record))
        with schema.explained(self.path):
            added = self._db.execute("INSERT OR IGNORE INTO games VALUES (?,?,?,?,?,?,?,?,?)", row)
        if not added.rowcount:
            return False
        self.played[stored.id] += 1
        self.won[stored.id] += record.outcome is Outcome.WON
        return True

    def commit(self) -> None:
        with schema.explained(self.path):
            self._db.commit()

    def missing(self, stored: StoredBot, games: range) -> list[int]:
        query = "SELECT game FROM games WHERE bot = ? AND game >= ? AND game < ?"
        kept = {game for (game,) in self._db.execute(query, (stored.id, games.start, games.stop))}
        return [game for game in games if game not in kept]

    def enter(self, entrant: Entrant, fingerprint: dict[str, str]) -> None:
        """Add a bot. If the file has one of this name, that loses its games and starts afresh."""
        name, command = entrant.name, entrant.command if isinstance(entrant, LocalBot) else []
        if old := self.bots.get(name):
            self._db.execute("DELETE FROM games WHERE bot = ?", (old.id,))
        number = old.id if old else len(self.bots) + 1
        self._db.execute(
            "INSERT OR REPLACE INTO bots (id, name, command, fingerprint) VALUES (?,?,?,?)",
            (number, name, json.dumps(command), json.dumps(fingerprint)),
        )
        self.bots[name] = StoredBot(number, name, list(command), fingerprint)
        self._recount(self.bots[name])

    def extend(self, games: int) -> None:
        first_new, self.games = self.games + 1, games
        _write_settings(self._db, games=games)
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

    def set_invitation(self, stored: StoredBot, port: int, secret: str) -> None:
        self._update(stored, port=port, secret=secret)

    def note_dealt(self, stored: StoredBot, game: int) -> None:
        self._update(stored, dealt=game)
        self.commit()

    def note_seed_shown(self) -> None:
        self.seed_was_shown = True
        _write_settings(self._db, seed_was_shown=True)
        self.commit()

    def _update(self, stored: StoredBot, **columns: object) -> None:
        for column, value in columns.items():
            with schema.explained(self.path):
                self._db.execute(f"UPDATE bots SET {column} = ? WHERE id = ?", (value, stored.id))
            setattr(stored, column, value)

    def _forfeit_from(self, stored: StoredBot, first: int) -> None:
        rows = ((stored.id, game) for game in range(first, self.games + 1))
        with schema.explained(self.path):
            self._db.executemany(
                "INSERT OR REPLACE INTO games (bot, game, outcome) VALUES (?, ?, 'forfeit')", rows
            )
        self._recount(stored)

    def _recount(self, stored: StoredBot) -> None:
        query = "SELECT count(*), total(outcome = 'won') FROM games WHERE bot = ?"
        played, won = self._db.execute(query, (stored.id,)).fetchone()
        self.played[stored.id], self.won[stored.id] = played, int(won)


def log_folder(path: Path) -> Path:
    return path.with_name(path.name + ".logs")


@contextmanager
def open_store(path: Path, terms: Terms, games: int, *, seed_was_drawn: bool) -> Iterator[Store]:
    """Be the file's only runner. The other arguments are used if the file is new."""
    with _only_runner(path), schema.explained(path):
        is_new = not schema.holds_results(path)
        with closing(sqlite3.connect(path)) as connection:
            if is_new:
                connection.execute("BEGIN")
                for statement in schema.SCHEMA:
                    connection.execute(statement)
                _write_settings(connection, **msgspec.to_builtins(terms), games=games)
                _write_settings(connection, seed_was_drawn=seed_was_drawn, seed_was_shown=False)
                connection.commit()
            # With a write-ahead log, readers never block the runner, and a commit needs no fsync.
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            try:
                yield Store(path, connection)
            finally:
                with suppress(sqlite3.Error):  # Back to a single file, unless someone is reading.
                    connection.rollback()
                    connection.execute("PRAGMA busy_timeout = 200")
                    connection.execute("PRAGMA journal_mode = DELETE")


def _write_settings(connection: sqlite3.Connection, **settings: object) -> None:
    rows = [(name, json.dumps(value)) for name, value in settings.items()]
    connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)


@contextmanager
def _only_runner(path: Path) -> Iterator[None]:
    # Not a lock on the file itself: on BSD and NFS that would clash with SQLite's own.
    folder = log_folder(path.resolve())
    try:
        folder.mkdir(exist_ok=True)
        lock = (folder / ".lock").open("w")
    except OSError as error:
        raise TournamentError(
            f"cannot write in {path.parent}: {error.strerror}; give --db a path that you can write"
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TournamentError(
                f"another runner is using {path}; wait for it, or give another --db"
            ) from None
        yield
