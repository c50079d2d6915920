"""Reads a results file, also while a runner is writing to it."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import msgspec

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.deck import Deck, StoredBoard
from maifi_udp.tournament.model.entrants import Entrant, Link, LocalBot, RemoteEntrant
from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.model.records import Ending, GameRecord, KnownFiles, Withdrawal
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage, only_stage
from maifi_udp.tournament.model.terms import Terms
from maifi_udp.tournament.storage import opening, schema

_RECORD_COLUMNS = "game, outcome, moves, think_us, slowest_move_us, barren, note, trail, requests"
_BOT_COLUMNS = "id, name, command, fingerprint, files, port, secret, dealt, stopped_at, series"
# What the digest covers. Organisers have published digests, so a query may be added only if it
# finds no row in any earlier file.
_DIGESTED = (
    "SELECT name, value FROM settings WHERE name != 'seed_was_shown' ORDER BY name",
    "SELECT id, name, command, withdrawn_at, cause FROM bots ORDER BY id",
    """SELECT bot, game, outcome, moves, think_us, slowest_move_us, barren, note, trail, requests
       FROM games ORDER BY bot, game""",
    """SELECT bot, first_game, games, ending, cause, relaunched, cpu_us, peak_bytes
       FROM launches ORDER BY id""",
    "SELECT game, name, minefield FROM boards ORDER BY game",
    "SELECT id, stopped_at FROM bots WHERE stopped_at IS NOT NULL ORDER BY id",
    "SELECT stage, a, b, verdict, decided_at FROM decisions ORDER BY stage, a, b",
    "SELECT id, name, settings FROM stages ORDER BY id",
    "SELECT first_game, last_game, stage FROM stage_games ORDER BY first_game",
    "SELECT id, series FROM bots WHERE series IS NOT NULL ORDER BY id",
)
_ROWS_AT_ONCE = 1000


@dataclass
class StoredBot:
    """A row of the table `bots`."""

    id: int
    name: str
    #: Stored as an empty list for a remote entrant.
    command: list[str]
    fingerprint: dict[str, str]
    #: None for a bot of format 1, of which only the fingerprint is known.
    files: KnownFiles | None = None
    #: For a remote entrant: its invitation, and the last game that it was shown.
    port: int | None = None
    secret: str | None = None
    dealt: int = 0
    #: Its last game, once the stop rule needs no more of it.
    stopped_at: int | None = None
    #: The seed of its boards, if that is not the tournament's.
    series: str | None = None
    #: By the id of their stage.
    withdrawals: dict[int, Withdrawal] = field(default_factory=dict)

    @property
    def withdrawal(self) -> Withdrawal | None:
        """The earliest."""
        return min(self.withdrawals.values(), key=lambda each: each.first_forfeit, default=None)

    @property
    def is_remote(self) -> bool:
        return not self.command

    @property
    def file_stem(self) -> str:
        # The id tells apart names that differ only in case, or in what is replaced.
        return f"{self.id}-{re.sub(r'[^A-Za-z0-9_-]', '_', self.name)}"

    def entrant(self) -> Entrant:
        """As much of it as the file knows, which is not its folder or its variables."""
        axis: Literal["row", "column"] = "row" if self.fingerprint["x_axis"] == "row" else "column"
        replies = self.fingerprint["action_replies"] == str(True)
        if self.is_remote:
            link = Link.HTTP if "link" in self.fingerprint else Link.UDP
            return RemoteEntrant(name=self.name, x_axis=axis, action_replies=replies, link=link)
        return LocalBot(name=self.name, command=self.command, x_axis=axis, action_replies=replies)


class Run(NamedTuple):
    """One use of the file by a runner. Times are seconds since 1970."""

    started_at: float
    #: Its last sign of life.
    seen_at: float
    #: It ended with every bot's every game in the file.
    finished: bool
    #: Of the records as it left them. None while it runs, and if it was killed.
    digest: str | None


class LaunchTally(NamedTuple):
    """A bot's launches that ended in the same way."""

    ending: Ending
    cause: str
    relaunched: bool
    launches: int
    cpu_us: int | None
    peak_bytes: int | None


class Results:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection
        self.format = schema.format_of(connection)
        try:
            settings = {
                name: json.loads(value)
                for name, value in connection.execute("SELECT * FROM settings")
            }
            if needs := [need for need in settings.get("needs", ()) if need not in schema.FEATURES]:
                raise TournamentError(
                    f"{path} needs a newer release, for {needs!r}; upgrade maifi-udp"
                )
            #: With stages, it is only good for what they all share, such as the seed.
            self.terms = Terms.from_settings(settings)
            self.judging = msgspec.convert(settings, Judging)
            #: The highest game number. Under the stop rule it is the cap.
            self.games = msgspec.convert(settings["games"], int)
            self.stages = self._read_stages() or [only_stage(self.terms, self.games)]
            #: By name, the games that a bot keeps wherever the stop rule decides.
            self.settled = msgspec.convert(settings.get("settled", {}), dict[str, int])
            #: By name, the first fault of a bot that had played on past its stop, if it had one.
            self.late_faults = msgspec.convert(settings.get("late_faults", {}), dict[str, str])
            self.seed_was_drawn: bool = settings["seed_was_drawn"]
            #: A run has played every game, and printed the seed.
            self.seed_was_shown: bool = settings["seed_was_shown"]
            rows = connection.execute(f"SELECT {_BOT_COLUMNS} FROM bots ORDER BY id")
            self.bots = {stored.name: stored for stored in map(_stored_bot, rows)}
            self._read_withdrawals(settings.get("withdrawals"))
            self.deck = self._new_deck()
            rows = connection.execute(
                "SELECT id, started_at, seen_at, finished, digest FROM runs ORDER BY id"
            )
            self.runs = {row[0]: msgspec.convert(row[1:], Run, strict=False) for row in rows}
        except (msgspec.ValidationError, ValueError, KeyError, TypeError):
            raise TournamentError(f"{path}: its settings are damaged; restore a copy") from None

    @property
    def last_run(self) -> Run | None:
        return next(reversed(self.runs.values()), None)

    @property
    def path_as_argument(self) -> str:
        """So that no command takes it for a flag."""
        return f"./{self.path}" if str(self.path).startswith("-") else str(self.path)

    @property
    def has_a_secret_seed(self) -> bool:
        return self.seed_was_drawn and self.draws_boards

    @property
    def draws_boards(self) -> bool:
        return not all(stage.terms.from_files for stage in self.stages)

    @property
    def has_stages(self) -> bool:
        return self.stages[0].name is not None

    @property
    def blocks(self) -> list[range]:
        """All its game numbers, in order."""
        blocks = (block for stage in self.stages for block in stage.blocks)
        return sorted(blocks, key=lambda block: block.start)

    @property
    def was_finished(self) -> bool:
        """Its last run left every game of every bot in it. Format 1 does not say."""
        return self.last_run is not None and self.last_run.finished

    @property
    def highest_game(self) -> int:
        """That any bot has."""
        query = "SELECT max(game) FROM games WHERE bot = ? AND game <= ?"
        rows = (self._db.execute(query, (bot.id, self.games)) for bot in self.bots.values())
        return max((row.fetchone()[0] or 0 for row in rows), default=0)

    @cached_property
    def sheets(self) -> dict[str, Scoresheet]:
        """By name. This reads every game."""
        return {name: self._read_sheet(stored) for name, stored in self.bots.items()}

    @property
    def is_complete(self) -> bool:
        return not any(map(self.games_left, self.bots.values()))

    def last_game(self, stored: StoredBot) -> int:
        return self.games if stored.stopped_at is None else stored.stopped_at

    def games_left(self, stored: StoredBot) -> int:
        return self.games_planned(stored) - self.sheets[stored.name].games

    def games_planned(self, stored: StoredBot) -> int:
        return stored.stopped_at or sum(stage.games for stage in self.stages)

    def only(self, stage: PlannedStage) -> Self:
        """A view for reading, which has the games of this stage alone."""
        view = copy(self)
        view.stages = [stage]
        view.bots = {
            name: replace(
                stored, withdrawals={k: v for k, v in stored.withdrawals.items() if k == stage.id}
            )
            for name, stored in self.bots.items()
        }
        if "sheets" in vars(self):  # Else the view reads just its own, if it needs them.
            view.sheets = {name: sheet.only([stage]) for name, sheet in self.sheets.items()}
        return view

    def stage(self, name: str) -> PlannedStage:
        stages = {stage.name: stage for stage in self.stages if stage.name is not None}
        if name not in stages:
            cure = suggest(name, stages) if stages else "it has none, so leave out --stage"
            raise TournamentError(f"{self.path} has no stage {name!r}; {cure}")
        return stages[name]

    def describe_games(self) -> list[str]:
        """A line for each stage."""
        form = "up to {}, until decided" if self.judging.until_decided else "{}"
        return [form.format(stage.describe()) for stage in self.stages]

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

    def rows_to_export(
        self, stored: StoredBot, label: str, games: range
    ) -> Iterator[tuple[Any, ...]]:
        """In order, each as `label` and then the columns of the CSV export."""
        query = """SELECT ?, game, outcome, moves, think_us / 1e3, slowest_move_us / 1e3, note
                   FROM games WHERE bot = ? AND game >= ? AND game < ? ORDER BY game"""
        return self._db.execute(query, (label, stored.id, games.start, games.stop))

    def count_games(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM games").fetchone()[0])

    def launches(self, stored: StoredBot) -> list[LaunchTally]:
        """Commonest first. Those for games that were later forfeited do not count."""
        query = """SELECT ending, cause, relaunched, count(*), sum(cpu_us), max(peak_bytes)
                   FROM launches
                   WHERE bot = ? AND first_game BETWEEN ? AND ? AND first_game + (games > 0) <= ?
                   GROUP BY 1, 2, 3 ORDER BY 4 DESC, min(first_game)"""
        rows: list[Any] = []
        for stage in self.stages:
            withdrawal = stored.withdrawals.get(stage.id)
            until = withdrawal.first_forfeit if withdrawal else self.games + 1
            for ends in stage.ends:
                rows += self._db.execute(query, (stored.id, *ends, until))
        try:
            return msgspec.convert(rows, list[LaunchTally], strict=False)
        except msgspec.ValidationError:
            raise TournamentError(f"{self.path}: a launch is damaged; restore a copy") from None

    def digest(self) -> str:
        """SHA-256 of all the records, each row as a line of JSON."""
        digest, encoder = sha256(), msgspec.json.Encoder()
        for query in _DIGESTED:
            cursor = self._db.execute(query)
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                digest.update(encoder.encode_lines(rows))
        return digest.hexdigest()

    def boards(self, stage: PlannedStage) -> dict[int, StoredBoard]:
        """Those from files, by game and in order."""
        rows = self._db.execute("SELECT game, name, minefield FROM boards ORDER BY game")
        return {
            game: StoredBoard(*board)
            for game, *board in rows
            if stage.name is None or stage.block_of(game)
        }

    def _new_deck(self) -> Deck:
        series = {name: stored.series for name, stored in self.bots.items() if stored.series}
        rows = self._db.execute(
            "SELECT game, CAST(name AS TEXT), CAST(minefield AS TEXT) FROM boards"
        )
        return Deck(self.stages, {game: StoredBoard(*board) for game, *board in rows}, series)

    def _read_stages(self) -> list[PlannedStage]:
        stages = []
        query = "SELECT first_game, last_game FROM stage_games WHERE stage = ? ORDER BY 1"
        for number, name, text in self._db.execute("SELECT * FROM stages ORDER BY id").fetchall():
            terms, ends = json.loads(text), self._db.execute(query, (number,)).fetchall()
            fields = {"id": number, "name": name, "points": terms["points"], "ends": ends}
            stages.append(
                msgspec.convert(fields | {"terms": Terms.from_settings(terms)}, PlannedStage)
            )
        return stages

    def _read_withdrawals(self, by_stage: object) -> None:
        """The table `bots` has room for only one, so a file with stages has them in a setting."""
        query = "SELECT name, 0, withdrawn_at, cause FROM bots WHERE withdrawn_at IS NOT NULL"
        rows = (by_stage or []) if self.has_stages else self._db.execute(query).fetchall()
        for name, stage, first, cause in msgspec.convert(rows, list[tuple[str, int, int, str]]):
            self.bots[name].withdrawals[stage] = Withdrawal(first, cause)

    def _read_sheet(self, stored: StoredBot) -> Scoresheet:
        query = "SELECT game, outcome, think_us FROM games WHERE bot = ? AND game BETWEEN ? AND ?"
        sheet, stop = Scoresheet(), self.last_game(stored)
        try:
            for stage in self.stages:
                for first, last in stage.ends:
                    sheet.add(
                        self._db.execute(query, (stored.id, first, min(last, stop))), stage.id
                    )
        except (LookupError, TypeError, AttributeError):
            raise TournamentError(f"{self.path}: a game is damaged; restore a copy") from None
        return sheet

    def _record(self, row: tuple[Any, ...]) -> GameRecord:
        try:
            return msgspec.convert(("GameRecord", *row), GameRecord, strict=False)
        except msgspec.ValidationError:
            raise TournamentError(
                f"{self.path}: game {row[0]} is damaged; restore a copy"
            ) from None


def _stored_bot(row: tuple[Any, ...]) -> StoredBot:
    number, name, command, fingerprint, files, *rest = row
    known = None if files is None else msgspec.convert(json.loads(files), KnownFiles)
    return StoredBot(number, name, json.loads(command), json.loads(fingerprint), known, *rest)


@contextmanager
def open_results(path: Path) -> Iterator[Results]:
    """One consistent snapshot, for the length of the block. A runner uses `Store.snapshot`."""
    if not opening.holds_results(path):
        raise TournamentError(f"{path} is missing or empty; `maifi-udp tournament --db` makes one")
    with opening.reading(path) as connection:
        yield Results(path, connection)
