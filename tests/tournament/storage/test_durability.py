"""Games that were stored stay stored."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest

from maifi_udp.tournament.errors import InternalError, MachineError
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.storage.opening import explained
from maifi_udp.tournament.storage.store import open_store
from tests.support.processes import cli, wait_for
from tests.tournament.cups import cup, games, query, scripted, started_cup, stored
from tests.tournament.engine.ledger.contests import ledger_of


def test_neither_watching_nor_fingerprinting_the_file_drops_its_locks():
    cup("--games", 1, "--bot", "builtin:random")
    os.link("cup.db", "linked")
    flags = ("--games", 3, "--move-time", 5, "--watch", "--bot", "b=" + scripted("2=nap", "3=hang"))
    with started_cup(*flags) as runner:
        page = next(line.split()[1] for line in runner.stdout if line.startswith("watch: "))
        wait_for(Path("napping").exists)
        urllib.request.urlopen(page).close()
        # On closing, a connection that finds no other lock folds in the log and deletes it.
        query("SELECT count(*) FROM games")
        assert Path("cup.db-wal").exists()
        Path("awake").touch()
        wait_for(lambda: stored() >= 3)
        runner.send_signal(signal.SIGKILL)
    assert [game for name, game, *_ in games() if name == "b"][:2] == [1, 2]


@pytest.fixture
def store_on(stack, monkeypatch):
    """Gives a store, and a function that writes a game to it."""

    def store_on(*, local_disk):
        monkeypatch.setattr(
            "maifi_udp.tournament.storage.store.is_on_a_local_disk", lambda path: local_disk
        )
        store, ledger = stack.enter_context(open_store(Path("cup.db"), None)), ledger_of("a")

        def write(*records):
            for record in records:
                ledger.add("a", record)
            store.write(ledger.contest, ledger.changes)

        write()
        store.commit()
        return store, write

    return store_on


@pytest.mark.parametrize(("local_disk", "journal"), [(True, "wal"), (False, "delete")])
def test_every_commit_is_synced_and_only_a_local_disk_gets_a_write_ahead_log(
    store_on, local_disk, journal
):
    connection = store_on(local_disk=local_disk)[0]._db
    assert connection.execute("PRAGMA journal_mode").fetchone() == (journal,)
    assert connection.execute("PRAGMA synchronous").fetchone() == (3,)  # EXTRA
    assert connection.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_on_a_network_disk_a_slow_reader_only_delays_the_commit(store_on):
    store, write = store_on(local_disk=False)
    with closing(sqlite3.connect("cup.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM games").fetchall()
        write(GameRecord(1, Outcome.FORFEIT))
        store.commit(if_free=True)
    store.commit(if_free=True)
    assert stored() == 1


def test_nothing_is_stored_after_a_failure_since_that_would_leave_a_gap(store_on):
    store, write = store_on(local_disk=True)
    store._db.execute("PRAGMA max_page_count = 30")
    for game, trail in enumerate((bytes(1 << 20), b""), 1):
        with pytest.raises(MachineError, match="free some disk space"):
            write(GameRecord(game, Outcome.FORFEIT, trail=trail))


def test_a_mistake_in_our_own_sql_is_not_called_damage(store_on):
    store, _ = store_on(local_disk=True)
    with pytest.raises(InternalError, match="fault in maifi-udp"), explained(store.path):
        store._db.execute("SELECT nothing_of_the_kind FROM games")


@pytest.mark.parametrize("local_disk", [True, False])
def test_the_runners_own_process_may_open_its_files(store_on, local_disk):
    store, write = store_on(local_disk=local_disk)
    visitor = "import sqlite3; sqlite3.connect('cup.db').execute('SELECT * FROM games').fetchall()"
    for game in range(1, 4):
        write(GameRecord(game, Outcome.FORFEIT))
        store.commit()
        for file in Path().glob("cup.db*"):
            shutil.copy(file, "copy") if file.is_file() else None
        subprocess.run([sys.executable, "-S", "-c", visitor], check=True)
        assert Path("cup.db-wal").exists() == local_disk
    assert "a has played 3 of" in cli("results", "cup.db").stdout


def test_a_file_whose_writer_died_in_mid_commit_opens():
    cup("--games", 3, "--bot", "builtin:random")
    dies = """import os, sqlite3
db = sqlite3.connect('cup.db')
db.execute('PRAGMA cache_size = 1')
db.execute('UPDATE games SET trail = zeroblob(100000)')
os._exit(0)"""
    subprocess.run([sys.executable, "-S", "-c", dies], check=True)
    assert Path("cup.db-journal").exists()
    assert "all 3 games match" in cli("verify", "cup.db").stdout
