"""Runs tournaments in the current folder, and reads what they leave."""

import csv
import io
import json
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from maifi_udp.tournament.api.exporting import EXPORTS, Format
from maifi_udp.tournament.api.reading import open_summary
from tests.support.processes import MAIFI, ROOT, background, cli, is_running, wait_for

SUPPORT = ROOT / "tests" / "support"


def python(*words):
    return shlex.join([sys.executable, *map(str, words)])


def scripted(*orders):
    return python("-S", SUPPORT / "scripted_bot.py", *orders)


def cup(*flags, db="cup.db", **options):
    return cli("tournament", "--db", db, *flags, **options).stdout


def started_cup(*flags, db="cup.db", **options):
    return background([*MAIFI, "tournament", "--db", db, *flags], **options)


@contextmanager
def contest(*flags):
    """The runner, and each remote entrant's port and secret."""
    with started_cup(*flags) as runner:
        invitations = {}
        while len(invitations) < flags.count("--remote"):
            line = runner.stdout.readline()
            assert line
            if " udp://" in line:
                name, address, secret = line.split()
                invitations[name] = int(address.rpartition(":")[2]), secret
        yield runner, invitations


def exported(db, output_format):
    """What `results` would print. Launching it is left to the tests of the command."""
    with open_summary(Path(db)) as results:
        EXPORTS[output_format].write(results, text := io.StringIO())
    return text.getvalue()


def rows(db="cup.db"):
    return list(csv.DictReader(io.StringIO(exported(db, Format.CSV))))


def summary(db="cup.db"):
    return json.loads(exported(db, Format.JSON))


def games(db="cup.db"):
    """All that is stored of each game, but for its timings."""
    query = "SELECT name, game, outcome, trail FROM games JOIN bots ON bot = id ORDER BY 1, 2"
    with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as connection:
        return connection.execute(query).fetchall()


def stored(db="cup.db"):
    with suppress(sqlite3.Error):
        return len(games(db))
    return 0


def outcomes(name, db="cup.db"):
    """By game. `won` and `mine` are both `played`."""
    return [
        "played" if outcome in ("won", "mine") else outcome
        for bot, _, outcome, _ in games(db)
        if bot == name
    ]


def noted_pids():
    return Path("pids").read_text().split() if Path("pids").exists() else []


def assert_all_gone(pids):
    assert pids
    wait_for(lambda: not any(map(is_running, pids)), seconds=15)


def query(statement, db="cup.db"):
    """Read or change the file, as a user with the sqlite3 command would."""
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(statement).fetchall()


def hand_in(name, bot_toml=None, **files):
    """A submission that has the scripted bot as `bot.py`."""
    folder = Path("teams", name)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(SUPPORT / "scripted_bot.py", folder / "bot.py")
    for file, text in (files | ({} if bot_toml is None else {"bot.toml": bot_toml})).items():
        (folder / file).write_text(text)
    return folder


def write_class(*lines, sandbox=False):
    """`cup.toml`, for the submissions in `teams`. With None, it says nothing of the sandbox."""
    usual = ['submissions = "teams/*"', f"command = {json.dumps(python('-S', 'bot.py'))}"]
    if sandbox is not None:
        usual.append(f"sandbox = {json.dumps(sandbox)}")
    Path("cup.toml").write_text("\n".join([*usual, *lines]))


def causes(db="cup.db"):
    return {bot["name"]: bot["withdrawal_cause"] for bot in summary(db)["bots"]}
