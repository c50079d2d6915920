"""`analyze` and `replay`, as commands."""

import csv
import io
import json
import re
import shlex
import shutil
from collections import Counter
from contextlib import chdir
from pathlib import Path

import pytest

from maifi_udp.boardfiles import read_board
from tests.support.processes import DATA, cli, refused
from tests.support.terminal import on_a_terminal
from tests.tournament.cups import cup, python, query, rows, scripted

pytestmark = pytest.mark.xdist_group("analyze")  # So that they share one tournament.

CLASSES = ["known_mine", "needless_guess", "riskier_guess", "safest_guess", "ungraded"]
NAIVE = "=my 'bot'"
CHEAT = """
from maifi_udp import Client
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve

with Client() as client:
    while (info := client.new_game()).state != "none":
        board = Board(resolve(), f"known/{info.game}")
        board.reveal(board.outline.cell(0, 0))
        info, field = client.reveal(0, 0), board.minefield()
        while info.state == "inprogress":
            info = client.reveal(*next((x, y) for x, y in info.cells() if field[y][x] == "."))
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("played")):
        Path("cup.toml").write_text(
            f"[[bot]]\nname = {json.dumps(NAIVE)}\ncommand = {json.dumps(scripted('3=crash'))}"
        )
        bots = (
            "--bot",
            "builtin:exact",
            "--bot",
            "builtin:simple",
            "--bot",
            "cheat=" + python("-c", CHEAT),
        )
        cup("cup.toml", "--seed", "known", "--games", 100, *bots)
    return folder / "cup.db"


@pytest.fixture(autouse=True)
def _a_copy(in_tmp, played):
    shutil.copy(played, "cup.db")


def analysis(*flags, db="cup.db"):
    return json.loads(cli("analyze", db, "--format", "json", *flags).stdout)


def guesses(*flags):
    return list(
        csv.DictReader(io.StringIO(cli("analyze", "cup.db", "--format", "csv", *flags).stdout))
    )


def test_json_and_csv_agree_with_the_results():
    found, each, games = analysis(), guesses(), rows()
    assert [bot["name"] for bot in found["bots"]] == ["cheat", "exact", "simple", NAIVE]
    for bot in found["bots"]:
        label = "'" + NAIVE if bot["name"] == NAIVE else bot["name"]
        own = [row for row in each if row["bot"] == label]
        assert list(bot["guesses"]) == list(bot["losses"]) == CLASSES
        assert +Counter(bot["guesses"]) == Counter(row["class"] for row in own)
        assert +Counter(bot["losses"]) == Counter(
            row["class"] for row in own if row["fatal"] == "1"
        )
        assert sum(bot["losses"].values()) == sum(
            (row["bot"], row["outcome"]) == (label, "mine") for row in games
        )
        low, high = bot["adjusted_ci95"]
        assert 0 <= low <= bot["adjusted_win_rate"] <= high <= 1
        assert low < high
        assert bot["too_lucky"] is (bot["name"] == "cheat")
    _, exact, simple, naive = found["bots"]
    assert exact["guesses"]["known_mine"] == exact["guesses"]["needless_guess"] == 0
    assert simple["guesses"]["needless_guess"] > 0 < naive["losses"]["known_mine"]
    rates = {bot["name"]: bot["adjusted_win_rate"] for bot in found["bots"]}
    assert len(found["pairs"]) == 6
    for pair in found["pairs"]:
        assert pair["adjusted_difference"] == pytest.approx(rates[pair["a"]] - rates[pair["b"]])
        assert pair["adjusted_ci95"][0] < pair["adjusted_difference"] < pair["adjusted_ci95"][1]
    alone = analysis("--bot", "simple")
    assert alone["bots"][0]["adjusted_win_rate"] == pytest.approx(simple["adjusted_win_rate"])
    assert (len(alone["bots"]), alone["pairs"]) == (1, [])


def test_the_table_gives_each_mistake_with_a_command_that_shows_it():
    assert "too lucky" in cli("analyze", "cup.db", "--bot", "cheat").stdout
    table = cli("analyze", "cup.db", "--bot", NAIVE).stdout
    assert "not always a mistake" in table
    assert re.search(r"no mine +1 ", table)
    mistakes = re.findall(r"move (\d+): (x=\d y=\d) had (.*)\n +maifi-udp (.*)", table)
    assert len(mistakes) == 5
    move, cell, odds, command = mistakes[0]
    shown = cli(*shlex.split(command)).stdout
    assert f"move {move}: reveal {cell}\nknown_mine: the cell had {odds}\n" in shown
    assert len(re.findall(r"^move \d+: ", shown, re.MULTILINE)) == 2


def test_saved_positions_are_those_of_the_mistakes_and_the_same_bot_repeats_them():
    mistakes = [
        row
        for row in guesses("--bot", NAIVE, "--save-boards", "out/new")
        if row["class"] in CLASSES[:2]
    ]
    assert len(list(Path("out/new").iterdir())) == len(mistakes) > 20
    first = mistakes[0]
    (file,) = Path("out/new").glob(
        f"*-game{first['game']}-move{first['move']}-{first['class']}.txt"
    )
    which = ("replay", "cup.db", "--bot", NAIVE, "--game", first["game"])
    assert cli(*which, "--position", first["move"]).stdout.split() == read_board(file).minefield

    file.write_text("*.o")
    cli("analyze", "cup.db", "--bot", NAIVE, "--save-boards", "out/new")
    assert (file.read_text(), len(list(Path("out/new").iterdir()))) == ("*.o", len(mistakes) + 1)

    cup("--boards", "out/new", "--bot", "b=" + scripted(), db="again.db")
    found = analysis(db="again.db")
    (bot,) = found["bots"]
    assert bot["guesses"]["known_mine"] + bot["guesses"]["needless_guess"] >= len(mistakes) - 10
    assert (bot["adjusted_win_rate"], bot["adjusted_ci95"], bot["too_lucky"]) == (None, None, False)
    assert "boards from files" in found["notes"][0]


def test_format_1_is_read_with_a_caveat():
    shutil.copy(DATA / "format-1.db", "cup.db")
    assert "does not hold the batches" in cli("analyze", "cup.db").stdout
    assert Path("cup.db").read_bytes() == (DATA / "format-1.db").read_bytes()


def test_replay_prints_any_stretch_of_a_game():
    which = ("replay", "cup.db", "--bot", "simple", "--game", 1)
    whole = cli(*which).stdout.split("\n\n")
    assert cli(*which, "--last", 3).stdout.split("\n\n") == [whole[0], *whole[-4:]]
    assert cli(*which, "--until", 4, "--last", 2).stdout.rstrip("\n").split("\n\n") == [
        whole[0],
        *whole[3:5],
    ]
    assert "o" not in cli(*which, "--position", 1).stdout
    assert cli(*which, "--position", 2).stdout.startswith("o")
    assert "\x1b[94m1\x1b[0m" in on_a_terminal(*which)


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("analyze cup.db --bot Exact", 'did you mean "exact"?'),
        ("analyze cup.db --save-boards cup.db", "cannot make the folder"),
        ("replay cup.db --bot exact --game 1 --position 999", "give --position one of them"),
        ("replay cup.db --bot exact --game 1 --until 999", "give --until one of them"),
        ("replay cup.db --bot exact --game 1 --position 1 --last 1", "give either alone"),
    ],
)
def test_a_mistake_is_one_line(command, says):
    assert says in refused(*command.split())


def test_a_record_that_does_not_replay_is_named():
    query("UPDATE games SET trail = x'0000' WHERE game = 7")
    assert "game 7 of" in refused("analyze", "cup.db")


def test_the_findings_do_not_depend_on_the_jobs():
    cup(
        "--games",
        200,
        "--preset",
        "intermediate",
        "--bot",
        "builtin:simple",
        "--bot",
        "builtin:random",
        db="more.db",
    )
    assert analysis("--jobs", 1, db="more.db") == analysis("--jobs", 2, db="more.db")
    query("UPDATE games SET trail = x'0000' WHERE game = 150", "more.db")
    assert "game 150 of" in refused("analyze", "more.db", "--jobs", 2)


def test_the_csv_is_utf_8_whatever_the_terminal_speaks():
    cup("--games", 3, "--mines", 30, "--bot", "李=builtin:random", db="named.db")
    done = cli("analyze", "named.db", "--format", "csv", env={"PYTHONIOENCODING": "cp1252"})
    assert done.stdout.splitlines()[1].startswith("李,")
