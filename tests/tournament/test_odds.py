"""`--score odds` from end to end. scoring/test_odds.py shows that it has no bias."""

import json
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from tests.support.processes import DATA, ROOT, cli, program, refused
from tests.tournament.cups import cup, games, python, query, rows, summary

pytestmark = pytest.mark.xdist_group("odds")  # So that they share one tournament.

FLAGS = ("--bot", "builtin:exact", "--bot", "builtin:simple", "--seed", 1, "--mines", 16)
DIES_IN_GAME = "SELECT game, fatal_move, odds FROM games WHERE bot = 1 AND fatal_move AND odds"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("played")):
        cup(*FLAGS, "--games", 60, "--score", "odds")
        cup(*FLAGS, "--games", 60, db="plain.db")
    return folder


@pytest.fixture(autouse=True)
def _a_copy(in_tmp, played):
    shutil.copytree(played, ".", dirs_exist_ok=True)


def outcomes(db):
    return [each[:3] for each in games(db)]


def test_the_outcomes_are_those_of_a_plain_run_and_the_score_is_the_mean_of_the_odds():
    assert outcomes("cup.db") == outcomes("plain.db")
    for bot, plain in zip(summary()["bots"], summary("plain.db")["bots"], strict=True):
        assert [bot[key] for key in ("wins", "ci95")] == [plain[key] for key in ("wins", "ci95")]
        odds = [float(row["odds"]) for row in rows() if row["bot"] == bot["name"]]
        assert bot["score"] == pytest.approx(sum(odds) / 60)
        (low, high), (plain_low, plain_high) = bot["score_ci95"], plain["ci95"]
        assert low < bot["score"] < high < low + plain_high - plain_low
    exact, simple = summary()["bots"]
    assert summary()["pairs"][0]["difference"] == pytest.approx(exact["score"] - simple["score"])


def test_it_resumes_and_goes_over_to_the_stop_rule():
    before = rows()
    output = cup(*FLAGS, "--until-decided", "--baseline", "simple", "--require", "better")
    assert "exact beats simple" in output
    assert rows() == before
    assert "--score was wins" in refused("tournament", "--db", "plain.db", "--score", "odds")


@pytest.mark.parametrize(
    "edit", ["odds = odds / 2", "outcome = 'won'", "outcome = 'won', fatal_move = NULL"]
)
def test_verify_works_the_odds_out_again(edit):
    cli("verify", "cup.db")
    game, *_ = query(DIES_IN_GAME)[0]
    query(f"UPDATE games SET {edit} WHERE bot = 1 AND game = {game}")
    said = cli("verify", "cup.db", status=1).stdout
    assert f"game {game} of 'exact'" in said
    assert "the records changed" in said


def test_a_replay_shows_where_the_bot_would_have_died():
    game, move, odds = query(DIES_IN_GAME)[0]
    which = ("--bot", "exact", "--game", game)
    shown = cli("replay", "cup.db", *which).stdout
    assert re.search(rf"move {move}: reveal .*\n.*it would have died here", shown)
    assert f"mine at move {move}; played on" in shown
    assert f"its odds are {odds:.3f}" in shown
    for flags in (["--minefield"], ["--position", move]):
        boards = [cli("replay", db, *which, *flags).stdout for db in ("cup.db", "plain.db")]
        assert boards[0] == boards[1]


def test_analyze_counts_the_real_losses_and_every_guess():
    found, plain = (
        json.loads(cli("analyze", db, "--format", "json").stdout)["bots"][0]
        for db in ("cup.db", "plain.db")
    )
    assert (found["losses"], found["too_lucky"]) == (plain["losses"], False)
    assert sum(found["guesses"].values()) > sum(plain["guesses"].values())
    assert found["adjusted_win_rate"] == pytest.approx(summary()["bots"][0]["score"])


def test_a_fault_after_the_fatal_guess_scores_nothing_and_leaves_the_outcome():
    game, move, _ = query(DIES_IN_GAME)[0]
    Path("bot.py").write_text(
        "from maifi_udp import Client\n"
        "from maifi_udp.bots import ExactBot\n"
        "with Client() as client:\n"
        "    while (info := client.new_game()).state != 'none':\n"
        "        bot, moves = ExactBot(info), 0\n"
        "        while info.state == 'inprogress':\n"
        "            for x, y in bot.moves(info):\n"
        "                moves += info.layout[y][x] == ' '\n"
        "                info = client.reveal(x, y)\n"
        f"                assert (info.game, moves) != ({game}, {move})\n"
    )
    flags = ("--seed", 1, "--mines", 16, "--games", game, "--score", "odds", "--db", "own.db")
    done = cli("tournament", *flags, "--bot", python("bot.py"), "--require", "no-faults", status=3)
    assert "1 fault while playing on" in done.stdout
    assert f"after its fatal guess in game {game}" in done.stderr
    assert [rows("own.db")[-1][key] for key in ("outcome", "odds")] == ["mine", "0.0"]
    cli("verify", "own.db")


def test_a_bot_plays_unchanged_over_http_in_the_sandbox():
    program("bwrap")
    bot = ("--bot", "web=" + python(ROOT / "clients" / "http_client.py"), "--link", "http")
    cup(*bot, "--seed", 1, "--games", 20, "--score", "odds", "--sandbox", db="web.db")
    assert {row["outcome"] for row in rows("web.db")} <= {"won", "mine"}
    assert query("SELECT 1 FROM games WHERE fatal_move < moves", "web.db")
    cli("verify", "web.db")


def test_a_run_that_cannot_separate_two_bots_suggests_it():
    twins = ("--bot", "a=builtin:simple", "--bot", "b=builtin:simple", "--games", 5)
    assert "--score odds" in cup(*twins, db="a.db")
    assert "--score odds" not in cup(*twins, "--score", "odds", db="b.db")
    assert "--score odds" not in cup(db="plain.db")


def test_boards_from_files_are_refused():
    assert "have no odds" in refused("tournament", "--score", "odds", "--boards", DATA / "boards")
