"""A file of each released format, which every later release must open whole."""

import re
import shutil
import socket
from pathlib import Path

import pytest

from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.storage.reader import open_results
from tests.support.processes import DATA, cli, refused
from tests.tournament.cups import cup, query, summary

FORMAT_1_COLUMNS = "bot, game, outcome, moves, think_us, slowest_move_us, barren, note, trail"
TABLES = "SELECT name, sql FROM sqlite_master ORDER BY name"


@pytest.mark.parametrize("number", [1, 2, 3])
def test_it_opens_whole_and_reading_changes_nothing(number):
    fixture = DATA / f"format-{number}.db"
    shutil.copy(fixture, "cup.db")
    assert "all 120 games match" in cli("verify", "cup.db").stdout
    assert "faulty forfeits from game 25" in cli("results", "cup.db").stdout
    assert "faulty" in cli("results", "cup.db", "--format", "html").stdout
    assert "crash after 1 move" in cli("replay", "cup.db", "--bot", "faulty", "--game", 2).stdout
    assert Path("cup.db").read_bytes() == fixture.read_bytes()
    assert list(Path().iterdir()) == [Path("cup.db")]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_it_can_be_extended_and_keeps_its_rows(number):
    shutil.copy(DATA / f"format-{number}.db", "cup.db")
    old_rows = f"SELECT {FORMAT_1_COLUMNS} FROM games WHERE game <= 30 AND bot <= 4 ORDER BY 1, 2"
    before = query(old_rows)
    bots = ("--bot", "builtin:exact", "--bot", "builtin:simple", "--bot", "builtin:random")
    assert "kept 124 games from the file; 36 to play" in cup("--games", 32, *bots)
    assert "all 160 games match" in cli("verify", "cup.db").stdout
    assert query(old_rows) == before
    assert query("SELECT count(*) FROM games WHERE requests IS NULL") == [(120 * (number == 1),)]
    assert query("PRAGMA user_version") == [(5,)]
    cup("--games", 1, "--bot", "builtin:random", db="fresh.db")
    assert query(TABLES) == query(TABLES, "fresh.db")


def test_a_run_that_cannot_start_undoes_its_migration():
    shutil.copy(DATA / "format-1.db", "cup.db")
    query("UPDATE settings SET value = 'true' WHERE name = 'seed_was_drawn'")
    before = query(TABLES)
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        squatter.bind(("127.0.0.1", 0))
        port = squatter.getsockname()[1]
        Path("cup.toml").write_text(f'[[bot]]\nname = "r"\nremote = true\nport = {port}')
        assert "in use" in refused("tournament", "cup.toml", "--db", "cup.db")
    assert (query("PRAGMA user_version"), query(TABLES)) == ([(1,)], before)


@pytest.mark.parametrize(
    ("feature", "says"),
    [
        (
            "2-stages",
            r"exact +13.5 +6 +7.5 .*simple played fresh boards.*absent forfeits every stage",
        ),
        ("3-speed", r"0.241 .* 592 µs.*-2.6 to .6.4.*simple takes 0.96 of exact's time"),
        ("4-race", r"best: b.kind=exact.*by 35.9 points .95% interval 27.9 to 43.0"),
        ("4-stages", r"mines=18: exact beats simple by 6.4 to 53.8 points .* at game 30"),
        ("2-stop-rule", r"exact beats simple by 0.05 to 25.88 points .* decided at game 120\)"),
    ],
)
def test_a_file_with_a_later_feature_keeps_its_verdicts_and_its_digest(feature, says):
    fixture = DATA / f"format-{feature}.db"
    shutil.copy(fixture, "cup.db")
    assert re.search(says, cli("results", "cup.db").stdout, re.DOTALL)
    cli("verify", "cup.db", "--digest", fixture.with_suffix(".digest").read_text())
    output = cup(*["--bot", "builtin:exact"] * (feature == "2-stages"))  # Not its missing bot.
    assert "; 0 to play" in output
    assert fixture.with_suffix(".digest").read_text().strip() in output


@pytest.mark.parametrize("number", [2, 3])
def test_resuming_keeps_the_digest_and_the_versions_even_of_a_bot_that_is_tried_again(number):
    shutil.copy(DATA / f"format-{number}.db", "cup.db")
    before, digest = summary()["bots"], (DATA / f"format-{number}.digest").read_text().strip()
    Path("absent").write_text("#!/bin/sh\nexit 1\n")
    Path("absent").chmod(0o755)
    output = cup("--bot", "builtin:exact", "--bot", "./absent")
    assert ("30 to play" in output, digest in output) == (True, True)
    assert summary()["bots"] == before


def test_a_race_with_the_luck_taken_out_and_boards_without_a_guess_replay_as_they_were_played():
    digest = (DATA / "format-5-speed.digest").read_text()
    assert (
        "all 64 games match" in cli("verify", DATA / "format-5-speed.db", "--digest", digest).stdout
    )


def test_format_3_keeps_its_traces():
    bots = {bot["name"]: bot for bot in summary(DATA / "format-3.db")["bots"]}
    assert [each["games"] for each in bots["simple"]["earlier_versions"]] == [5]
    assert bots["faulty"]["changed_files"] == ["net.pt"]


def test_format_5_keeps_the_kind_of_each_fault_and_its_digest():
    shutil.copy(DATA / "format-5.db", "cup.db")
    cli("verify", "cup.db", "--digest", (DATA / "format-5.digest").read_text())
    with open_results(Path("cup.db")) as file:
        contest = file.load()
    faults = contest.sheets["ann"].faults
    assert (faults[2].kind, faults[4].kind) == (FaultKind.EXITED, FaultKind.MOVE_TIME)
    assert contest.bots["ann"].withdrawal.fault.game == 17
    assert contest.bots["bo"].withdrawal.fault.kind is FaultKind.CANNOT_RUN
