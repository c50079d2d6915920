"""Reads a results file, also while a runner is writing to it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.tournament.entrants import Entrant, LocalBot, RemoteEntrant
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.storage import schema
from maifi_udp.tournament.storage.records import GameRecord
from maifi_udp.tournament.terms import Terms

_RECORD_COLUMNS = "game, outcome, moves, think_us, slowest_move_us, barren, note, trail"


@dataclass
class StoredBot:
    """A row of the table `bots`."""

    id: int
    name: str
    #: Stored as an empty list for a remote entrant.
    command: list[str]
    fingerprint: dict[str, str]
    #: The first game that it forfeited by withdrawal, and why.
    withdrawn_at: int | None = None
    cause: str | None = None
    #: For a remote entrant: its invitation, and the last game that it was shown.
    port: int | None = None
    secret: str | None = None
    dealt: int = 0

    @property
    def is_remote(self) -> bool:
        return not self.command

    def entrant(self) -> Entrant:
        """As much of it as the file knows, which is not its folder or its variables."""
        axis: Literal["row", "column"] = "row" if self.fingerprint["x_axis"] == "row" else "column"
        replies = self.fingerprint["action_replies"] == str(True)
        if self.is_remote:
            return RemoteEntrant(name=self.name, x_axis=axis, action_replies=replies)
        return LocalBot(name=self.name, command=self.command, x_axis=axis, action_replies=replies)


class Results:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection
        schema.check_format(path, connection.execute("PRAGMA user_version").fetchone()[0])
        try:
            settings = {
                name: json.loads(value)
                for name, value in connection.execute("SELECT * FROM settings")
            }
            self.terms = msgspec.convert(settings, Terms)
            self.rules = self.terms.rules()
            self.games: int = settings["games"]
            self.seed_was_drawn: bool = settings["seed_was_drawn"]
            #: A run has played every game, and printed the seed.
            self.seed_was_shown: bool = settings["seed_was_shown"]
            self.bots = {
                name: StoredBot(number, name, json.loads(command), json.loads(fingerprint), *rest)
                for number, name, command, fingerprint, *rest in connection.execute(
                    "SELECT * FROM bots ORDER BY id"
                )
            }
        except (msgspec.ValidationError, ValueError, KeyError, TypeError):
            raise TournamentError(f"{path}: its settings are damaged; restore a copy") from None

    def bot(self, name: str) -> StoredBot:
        if name not in self.bots:
            raise TournamentError(f"{self.path} has no bot {name!r}; {suggest(name, self.bots)}")
        return self.bots[name]

    def records(self, stored: StoredBot, games: range | None = None) -> Iterator[GameRecord]:
        """In order of game."""
        first, stop = (0, 2**62) if games is None else (games.start, games.stop)
        query = f"SELECT {_RECORD_COLUMNS} FROM games WHERE bot = ? AND game >= ? AND game < ?"
        for row in self._db.execute(query + " ORDER BY game", (stored.id, first, stop)):
            yield self._record(row)

    def record(self, stored: StoredBot, game: int) -> GameRecord | None:
        return next(self.records(stored, range(game, game + 1)), None)

    def outcomes(self) -> Iterator[tuple[int, int, str, int]]:
        """Each game's bot, number, outcome and `think_us`, unchecked and in no order."""
        return self._db.execute("SELECT bot, game, outcome, think_us FROM games")

    def rows_to_export(self, stored: StoredBot, label: str) -> Iterator[tuple[object, ...]]:
        """A bot's games in order, each as `label` and then the columns of the CSV export."""
        query = """SELECT ?, game, outcome, moves, think_us / 1e3, slowest_move_us / 1e3, note
                   FROM games WHERE bot = ? ORDER BY game"""
        return self._db.execute(query, (label, stored.id))

    def _record(self, row: tuple[Any, ...]) -> GameRecord:
        try:
            return msgspec.convert(("GameRecord", *row), GameRecord, strict=False)
        except msgspec.ValidationError:
            raise TournamentError(
                f"{self.path}: game {row[0]} is damaged; restore a copy"
            ) from None


@contextmanager
def open_results(path: Path) -> Iterator[Results]:
    """One consistent snapshot of the file, for the length of the block."""
    if not schema.holds_results(path):
        raise TournamentError(f"{path} is missing or empty; `maifi-udp tournament --db` makes one")
    uri = path.absolute().as_uri() + "?mode=ro"
    with schema.explained(path), closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.execute("BEGIN")
        yield Results(path, connection)
