"""Reads a results file, also while a runner is writing to it."""

import sqlite3
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from hashlib import sha256
from itertools import repeat
from pathlib import Path
from typing import Annotated, Any

import msgspec

from maifi_udp.tournament.errors import DamagedFileError, ResultsFileError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.records import GameRecord, LaunchRecord, Outcome, unpack_requests
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import stage_of
from maifi_udp.tournament.storage import opening, rows, schema

_RECORD_COLUMNS = "game, outcome, moves, think_us, slowest_move_us, barren, note, trail, requests"
_LAUNCH_COLUMNS = "first_game, games, ending, cause, relaunched, cpu_us, peak_bytes"
_OF_A_BOT = "FROM games WHERE bot = ? AND game >= ? AND game < ? ORDER BY game"
# What the digest covers. Organisers have published digests, so a query may be added only if it
# finds no row in any earlier file.
_DIGESTED = (
    "SELECT name, value FROM settings WHERE name NOT IN ('seed_was_shown', 'roster') ORDER BY name",
    "SELECT id, name, command, withdrawn_at, cause FROM bots ORDER BY id",
    f"SELECT bot, {_RECORD_COLUMNS} FROM games ORDER BY bot, game",
    f"SELECT bot, {_LAUNCH_COLUMNS} FROM launches ORDER BY id",
    "SELECT game, name, minefield FROM boards ORDER BY game",
    "SELECT id, stopped_at FROM bots WHERE stopped_at IS NOT NULL ORDER BY id",
    "SELECT stage, a, b, verdict, decided_at FROM decisions ORDER BY stage, a, b",
    "SELECT id, name, settings FROM stages ORDER BY id",
    "SELECT first_game, last_game, stage FROM stage_games ORDER BY first_game",
    "SELECT id, series FROM bots WHERE series IS NOT NULL ORDER BY id",
    "SELECT name, version, games, wins FROM earlier_versions ORDER BY id",
    "SELECT id, changed_files FROM bots WHERE changed_files IS NOT NULL ORDER BY id",
    "SELECT play_cpu_us, timing FROM launches WHERE timing IS NOT NULL ORDER BY id",
    # As a whole number, since libraries differ in how they spell a small fraction.
    "SELECT CAST(round(odds * 1e12) AS INTEGER), fatal_move FROM games WHERE odds IS NOT NULL "
    "ORDER BY bot, game",
    "SELECT id, variant FROM bots WHERE variant IS NOT NULL ORDER BY id",
    "SELECT bot, game, fault FROM games WHERE fault IS NOT NULL ORDER BY bot, game",
)
# Before format 5 every fault had a note, and only that tells its kind.
_FAULT = f"""coalesce(fault, CASE
    WHEN note GLOB 'too late: *' THEN '{FaultKind.LATE}'
    WHEN note GLOB 'later, a *' OR outcome IN ('timeout', 'crash') THEN '{FaultKind.UNKNOWN}'
END)"""
_Odds = Annotated[float, msgspec.Meta(ge=0, le=1)] | None
# For each column: the aggregate that joins a stretch of games, and what splits that again.
_LISTS: dict[str, tuple[str, Callable[[str], list[Any]]]] = {
    **{
        name: (f"'[' || group_concat({name}) || ']'", msgspec.json.Decoder(list[int]).decode)
        for name in ("game", "moves", "think_us", "slowest_move_us")
    },
    "outcome": ("group_concat(outcome)", partial(str.split, sep=",")),
    "note": ("json_group_array(CAST(note AS TEXT))", msgspec.json.decode),
    # Few games have one, so this lists only those that may, each with its note and its number.
    "note, fault": (
        f"json_group_array(json_array({_FAULT}, CAST(note AS TEXT), game)) FILTER "
        "(WHERE note NOTNULL OR fault NOTNULL)",
        msgspec.json.Decoder(list[tuple[FaultKind | None, str | None, int]]).decode,
    ),
    "odds": ("json_group_array(odds)", msgspec.json.Decoder(list[_Odds]).decode),
}
_ROWS_AT_ONCE = 1000
_GAMES_FOR_MOVE_TIMES = 500


class ResultsFile:
    """A connection to the results that are kept at `path`, or that have no file."""

    def __init__(self, path: Path | None, connection: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection

    @property
    def path_as_argument(self) -> str:
        """The file's path, spelt so that no command takes it for a flag."""
        return f"./{self.path}" if str(self.path).startswith("-") else str(self.path)

    @property
    def is_blank(self) -> bool:
        """Whether the file's first runner made it, and then could not start."""
        query = "SELECT 1 FROM settings UNION SELECT 1 FROM bots"
        return self._db.execute(query).fetchone() is None

    def private_copy(self, path: Path | None) -> "ResultsFile":
        """A copy in a temporary file with no name, which goes when the copy does."""
        db = sqlite3.connect("", check_same_thread=False)
        self._db.backup(db)
        return _owning(path, db)

    def __reduce__(self) -> tuple[object, ...]:
        return _from_bytes, (self.path, self._db.serialize())

    def load(self, *, with_sheets: bool = True) -> Contest:
        """Making the scoresheets reads every game. Without them, `sheets` is empty."""
        with self._unless_damaged("its settings are"):
            contest = rows.read_contest(self._db)
        if with_sheets:
            with self._unless_damaged("a game or a launch is"):
                self._read_sheets(contest)
        return contest

    def records(self, entry: Entry, games: range) -> Iterator[GameRecord]:
        """In order of game."""
        for row in self._select(f"{_RECORD_COLUMNS}, odds, fatal_move, {_FAULT}", entry, games):
            try:
                yield msgspec.convert(("GameRecord", *row), GameRecord, strict=False)
            except msgspec.ValidationError:
                raise self._damaged(f"game {row[0]} is") from None

    def record(self, entry: Entry, game: int) -> GameRecord | None:
        return next(self.records(entry, range(game, game + 1)), None)

    def columns(self, entry: Entry, games: range, *names: str) -> Iterator[list[list[Any]]]:
        """For each stretch of these games in order, a list of its values in each named column.

        Fetching each game by itself would take twice as long.
        """
        aggregates, splitters = zip(*(_LISTS[name] for name in names), strict=True)
        query = (
            f"SELECT count(*), {', '.join(aggregates)} FROM (SELECT {', '.join(names)} {_OF_A_BOT})"
        )
        (last,) = self._db.execute(
            "SELECT max(game) FROM games WHERE bot = ? AND game < ?", (entry.id, games.stop)
        ).fetchone()
        with self._unless_damaged("a game is"):
            for start in range(games.start, int(last or 0) + 1, _ROWS_AT_ONCE):
                stretch = entry.id, start, min(games.stop, start + _ROWS_AT_ONCE)
                count, *texts = self._db.execute(query, stretch).fetchone()
                if count:
                    yield [split(text) for split, text in zip(splitters, texts, strict=True)]

    def move_times(self, contest: Contest, name: str) -> list[int]:
        """The microseconds of each request that changed the board, in an even sample of games.

        The request that never came, in a game that ran out of time, counts with the time it had.
        """
        sheet = contest.sheets[name]
        query = "SELECT requests, outcome, think_us FROM games WHERE bot = ? AND game = ?"
        step = 1 + (sheet.games - 1) // _GAMES_FOR_MOVE_TIMES
        bot = contest.bots[name].id
        times = []
        with self._unless_damaged("a game is"):
            for block in contest.blocks_of(name):
                for game in range(block.start, min(block.stop, sheet.highest_game + 1), step or 1):
                    for requests, outcome, whole in self._db.execute(query, (bot, game)):
                        own = [each.micros for each in unpack_requests(requests or b"")]
                        times += own
                        if outcome == Outcome.TIMEOUT and requests is not None:
                            times.append(whole - sum(own))
        return times

    @property
    def keeps_its_runs(self) -> bool:
        """Format 1 has no record of the runs that wrote it."""
        return schema.format_of(self._db) > 1

    def count_games(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM games").fetchone()[0])

    def digest(self) -> str:
        """SHA-256 of the rows of `_DIGESTED`, each a line of compact JSON with blobs in Base64."""
        digest = sha256()
        encoder = msgspec.json.Encoder()
        for query in _DIGESTED:
            cursor = self._db.execute(query)
            while some := cursor.fetchmany(_ROWS_AT_ONCE):
                digest.update(encoder.encode_lines(some))
        return digest.hexdigest()

    def _read_sheets(self, contest: Contest) -> None:
        by_id = {}
        for name, entry in contest.bots.items():
            contest.sheets[name] = by_id[entry.id] = sheet = Scoresheet()
            sheet.lacks_launches = not contest.runs  # Format 1 has neither.
            for games in contest.blocks_of(name):
                self._fill(sheet, entry, games, stage_of(contest.stages, games.start).settings)
        query = f"SELECT bot, {_LAUNCH_COLUMNS}, play_cpu_us, timing FROM launches ORDER BY id"
        for bot, *row in self._db.execute(query):
            launch = msgspec.convert(["LaunchRecord", *row], LaunchRecord, strict=False)
            launch.cause = sys.intern(launch.cause)  # A bot may have a launch for every game.
            by_id.get(bot, Scoresheet()).launches.append(launch)

    def _fill(self, sheet: Scoresheet, entry: Entry, games: range, settings: StageSettings) -> None:
        rule = settings.grader()
        names = ["game", "outcome", "think_us", "note, fault"]
        if rule:
            names.append("odds")
        for numbers, outcomes, times, noted, *odds in self.columns(entry, games, *names):
            faults = {game: Fault(kind, note or "", game) for kind, note, game in noted if kind}
            each_fault = map(faults.get, numbers) if faults else repeat(None)
            sheet.add(zip(numbers, outcomes, times, each_fault, strict=False), settings.game_time)
            if rule:
                sheet.grade(numbers, map(rule, outcomes, times, *odds))

    def _select(self, columns: str, entry: Entry, games: range) -> Iterator[Any]:
        return self._db.execute(
            f"SELECT {columns} {_OF_A_BOT}", (entry.id, games.start, games.stop)
        )

    @contextmanager
    def _unless_damaged(self, what: str) -> Iterator[None]:
        try:
            yield
        except (
            msgspec.DecodeError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            OverflowError,
        ):
            raise self._damaged(what) from None

    def _damaged(self, what: str) -> DamagedFileError:
        return DamagedFileError(f"{self.path}: {what} damaged; restore a copy", path=self.path)


def _owning(path: Path | None, db: sqlite3.Connection) -> ResultsFile:
    schema.read_as_current(db, path)
    weakref.finalize(file := ResultsFile(path, db), db.close)
    return file


def _from_bytes(path: Path | None, content: bytes) -> ResultsFile:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.deserialize(content[:18] + b"\1\1" + content[20:])  # These two would ask for a log.
    return _owning(path, db)


@contextmanager
def open_if_any(path: Path) -> Iterator[ResultsFile | None]:
    """One consistent snapshot for the length of the block, or None if there are no results yet."""
    if not opening.holds_results(path):
        yield None
        return
    with opening.reading(path) as connection:
        schema.read_as_current(connection, path)
        file = ResultsFile(path, connection)
        yield None if file.is_blank else file


@contextmanager
def open_results(path: Path) -> Iterator[ResultsFile]:
    with open_if_any(path) as file:
        if file is None:
            problem = Message("{} is missing or empty; a tournament with {db} makes one", path)
            raise ResultsFileError(problem, path=path)
        yield file


def stored_contest(path: Path) -> Contest | None:
    """The contest without its games. None if there is no results file yet."""
    with open_if_any(path) as file:
        return file.load(with_sheets=False) if file else None


def copy_results(path: Path, copy: Path) -> None:
    """Into one new file, as they are at one moment. Nothing is done if there are none yet."""
    if opening.holds_results(path):
        copy.touch(mode=0o600)
        with opening.reading(path) as connection, closing(sqlite3.connect(copy)) as target:
            connection.backup(target)
            target.execute("PRAGMA journal_mode = DELETE")
