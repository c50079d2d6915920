"""Tournaments on boards from files."""

import shutil
from pathlib import Path

import pytest

from maifi_udp import Client
from maifi_udp.bots import ExactBot, play_game
from tests.support.processes import DATA, cli, refused
from tests.tournament.cups import (
    SUPPORT,
    contest,
    cup,
    games,
    outcomes,
    python,
    query,
    rows,
)


@pytest.fixture(autouse=True)
def _worlds(in_tmp):
    Path("worlds").mkdir()
    shutil.copy(DATA / "boards" / "small.mbf", "worlds/=w10.mbf")
    shutil.copy(DATA / "boards" / "small-world.txt", "worlds/=w2.txt")
    Path("worlds/already won.txt").write_text("*..o")
    Path("worlds/wide.txt").write_text("." * 20 + "*.*\n" + "o" + "." * 22)


FILES = ["'=w2.txt", "'=w10.mbf", "already won.txt", "wide.txt"]


def test_each_file_is_played_once_in_natural_order_and_then_needs_no_folder():
    plain = "plain=" + python(SUPPORT / "plain_bot.py", "{host}", "{port}")
    output = cup("--boards", "worlds", "--shard-games", 3, "--bot", "builtin:exact", "--bot", plain)
    assert "4 games of boards from files" in output
    assert "plain lost game 1 (=w2.txt), game 2 (=w10.mbf)" in output
    assert "seed" not in output
    assert [row["board"] for row in rows()] == FILES * 2
    assert [(row["outcome"], row["moves"]) for row in rows()[2::4]] == [("won", "0")] * 2

    shutil.rmtree("worlds")
    assert "4 to play" in cup("--bot", "twin=builtin:exact")
    assert [game[1:] for game in games()[:4]] == [game[1:] for game in games()[8:]]
    assert "all 12 games match" in cli("verify", "cup.db").stdout
    which = ("replay", "cup.db", "--bot", "plain", "--game", 1)
    assert cli(*which).stdout.startswith("plain, game 1 (=w2.txt): 5x3 with 4 mines")
    assert cli(*which, "--minefield").stdout.split() == ["*oooo", ".oooo", "**.*."]
    assert ' (=w2.txt)"' in cli("results", "cup.db", "--format", "html").stdout
    query("UPDATE boards SET name = 'another' WHERE game = 1")
    cli("verify", "cup.db", status=1)


def test_a_new_file_extends_it_and_a_changed_one_is_refused():
    flags = ("--boards", "worlds", "--bot", "builtin:simple")
    cup(*flags)
    Path("worlds/a.txt").write_text("*.")
    assert "kept 4 games from the file; 1 to play" in cup(*flags)
    assert [row["board"] for row in rows()] == [*FILES, "a.txt"]
    Path("worlds/a.txt").write_text(".*")
    assert "a.txt has changed" in refused("tournament", "--db", "cup.db", *flags)


def test_a_start_that_is_open_is_not_yet_a_game_under_way():
    with contest("--boards", "worlds/=w2.txt", "--remote", "a") as (_, invitations):
        port, secret = invitations["a"]
        with Client(port=port, session=secret) as client:
            assert (
                client.new_game().layout == client.new_game().layout == [" 1000", " 3211", "     "]
            )
            play_game(client, ExactBot, client.game_info())
    assert outcomes("a") == ["played"]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--boards worlds --preset expert", "leave out --preset"),
        ("--boards worlds --mines 0", "leave out --mines"),
        ("--boards worlds --games 5", "4 boards found"),
        ("--boards nowhere", "nowhere: No such file"),
        ("--boards empty", "empty holds no board files"),
        ("--boards shape.txt", "shape.txt is a shape"),
    ],
)
def test_a_mistake_is_one_line(flags, says):
    Path("empty").mkdir()
    Path("shape.txt").write_text("..")
    assert says in refused("tournament", *flags.split())


@pytest.mark.parametrize("outcome", ["forfeit", "crash"])
def test_a_board_that_is_won_as_it_stands_can_still_be_lost_undealt(outcome):
    hog = python("-Sc", "import time; x = b'x' * 100_000_000; time.sleep(9)")
    bot = ("bad=false",) if outcome == "forfeit" else (f"bad={hog}", "--memory", "80MB")
    cup("--boards", "worlds/already won.txt", "--bot", *bot)
    assert outcomes("bad") == [outcome]
    assert "matches its seed" in cli("verify", "cup.db").stdout
    assert "bad won 0 of 1 game" in cli("analyze", "cup.db").stdout
    assert f"{outcome} after 0 moves" in cli("replay", "cup.db", "--bot", "bad", "--game", 1).stdout
