"""The results file's tables, and how an older file gets the newer ones.

A released format opens in every later release, and its tables and columns keep their meaning. So a
new format only adds, and comes with a fixture.

- `settings` has each `value` as JSON: the seed, the board, the clocks, `games` and the like.
  Without `score`, the file is scored by wins. Under the stop rule `games` is the cap, `settled`
  holds the games of each bot that may not be dropped, and `late_faults` any fault in a game that
  was. With stages, `games` is the highest game number, and `withdrawals` lists each as a bot's
  name, the stage's id, the first forfeit and the cause, while `bots` has the earliest. Likewise
  `stops` and `protected` stand in for `stopped_at` and `settled`, each as a name, a stage's id and
  a game. `seed_was_shown` is outside the digest, and is `PUBLISHED` once a league has published
  the file as its final. `was_extended` says that a complete file got more games, `awaited` lists
  the checks that the stop rule waits for, `tells_times` has it wait for an interval on time, and
  `unchanged_despite` has each bot's answer to changed files. Without `revision`, the rules for
  speed are the first. `network` has each remote entrant's link. `roster` is outside the digest too,
  and has a `RosterHeader`. A match is `in_rounds`, and `redeals` says how often each round got a
  new board.
- `bots`: a remote entrant has a `port`, a `secret`, and `dealt`, the last game shown. `stopped_at`
  is the last game under the stop rule, and `series` a seed of the bot's own. A bot of format 1 is
  known by its `fingerprint`. These are JSON: `files`, a stamp of each file that it is known by;
  `provisional`, the stages whose forfeits the next run takes back, with 0 for a file without
  stages; `changed_files`; `variant`, the name that a sweep copied, as `of`, and its `values`;
  `submission`, its `source`, `students`, the row of the first as `student`, `remarks`, and any
  `refusal` with a `version` and a `cause`; `faults`, by stage, the `kind` and `game` of the fault
  that it was withdrawn for.
- `games` and `launches` hold the `GameRecord` and `LaunchRecord` of model/records.py, which also
  says how `trail` and `requests` are packed. The column `barren` is the field `opened_nothing`.
- `boards` has each board file's `name`, and its `minefield` as rows with newlines between them.
- `stages` has `settings` as JSON: the board, the clocks, `points`, `variant` and `marking`.
  `stage_games` has their blocks of game numbers.
- `decisions` has each verdict of the stop rule, by the ids of two bots.
- `runs` has each use of the file, with times in seconds since 1970. It is `finished` if it left no
  game unplayed, and its `digest` is null if it was killed.
- `earlier_versions` has what is kept of a bot that was redone or removed.
"""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from maifi_udp.tournament.errors import DamagedFileError, ResultsFileError

FORMAT = 5
APPLICATION_ID = int.from_bytes(b"MAIF")
PUBLISHED = "published"

_FORMAT_1 = (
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
)

# Both are keyed by the format that added them.
_NEW_COLUMNS = {
    2: ("games.requests BLOB", "bots.files TEXT", "bots.series TEXT", "bots.stopped_at INTEGER"),
    3: (
        *("bots.version TEXT", "bots.provisional TEXT", "bots.changed_files TEXT"),
        *("launches.play_cpu_us INTEGER", "launches.timing TEXT"),
    ),
    4: ("games.odds REAL", "games.fatal_move INTEGER", "bots.variant TEXT", "bots.submission TEXT"),
    5: ("games.fault TEXT", "bots.faults TEXT"),
}
_NEW_TABLES: dict[int, dict[str, str]] = {}
_NEW_TABLES[2] = {
    "runs": """
        id INTEGER PRIMARY KEY,
        version TEXT NOT NULL,
        started_at REAL NOT NULL,
        seen_at REAL NOT NULL,
        finished INTEGER NOT NULL DEFAULT 0,
        digest TEXT""",
    "launches": """
        id INTEGER PRIMARY KEY,
        bot INTEGER NOT NULL REFERENCES bots,
        first_game INTEGER NOT NULL,
        games INTEGER NOT NULL,
        ending TEXT NOT NULL,
        cause TEXT NOT NULL,
        relaunched INTEGER NOT NULL,
        cpu_us INTEGER,
        peak_bytes INTEGER""",
    "boards": "game INTEGER PRIMARY KEY, name TEXT NOT NULL, minefield TEXT NOT NULL",
    "stages": "id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, settings TEXT NOT NULL",
    "stage_games": """
        first_game INTEGER PRIMARY KEY,
        last_game INTEGER NOT NULL,
        stage INTEGER NOT NULL REFERENCES stages""",
    "decisions": """
        stage INTEGER REFERENCES stages,
        a INTEGER NOT NULL REFERENCES bots,
        b INTEGER NOT NULL REFERENCES bots,
        verdict TEXT NOT NULL,
        decided_at INTEGER NOT NULL""",
}
_NEW_TABLES[3] = {
    "earlier_versions": """
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        version TEXT NOT NULL,
        games INTEGER NOT NULL,
        wins INTEGER NOT NULL""",
}


def format_of(connection: sqlite3.Connection) -> int:
    """0 for an empty file."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, to: int = FORMAT) -> None:
    """Bring an empty or older file to this format, within the caller's transaction."""
    found = format_of(connection)
    if found < 1:
        for statement in _FORMAT_1:
            connection.execute(statement)
    for number in range(max(found + 1, 2), to + 1):
        for table, _, column in (each.partition(".") for each in _NEW_COLUMNS[number]):
            connection.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
        for table, definition in _NEW_TABLES.get(number, {}).items():
            connection.execute(f"CREATE TABLE {table} ({definition})")
        connection.execute(f"PRAGMA user_version = {number}")


def read_as_current(connection: sqlite3.Connection, path: Path | None) -> None:
    """Make an older file look migrated to this connection alone. The file stays as it is."""
    if (found := format_of(connection)) > FORMAT:
        problem = f"{path} has the newer format {found}, and this release reads {FORMAT}"
        raise ResultsFileError(f"{problem}; upgrade maifi-udp", path=path)
    has = _columns_of_format(found)
    if any(_columns(connection, table) != columns for table, columns in has.items()):
        raise DamagedFileError(f"{path}: its tables are damaged; restore a copy", path=path)
    for table, columns in _columns_of_format(FORMAT).items():
        if table not in has:
            connection.execute(f"CREATE TEMP TABLE {table} ({', '.join(columns)})")
        elif blanks := ", ".join(f"NULL AS {name}" for name in columns if name not in has[table]):
            connection.execute(f"CREATE TEMP VIEW {table} AS SELECT *, {blanks} FROM main.{table}")


def _columns(connection: sqlite3.Connection, table: str) -> list[str]:
    return [name for _, name, *_ in connection.execute(f"PRAGMA main.table_info({table})")]


@cache
def _columns_of_format(number: int) -> dict[str, list[str]]:
    with closing(sqlite3.connect(":memory:")) as blank:
        migrate(blank, number)
        tables = blank.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {table: _columns(blank, table) for (table,) in tables}
