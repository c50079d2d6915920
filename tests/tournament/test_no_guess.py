"""Tournaments on seeded boards that logic alone wins."""

import hashlib
import json
from pathlib import Path

import pytest

from maifi_udp.boardfiles.making import no_guess_board
from maifi_udp.game.rules import resolve
from maifi_udp.tournament import Stage, Tournament
from tests.support.processes import DATA, cli, refused
from tests.tournament.cups import cup, games, query, summary


def test_they_are_the_boards_that_the_seed_writes_to_files():
    board = ("--preset", "intermediate", "--mines", 50, "--seed", "s", "--no-guess")
    cup(*board, "--games", 9, "--bot", "builtin:exact")
    cli("boards", "files", *board, "--count", 9)
    cup("--boards", "files", "--bot", "builtin:exact", db="files.db")
    assert games() == games("files.db")
    assert (summary()["no_guess"], summary()["bots"][0]["wins"]) == (True, 9)
    cli("verify", "cup.db")
    cli("replay", "cup.db", "--bot", "exact", "--game", 9)
    (bot,) = json.loads(cli("analyze", "cup.db", "--format", "json").stdout)["bots"]
    assert (sum(bot["guesses"].values()), bot["adjusted_win_rate"]) == (0, None)
    cup("--games", 12)
    assert summary()["bots"][0]["wins"] == 12


def test_a_seed_keeps_its_board():
    rules = resolve(preset="expert", first_click="opening")
    boards = [no_guess_board(rules, str(seed)) for seed in range(10)]
    assert (
        hashlib.sha256(repr(boards).encode()).hexdigest()
        == "94f879a35cff67a214a892c9b04065d70d58fd7160e0e21485e643f236a34cb5"
    )


def test_one_stage_can_have_them_and_its_race_is_played_for_real():
    stages = [Stage(name="luck"), Stage(name="logic", no_guess=True)]
    settings = {"mines": 20, "games": 16, "seed": 1, "score": "speed", "db": "cup.db"}
    results = Tournament(bots={"a": "builtin:exact"}, stages=stages, **settings).run().to_dict()
    luck, logic = results["stages"]
    assert (luck["luck_removed"], logic["luck_removed"]) == (True, False)
    assert luck["bots"][0]["wins"] < logic["bots"][0]["wins"] == 16


def test_finding_them_is_on_no_clock():
    """A board of these takes many times as long to find as the bot has for it."""
    board = ("--preset", "expert", "--mines", 125, "--seed", 1, "--no-guess", "--games", 1)
    cup(*board, "--bot", "builtin:exact", "--game-time", "90ms")
    assert query("SELECT outcome FROM games") == [("won",)]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (("--score", "odds"), "have no odds"),
        (("--first-click", "none"), "needs a safe start"),
        (("--boards", DATA / "boards"), "leave out --no-guess"),
        (("--width", 2, "--height", 2, "--mines", 1), "use fewer mines"),
    ],
)
def test_what_cannot_go_with_them_is_refused_before_a_file_is_made(flags, says):
    assert says in refused("tournament", "--no-guess", "--db", "cup.db", *flags)
    assert not Path("cup.db").exists()


def test_a_file_keeps_its_kind_of_board():
    cup("--games", 1, "--bot", "builtin:exact")
    assert "--no-guess was False" in refused("tournament", "--db", "cup.db", "--no-guess")
