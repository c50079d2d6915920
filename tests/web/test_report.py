import json
import re
import shutil
import sqlite3
from contextlib import chdir, closing
from itertools import pairwise
from math import log10
from pathlib import Path

import pytest
from playwright.sync_api import expect

from maifi_udp import Client
from maifi_udp.bots import ExactBot, play_game
from maifi_udp.tournament.analysis.replay import Replay
from maifi_udp.tournament.storage.reader import open_results
from tests.support.processes import DATA, cli
from tests.tournament.cups import cup, started_cup
from tests.web.pixels import PHONE, fits_the_window, ground

pytestmark = pytest.mark.xdist_group("report")  # So that they share one browser.


def report(db):
    page = Path("report.html").absolute()
    page.write_text(cli("results", db, "--format", "html").stdout)
    return page.as_uri()


def test_a_replay_steps_to_its_last_move(in_tmp, visit):
    shutil.copy(DATA / "format-1.db", "cup.db")
    page = visit(report("cup.db"), **PHONE)
    expect(page.locator("#leaderboard tbody tr")).to_have_count(4)
    expect(page.locator("#plot circle")).to_have_count(4)
    expect(page.locator("#remarks")).to_contain_text("faulty forfeits from game 25")
    assert fits_the_window(page)

    winner, loser = page.locator(".run .move").all()
    expect(winner).to_contain_text("Move 0 of")
    page.click("#forward")
    expect(winner).to_contain_text("Move 1 of")
    page.click("#fatal")
    x, y = re.search(r"x=(\d+) y=(\d+), the fatal move", loser.inner_text()).groups()
    assert ground(page.locator(".run canvas").last, int(x), int(y), 9) == "hit"
    page.locator("#scrub").fill("2")
    expect(winner).to_contain_text("Move 2 of")
    page.click("#run")
    expect(winner).to_have_text(re.compile(r"Move (\d+) of \1: .*, won"), timeout=20_000)
    expect(winner.locator("..").locator("canvas")).to_have_attribute(
        "aria-label", "9 by 7 board, 48 cells open"
    )


@pytest.fixture(scope="module")
def fixture_report(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("report")):
        return report(DATA / "format-2.db")


def cells(page, table):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"{table} tbody tr").all()]


def test_figures_and_verdicts_are_the_terminals(fixture_report, visit):
    page, terminal = visit(fixture_report), cli("results", DATA / "format-2.db").stdout
    lines = [" ".join(line.split()) for line in terminal.splitlines()]
    assert [" ".join(row) for row in cells(page, "#leaderboard")] == lines[4:8]
    assert page.locator("#verdicts summary").all_inner_texts() == lines[9:11]
    assert page.locator("#verdicts polygon").count() == 2


def test_the_trade_off_marks_the_bots_that_nobody_beats_at_both(in_tmp, visit):
    shutil.copy(DATA / "format-3.db", "cup.db")
    with closing(sqlite3.connect("cup.db")) as db, db:  # exact, simple, and faulty with no win.
        db.execute(
            "UPDATE games SET think_us = CASE bot WHEN 1 THEN 900 WHEN 2 THEN 40 ELSE 5e4 END"
        )
    page = visit(report("cup.db"), **PHONE)
    assert page.locator("#trade-off .unbeaten text").all_text_contents() == ["exact", "simple"]
    assert page.locator("#trade-off .beaten text").all_text_contents() == ["faulty"]
    places = [
        float(dot.get_attribute("cx")[:-1]) for dot in page.locator("#trade-off circle").all()
    ]
    assert places == pytest.approx([25 * log10(us / 10) for us in (900, 40, 5e4)])
    expect(page.locator("#time-verdicts")).to_contain_text("simple takes 0.044 of exact's time")
    expect(page.locator("#spreads circle")).to_have_count(3)
    assert fits_the_window(page)


def test_a_bots_view_has_every_loss_and_a_replay_of_each_kind(fixture_report, visit):
    db, page = DATA / "format-2.db", visit(fixture_report)
    page.click("#leaderboard >> text=faulty")
    expect(page.locator("#bot-name")).to_have_text("faulty")
    losses = cells(page, "#losses")
    assert sum(int(row[2]) for row in losses) == 30
    assert ["crash", "it exited with status 1", "11", "36.7", "2, 15 to 24", "game 2"] in losses
    (graded,) = json.loads(cli("analyze", db, "--bot", "faulty", "--format", "json").stdout)["bots"]
    assert {row[0]: int(row[2]) for row in losses if row[0] in graded["losses"]} == {
        grade: count for grade, count in graded["losses"].items() if count
    }
    assert [row[0] for row in losses if not row[5]] == ["forfeit"]

    page.locator("#losses a").last.click()
    expect(page.locator(".run .caption")).to_contain_text(f"{losses[-1][5]}: mine")
    page.click("#fatal")
    said = cli("replay", db, "--bot", "faulty", "--game", losses[-1][5].split()[1]).stdout
    assert page.locator(".words p").all_inner_texts() == said.rpartition("\n\n")[2].splitlines()


def test_the_odds_are_on_the_board_before_a_guess(fixture_report, visit):
    page = visit(fixture_report + "#bot=simple")
    page.click("#guess")
    pattern = r"next it guesses x=(\d+) y=(\d+), .* had a ([\d.]+)% chance"
    x, y, chance = map(float, re.search(pattern, page.inner_text("#commentary")).groups())
    canvas = page.locator(".run canvas")
    side = canvas.bounding_box()["width"] / 9
    canvas.hover(position={"x": (x + 0.5) * side, "y": (y + 0.5) * side})
    expect(page.locator("#pointed")).to_have_text(f"x={x:g} y={y:g}: {chance:.0f}%")
    assert ground(canvas, int(x), int(y), 9) != "closed"


def test_after_back_the_menu_and_the_boards_name_the_same_game(fixture_report, visit):
    page = visit(fixture_report)
    titles = page.locator("#sample option").all_inner_texts()
    for index in (1, 2):
        page.select_option("#sample", index=index)
        expect(page.locator(".run .caption").first).to_contain_text(titles[index].split(":")[0])
    page.goto("about:blank")
    for index in (2, 1, 0):
        page.go_back()
        expect(page.locator("#sample option:checked")).to_have_text(titles[index])
        for caption in page.locator(".run .caption").all():
            expect(caption).to_contain_text(titles[index].split(":")[0] + ":")


def test_on_a_phone_long_names_hide_nothing(in_tmp, visit):
    name = "Team 0{} of the department of very long names indeed"
    bots = [f"{name.format(1)}=builtin:exact", f"{name.format(2)}=builtin:random"]
    cup("--seed", 1, "--games", 4, "--width", 30, "--mines", 30, "--bot", bots[0], "--bot", bots[1])
    page = visit(report("cup.db"), viewport={"width": 390, "height": 750})
    assert fits_the_window(page)
    cut_off = "cells => cells.filter((cell) => cell.scrollWidth > cell.clientWidth + 1).length"
    assert page.locator("td, .plot-row > span").evaluate_all(cut_off) == 0
    page.click("#parting")
    for shown in page.locator(".run canvas, #forward").all():
        expect(shown).to_be_in_viewport(ratio=1)
    expect(page.locator(".run .move")).to_contain_text(["Move 1 of", "here they part"])


def test_it_says_where_first_click_protection_moved_a_mine(in_tmp, visit):
    board = ("--first-click", "opening", "--mines", 12, "--seed", 1, "--games", 4)
    cup(*board, "--bot", "builtin:exact", "--bot", "builtin:random")
    page = visit(report("cup.db"))
    game = page.input_value("#sample").split("-")[0]
    a, b = (
        cli("replay", "cup.db", "--bot", bot, "--game", game, "--minefield").stdout.split()
        for bot in ("exact", "random")
    )
    x, y = next((x, y) for y in range(9) for x in range(9) if a[y][x] != b[y][x])
    expect(page.locator("#sample-remark")).to_contain_text(f"of the two boards: x={x} y={y}, ")


def test_a_stage_can_be_shown_alone_and_feedback_shows_one_bot(in_tmp, visit):
    Path("cup.toml").write_text(
        "games = 3\n[[stage]]\nname = 'a<b'\n[[stage]]\nname = 'c'\npoints = 2"
    )
    cup("cup.toml", "--seed", 1, "--bot", "builtin:exact", "--bot", "builtin:random")
    page = visit(report("cup.db"))
    assert page.locator("#leaderboard th").all_inner_texts()[2:5] == ["points", "a<b", "c"]
    page.click("#stages a >> text=c")
    expect(page.locator("#verdicts summary")).to_have_text([re.compile("^c: exact and random")])
    page.click("#leaderboard >> text=random")
    expect(page.locator(".run .caption")).to_contain_text("(c)")
    assert sum(int(row[3]) for row in cells(page, "#losses")) == 6

    cli("results", "cup.db", "--feedback", "out")
    page = visit(Path("out/random/report.html").absolute().as_uri(), **PHONE)
    expect(page.locator("#bot-figures")).to_contain_text("2 of 2")
    assert sum(int(row[3]) for row in cells(page, "#losses")) == 6
    assert fits_the_window(page)


def test_the_pages_flood_agrees_with_the_servers(server, visit):
    page = visit(server.urls[1])
    with open_results(DATA / "format-1.db") as file:
        contest, runs, expected = file.load(), [], []
        for entry in contest.bots.values():
            for record in file.records(entry, range(1, 31)):
                replay = Replay(contest.deck, entry.name, record)
                moves = [
                    (["reveal", "flag", "unflag"].index(a), x, y) for a, x, y in replay.finish()
                ]
                runs.append(
                    {"solution": replay.board.solution(), "start": replay.start, "moves": moves}
                )
                expected.append(replay.board.view().layout)
    script = """async (runs) => {
        const { layoutAfter } = await import("/static/layouts.js");
        return runs.map((run) => layoutAfter(run, run.moves.length));
    }"""
    assert page.evaluate(script, runs) == expected


def test_a_name_stays_text(in_tmp, visit):
    names = ["</script><script>alert(1)</script>", "<!--<script><img src>/*DATA*/\\1"]
    cup(
        "--games",
        3,
        "--mines",
        3,
        "--seed",
        1,
        "--bot",
        f"{names[0]}=builtin:exact",
        "--bot",
        f"{names[1]}=builtin:random",
    )
    page = visit(report("cup.db"))
    assert page.locator("#leaderboard td:nth-child(2)").all_inner_texts() == names
    assert page.locator(".run .caption b").all_inner_texts() == names
    page.locator("#leaderboard a").last.click()
    expect(page.locator("#bot-name")).to_have_text(names[1])
    assert page.locator("body img, body script").count() == 0


def test_watch_follows_a_run_to_its_end(in_tmp, visit):
    with started_cup("--games", 2, "--remote", "ann", "--watch") as runner:
        *_, invitation, watch = (runner.stdout.readline().split() for _ in range(5))
        page = visit(watch[1], may_log=["ERR_FAILED"])
        progress = page.locator("#progress")
        expect(progress).to_have_text("Running: 0 of 2 games")
        page.locator("#leaderboard a").select_text()
        page.route("**/report.json*", lambda route: route.abort())
        expect(progress).to_contain_text("trying again")
        page.unroute("**/report.json*")
        with Client(port=int(invitation[1].rpartition(":")[2]), session=invitation[2]) as client:
            play_game(client, ExactBot, client.new_game())
            expect(progress).to_have_text("Running: 1 of 2 games", timeout=15_000)
            expect(page.locator("#seed")).to_be_empty()
            assert invitation[2] not in page.content()
            play_game(client, ExactBot, client.new_game())
        expect(progress).to_have_text("Finished: 2 games", timeout=20_000)
        assert runner.wait(20) == 0
    assert page.evaluate("getSelection().toString()") == "ann"
    assert cells(page, "#leaderboard")[0][:3] == ["1", "ann", "2"]
    expect(page.locator("#seed")).to_contain_text("Seed: ")
    expect(page.locator("#save")).to_contain_text("maifi-udp results cup.db --format html >")


def test_a_sweep_is_plotted_and_a_replay_marks_where_the_bot_would_have_died(in_tmp, visit):
    bots = ("--bot", "<b>=builtin:{kind}", "--vary", "kind=simple,exact", "--seed", 1)
    cup(*bots, "--vary", "mines=18,6,12", "--games", 20, "--score", "odds")
    page = visit(report("cup.db"), **PHONE)
    mines = page.locator("#curves figure", has_text="Score against mines")
    expect(mines.locator("li")).to_have_text(["<b>[kind=simple]", "<b>[kind=exact]"])
    expect(mines.locator(".interval")).to_have_count(6)
    dots = [dot.bounding_box() for dot in mines.locator("g").last.locator("circle").all()]
    assert all(a["x"] < b["x"] and a["y"] < b["y"] for a, b in pairwise(dots))
    expect(page.locator("#curves figure", has_text="against kind").locator("li")).to_have_count(3)
    assert fits_the_window(page)

    page.goto(page.url + "#stage=mines%3D18&bot=<b>[kind%3Dexact]")
    page.locator("#losses a").first.click()
    expect(page.locator(".run .move")).to_contain_text("where it would have died")
    page.click("#last")
    expect(page.locator("#commentary")).to_contain_text("it scores 0.")
