from itertools import count
from pathlib import Path

import pytest

from maifi_udp.boardfiles.making import no_guess_board
from maifi_udp.game.board import Board
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import resolve
from tests.support.processes import ROOT, cli, refused
from tests.tournament.cups import cup, rows

pytestmark = pytest.mark.usefixtures("in_tmp")


def written(folder):
    return [Path(folder, f"board-{number}.txt").read_text().split() for number in (1, 2, 3)]


def test_boards_are_those_of_the_seed():
    flags = ("--count", 3, "--seed", "s", "--preset", "intermediate")
    for _ in range(2):
        cli("boards", "plain", *flags)
    rules = resolve(preset="intermediate")
    assert written("plain") == [Board(rules, f"s/{number}").minefield() for number in (1, 2, 3)]
    assert "give a new folder" in refused("boards", "plain", "--seed", "other")

    cli("boards", "started", *flags, "--first-click", "opening")
    for minefield in written("started"):
        assert Board(resolve(minefield=minefield), "").view().layout[7][7] == "0"


@pytest.mark.parametrize(
    "flags",
    [
        ("--preset", "expert"),
        ("--board", ROOT / "examples" / "ring.txt"),
        ("--first-click", "safe"),
    ],
)
def test_exact_wins_every_no_guess_board_without_a_guess(flags):
    cli("boards", "logic", "--count", 12, "--no-guess", "--seed", 1, *flags)
    assert all("".join(minefield).count("o") == 1 for minefield in written("logic"))
    cup("--boards", "logic", "--bot", "builtin:exact")
    assert [row["outcome"] for row in rows()] == ["won"] * 12
    assert len(cli("analyze", "cup.db", "--format", "csv").stdout.splitlines()) == 1


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--no-guess --width 2 --height 2 --mines 1", "use fewer mines"),
        ("--no-guess --first-click none", "needs a safe start"),
        ("--mines 81", "0 to 80"),
        ("--mines 0", "at least one"),
        ("--count 0", "--count"),
    ],
)
def test_rules_that_give_no_board(flags, says):
    assert says in refused("boards", "none", *flags.split())
    assert not Path("none").exists()


def test_drawing_stops_in_time_however_slow_it_is():
    rules = resolve(preset="expert", mines=200, first_click="opening")
    with pytest.raises(RulesError, match=r"none of \d boards"):
        no_guess_board(rules, "s", clock=count().__next__)
