"""The runner's side of a results file. Changes gather in a transaction until `commit`.

It keeps `sheets` up to date as games arrive, so nothing in a run reads the whole file twice.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from maifi_udp import __version__
from maifi_udp.machine import is_on_a_local_disk
from maifi_udp.tournament.deck import StoredBoard
from maifi_udp.tournament.entrants import Entrant, LocalBot
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.judging import Judging
from maifi_udp.tournament.storage import opening, schema
from maifi_udp.tournament.storage.locks import only_runner
from maifi_udp.tournament.storage.records import (
    FAULTS,
    NO_LONGER_NEEDED,
    Ending,
    GameRecord,
    KnownFiles,
    LaunchRecord,
    Outcome,
)
from maifi_udp.tournament.storage.results import Results, Run, StoredBot
from maifi_udp.tournament.storage.scoresheet import Scoresheet
from maifi_udp.tournament.terms import Terms

_MS_TO_WAIT_FOR_READERS = 60_000
_MS_TO_WAIT_IF_OPTIONAL = 100
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.5


class Store(Results):
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        #: The key in `runs` of this run, once it has begun.
        self.run_id = max(self.runs, default=0) + 1
        self._failure: TournamentError | None = None

    def snapshot(self) -> AbstractContextManager[Results]:
        """For any thread to enter. Its sheets may be a little ahead of its records, or behind."""
        sheets = {name: sheet.copy() for name, sheet in self.sheets.items()}

        @contextmanager
        def read() -> Iterator[Results]:
            with opening.reading(self.path) as connection:
                results = Results(self.path, connection)
                results.sheets = sheets
                yield results

        return read()

    def last_to_play(self, stored: StoredBot) -> int:
        """Any game of the bot after this one is forfeit, or is not needed."""
        last = self.last_game(stored)
        return last if stored.withdrawn_at is None else min(last, stored.withdrawn_at - 1)

    def missing(self, stored: StoredBot, games: range) -> list[int]:
        """Those of these games that the bot has yet to play."""
        wanted = range(games.start, min(games.stop, self.last_to_play(stored) + 1))
        return [game for game in wanted if self.sheets[stored.name].outcome(game) is None]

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
        """False if the bot was not to play this game, or has it already."""
        sheet, game = self.sheets[stored.name], record.game
        if game > self.last_to_play(stored) or sheet.outcome(game) is not None:
            return False
        self._write("INSERT INTO games VALUES (?,?,?,?,?,?,?,?,?,?)", stored.id, *astuple(record))
        sheet.add([(game, record.outcome, record.think_us)])
        return True

    def add_launch(self, stored: StoredBot, launch: LaunchRecord) -> None:
        self._write(
            "INSERT INTO launches VALUES (NULL,?,?,?,?,?,?,?,?)", stored.id, *astuple(launch)
        )
        if stored.stopped_at is not None:
            self._cut_launches(stored, stored.stopped_at)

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
        self.sheets[name] = Scoresheet()

    def set_files(self, stored: StoredBot, files: KnownFiles) -> None:
        text = json.dumps(msgspec.structs.asdict(files))
        self._write("UPDATE bots SET files = ? WHERE id = ?", text, stored.id)
        stored.files = files

    def add_boards(self, boards: Sequence[StoredBoard]) -> None:
        """Those of games 1 and up. The ones that the file has already stay as they are."""
        for game, board in enumerate(boards, 1):
            self._write("INSERT OR IGNORE INTO boards VALUES (?,?,?)", game, *board)

    def aim(self, games: int, judging: Judging, *, has_new_bots: bool) -> None:
        """Say what the file is to hold. With a new aim, the stop rule starts over."""
        if (games, judging) == (self.games, self.judging) and not has_new_bots:
            return
        for name, value in msgspec.structs.asdict(judging).items():
            self._set(name, value)
        self._set("games", games)
        if judging.until_decided:
            # It may now decide earlier, and must not drop the games of an earlier aim.
            self.settled = {name: sheet.highest_game for name, sheet in self.sheets.items()}
            self._set("settled", self.settled)
            self._set("needs", [*_needs(self.terms), "stop_rule"])
        self.games, self.judging = games, judging
        for stored in self.bots.values():
            self._update(stored, stopped_at=None)
            self.forfeit_through(stored, self._last_forfeit(stored))

    def withdraw(self, stored: StoredBot, first_forfeit: int, cause: str) -> None:
        """Every game from this one on is forfeit, even if a parallel shard has played it.

        That way the results are those of playing the games in order, whatever `--jobs` is.
        """
        is_first = stored.withdrawn_at is None or first_forfeit < stored.withdrawn_at
        if is_first and not self._is_past_the_stop(stored, first_forfeit):
            last = self._last_forfeit(stored)
            self._update(stored, withdrawn_at=first_forfeit, cause=cause)
            self._drop_games_after(stored, first_forfeit - 1)
            self.forfeit_through(stored, last)

    def withdraw_unfit(self, stored: StoredBot, reason: str) -> None:
        """Forfeit what a bot that cannot run has yet to play, if anything."""
        if (first := self.sheets[stored.name].unbroken + 1) <= self.last_to_play(stored):
            self.withdraw(stored, first, f"it cannot run: {reason}")

    def forfeit_through(self, stored: StoredBot, last: int) -> None:
        """If the bot is withdrawn, store its forfeits up to this game."""
        if stored.withdrawn_at is None:
            return
        sheet, note = self.sheets[stored.name], f"withdrawn: {stored.cause}"
        games = range(max(stored.withdrawn_at, sheet.highest_game + 1), last + 1)
        statement = "INSERT INTO games (bot, game, outcome, note, requests) VALUES (?,?,?,?,x'')"
        with self._writing():
            self._db.executemany(statement, ((stored.id, n, "forfeit", note) for n in games))
        sheet.add((game, Outcome.FORFEIT, 0) for game in games)

    def stop(self, stored: StoredBot, last: int) -> None:
        """Make this the bot's last game. How far beyond it a shard had got must leave no trace."""
        self._update(stored, stopped_at=last)
        if stored.withdrawn_at is not None and self._is_past_the_stop(stored, stored.withdrawn_at):
            self._update(stored, withdrawn_at=None, cause=None)
        self._drop_games_after(stored, last)
        self._cut_launches(stored, last)
        self.forfeit_through(stored, last)

    def set_decisions(self, decisions: Iterable[tuple[str, str, str, int]]) -> None:
        """Each is two bots' names, their verdict, and the game at which it came."""
        self._write("DELETE FROM decisions")
        for a, b, *rest in decisions:
            statement = "INSERT INTO decisions VALUES (NULL,?,?,?,?)"
            self._write(statement, self.bots[a].id, self.bots[b].id, *rest)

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

    def _last_forfeit(self, stored: StoredBot) -> int:
        """The stop rule asks for forfeits as it needs them, since its cap is seldom reached."""
        if self.judging.until_decided and stored.stopped_at is None:
            return self.sheets[stored.name].highest_game
        return self.last_game(stored)

    def _is_past_the_stop(self, stored: StoredBot, first_forfeit: int) -> bool:
        """Whether a withdrawal rests on anything that happened after the bot's last game."""
        if (last := stored.stopped_at) is None:
            return False
        ends_in_a_fault = self.sheets[stored.name].outcome(last) in FAULTS
        return first_forfeit > last + ends_in_a_fault

    def _drop_games_after(self, stored: StoredBot, last: int) -> None:
        if self._write("DELETE FROM games WHERE bot = ? AND game > ?", stored.id, last):
            self.sheets[stored.name] = self._read_sheet(stored)

    def _cut_launches(self, stored: StoredBot, last: int) -> None:
        self._write("DELETE FROM launches WHERE bot = ? AND first_game > ?", stored.id, last)
        own = "WHERE bot = ? AND first_game + games >"
        self._write(f"UPDATE launches SET relaunched = 0 {own} ?", stored.id, last)
        self._write(
            f"UPDATE launches SET games = ? - first_game, ending = ?, cause = ? {own} ?",
            *(last + 1, Ending.INTERRUPTED, NO_LONGER_NEEDED, stored.id, last + 1),
        )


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
                settings["needs"] = _needs(terms)
                rows = [(name, json.dumps(value)) for name, value in settings.items()]
                connection.executemany("INSERT INTO settings VALUES (?, ?)", rows)
                connection.commit()
            opening.check_format(path, schema.format_of(connection))
            with _journal_for(path, connection):
                connection.execute("BEGIN IMMEDIATE")
                schema.migrate(connection)
                yield Store(path, connection)


def _needs(terms: Terms) -> list[str]:
    return ["boards"] if terms.boards else []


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
