"""Reading results. Most of it runs on a file of format 1, which every release must open whole."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
import scipy

from maifi_udp import GameInfo
from maifi_udp.bots import mine_probabilities
from maifi_udp.tournament.storage.opening import uri_of
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.replay import Replay
from tests.support.processes import DATA, cli, refused
from tests.support.wire import Udp, reveal
from tests.tournament.cups import cup, query, rows, scripted, summary


@pytest.fixture(autouse=True)
def _format_1(in_tmp):
    shutil.copy(DATA / "format-1.db", "cup.db")


def test_json_agrees_with_the_rows_and_with_scipy():
    results, games = summary(), rows()
    won = {
        bot["name"]: {
            row["game"] for row in games if (row["bot"], row["outcome"]) == (bot["name"], "won")
        }
        for bot in results["bots"]
    }
    assert list(results) == [
        "seed",
        "bots",
        "pairs",
        "provisional",
        "stages",
        "score",
        "luck_removed",
        "no_guess",
        "board",
        "clocks",
        "release",
        "match",
        "extended",
        "best",
        "race",
        "notes",
    ]
    assert list(won) == sorted(won, key=lambda name: -len(won[name]))
    for bot in results["bots"]:
        wins = len(won[bot["name"]])
        assert (bot["games"], bot["wins"], bot["win_rate"]) == (30, wins, wins / 30)
        assert bot["ci95"] == pytest.approx(
            scipy.stats.binomtest(wins, 30).proportion_ci(method="wilson")
        )
        assert list(bot["outcomes"]) == ["won", "mine", "resigned", "timeout", "crash", "forfeit"]
    assert len(results["pairs"]) == 6
    for pair in results["pairs"]:
        only_a, only_b = len(won[pair["a"]] - won[pair["b"]]), len(won[pair["b"]] - won[pair["a"]])
        assert (pair["only_a"], pair["only_b"]) == (only_a, only_b)
        assert pair["p"] == pytest.approx(
            scipy.stats.binomtest(only_a, only_a + only_b or 1).pvalue
        )
        assert pair["p"] <= pair["p_holm"] <= 1


def test_pairs_use_only_the_games_that_both_played():
    query("DELETE FROM games WHERE bot = 2 OR (bot = 1 AND game > 1)")
    results = summary()
    assert "NaN" not in json.dumps(results)
    assert all(
        p["only_a"] + p["only_b"] <= 1 for p in results["pairs"] if "exact" in (p["a"], p["b"])
    )
    assert "lacks 59 games" in cli("verify", "cup.db").stdout
    assert "no game in common" in cli("results", "cup.db").stdout


def test_think_time_is_the_median_and_99th_percentile_of_games():
    query("UPDATE games SET think_us = game * 1024 WHERE bot = 1")
    assert re.search(r"exact .* 15\.4 ms +30\.7 ms", cli("results", "cup.db").stdout)


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE games SET outcome = 'won' WHERE outcome = 'mine'",
        "UPDATE games SET outcome = 'timeout' WHERE outcome = 'mine'",
        "UPDATE games SET moves = moves + 1 WHERE game = 3",
        "UPDATE games SET trail = x'ffff7f', moves = 1 WHERE game = 3",
        "UPDATE settings SET value = '\"other\"' WHERE name = 'seed'",
    ],
)
def test_verify_finds_tampering(tampering):
    query(tampering)
    assert "do not match" in cli("verify", "cup.db", status=1).stdout


def test_replay_shows_each_move_and_its_minefield_plays_the_same(serve):
    lost = next(row for row in rows() if (row["bot"], row["outcome"]) == ("simple", "mine"))
    which = ("replay", "cup.db", "--bot", "simple", "--game", lost["game"])
    text = cli(*which).stdout
    moves = re.findall(r"^move \d+: reveal x=(\d+) y=(\d+)$", text, re.MULTILINE)
    assert len(moves) == int(lost["moves"])
    assert text.count("[*]") == 1
    assert "chance of a mine" in text

    Path("field.txt").write_text(cli(*which, "--minefield").stdout)
    with Udp(serve("--board", "field.txt").port) as peer:
        states = [peer.ask(reveal(x, y))["state"] for x, y in moves]
    assert states == ["inprogress"] * (len(moves) - 1) + ["lost"]


def test_replay_judges_a_batch_from_the_board_that_the_bot_saw():
    cup("--seed", 9, "--games", 1, "--bot", "b=" + scripted("1=fire-and-exit"), db="batch.db")
    with open_results(Path("batch.db")) as file:
        contest = file.load()
        again = Replay(contest.deck, "b", file.record(contest.bot("b"), 1))
        moves = again.moves()
        next(moves)
        seen = again.board.view()
        *_, (_, x, y) = moves
    chance = mine_probabilities(GameInfo("inprogress", 9, 9, 10, seen.layout))[x, y]
    text = cli("replay", "batch.db", "--bot", "b", "--game", 1).stdout
    assert f"moves 2 to {again.record.moves} came in one batch" in text
    assert f"fatal cell had a {chance:.1%} chance" in text
    query("UPDATE games SET requests = NULL", "batch.db")
    assert (
        f"fatal cell had a {chance:.1%} chance"
        not in cli("replay", "batch.db", "--bot", "b", "--game", 1).stdout
    )


def test_replay_of_what_is_not_there():
    assert '"exact"' in refused("replay", "cup.db", "--bot", "Exact", "--game", 1)
    assert "1 to 30" in refused("replay", "cup.db", "--bot", "exact", "--game", 31)
    assert "missing" in refused("results", "other.db")
    assert not Path("other.db").exists()


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda: Path("cup.db").write_text("my thesis"), "not a maifi-udp results file"),
        (lambda: query("PRAGMA application_id = 0"), "not a maifi-udp results file"),
        (lambda: query("PRAGMA user_version = 6"), "newer format 6"),
        (lambda: query("DELETE FROM settings"), "damaged"),
        (lambda: query("ALTER TABLE games DROP COLUMN note"), "damaged"),
        (lambda: Path("cup.db").write_bytes(Path("cup.db").read_bytes()[:5000]), "damaged"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_untouched(spoil, says):
    spoil()
    before = Path("cup.db").read_bytes()
    assert says in refused("tournament", "--db", "cup.db")
    assert says in refused("results", "cup.db")
    assert Path("cup.db").read_bytes() == before
    assert list(Path().iterdir()) == [Path("cup.db")]


def test_a_report_stays_under_5_mb_on_the_largest_boards():
    board = ("--width", 250, "--height", 250, "--mines", 7000, "--first-click", "opening")
    cup(*board, "--seed", 1, "--games", 3, "--bot", "z=" + scripted("1-3=resign"), db="big.db")
    with closing(sqlite3.connect("big.db")) as connection, connection:
        for bot in range(2, 40):
            connection.execute(
                "INSERT INTO bots (id, name, command, fingerprint) VALUES (?, ?, '[]', '{}')",
                (bot, bot),
            )
            connection.execute(
                "INSERT INTO games (bot, game, outcome, moves, trail) "
                "SELECT ?, game, outcome, moves, trail FROM games WHERE bot = 1",
                (bot,),
            )
    page = cli("results", "big.db", "--format", "html").stdout
    assert 3_000_000 < len(page.encode()) < 5_000_000


def test_a_report_holds_back_boards_that_a_remote_entrant_has_yet_to_play():
    query("UPDATE bots SET command = '[]' WHERE id = 4")
    query("DELETE FROM games WHERE bot = 4 AND game > 12")
    page = cli("results", "cup.db", "--format", "html").stdout
    shown = set(re.findall(r'{"game":(\d+),"runs"', page))
    assert 0 < max(map(int, shown)) <= 12


@pytest.mark.parametrize("path", sorted(DATA.glob("format-*.db")), ids=lambda path: path.stem)
def test_the_csv_of_any_kind_of_run_has_a_row_for_each_game(path):
    shutil.copy(path, "cup.db")
    _, *lines = cli("results", "cup.db", "--format", "csv").stdout.splitlines()
    assert [(len(lines),)] == query("SELECT count(*) FROM games")


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\my cup.db"), "file:////server/share/my%20cup.db"),
        (PureWindowsPath(r"C:\cups\a?#%.db"), "file:///C:/cups/a%3F%23%25.db"),
        (PurePosixPath("/cups/ü.db"), "file:///cups/%C3%BC.db"),
    ],
)
def test_a_files_uri_never_names_a_host(path, uri):
    assert uri_of(path) == uri
