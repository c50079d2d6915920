import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import chdir, closing
from itertools import pairwise
from math import log10
from pathlib import Path

import pytest
from playwright.sync_api import expect

from maifi_udp import Client
from maifi_udp.bots import ExactBot, play_game
from maifi_udp.tournament.reports.plain_words import DEEDS
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.grading import Grade
from maifi_udp.tournament.summary.losses import FORCED
from maifi_udp.tournament.summary.replay import Replay
from tests.support.processes import DATA, ROOT, cli
from tests.tournament.cups import cup, hand_in, scripted, started_cup, write_class
from tests.web.pixels import PHONE, fits_the_window, ground, step_back

pytestmark = pytest.mark.xdist_group("report")  # So that they share one browser.

CUT_OFF = "all => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length"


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

    page.select_option("#sample-bot", "simple")
    page.select_option("#sample-cause", "lost a board that exact won")
    winner, loser = page.locator(".run .move").all()
    page.click("#first")
    expect(winner).to_contain_text("Move 0 of")
    page.click("#forward")
    expect(winner).to_contain_text("Move 1 of")
    page.click("#fatal")
    x, y = re.search(r"x=(\d+) y=(\d+), the fatal move", loser.inner_text()).groups()
    assert ground(page.locator(".run canvas").last, int(x), int(y), 9) == "hit"
    page.locator("#scrub").fill("2")
    expect(winner).to_contain_text("Move 2 of")
    page.click("#run")
    expect(winner).to_have_text(re.compile(r"Move (\d+) of \1: .*, won"))
    expect(winner.locator("..").locator("canvas")).to_have_attribute(
        "aria-label", "9 by 7 board, 48 cells open"
    )


@pytest.fixture(scope="module")
def fixture_report(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("report")):
        return report(DATA / "format-2.db")


def cells(page, table):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"{table} tbody tr").all()]


def test_it_opens_with_the_verdict_and_has_the_terminals_figures(fixture_report, visit):
    page, terminal = visit(fixture_report), cli("results", DATA / "format-2.db").stdout
    expect(page.locator("h1")).to_have_text("A tournament of 4 bots")
    expect(page.locator("#summary")).to_contain_text("95% sure that its true lead is from")
    lines = [" ".join(line.split()) for line in terminal.splitlines()]
    shown = [" ".join(row) for row in cells(page, "#leaderboard")]
    shown += page.locator("#verdicts summary").all_inner_texts()
    figures = re.compile(r"[-+]?[\d.]*\d").findall
    expected = [figures(line) for line in lines[4:8] + lines[9:11]]
    assert [figures(line.replace("per 100", "")) for line in shown] == expected
    assert page.locator("#verdicts polygon").count() == 2
    assert not re.search(r"\d mine\b|p50|p99|\bpoints?\b|_guess", page.inner_text("body"))
    for plot in page.locator("#plot, .lead, .trade-off, #spreads").all():
        assert plot.locator(".axis-name").count() == 1 + (plot.get_attribute("id") is None)


def test_it_opens_on_a_mistake(fixture_report, visit):
    page = visit(fixture_report)
    assert page.input_value("#sample-cause") in ("opened a known mine", "guessed needlessly")
    expect(page.locator(".run .move")).to_contain_text("the fatal move")


def test_a_class_is_told_in_groups_and_a_crash_with_its_traceback(in_tmp, visit):
    stage = "s" * 64
    Path("cup.toml").write_text(
        f"games = 30\n[[stage]]\nname = '{stage}'\n[[stage]]\nname = 'b'\npoints = 2"
    )
    kinds = dict.fromkeys("abc", "builtin:exact") | dict.fromkeys("de", "builtin:random")
    bots = [f"--bot={name}={command}" for name, command in kinds.items()]
    cup("cup.toml", "--seed", 1, *bots, "--bot", "f=" + scripted("1-99=crash"))
    for size in ({}, PHONE):
        page = visit(report("cup.db"), **size)
        expect(page.locator("#summary")).to_contain_text(
            re.compile(r"a, b and c share .* \d+ of 90 points")
        )
        expect(page.locator(".group")).to_have_text(
            [re.compile(f"Group {n}: .* these 3 bots apart") for n in (1, 2)]
        )
        expect(page.locator("#comparisons")).to_be_hidden()
        page.click("#leaderboard a >> text=f")
        beside = page.locator("#losses tr:has-text('Crashed') + tr pre").first
        expect(beside).to_contain_text("a last word")
        for view in ("", "bot=f", "bot=d", f"stage={stage}", f"stage={stage}&bot=d"):
            page.goto(f"{page.url.partition('#')[0]}#{view}")
            assert fits_the_window(page)
            assert page.locator(".scroll").evaluate_all(CUT_OFF) == 0


def test_the_trade_off_marks_the_bots_that_nobody_beats_at_both(in_tmp, visit):
    shutil.copy(DATA / "format-3.db", "cup.db")
    with closing(sqlite3.connect("cup.db")) as db, db:  # exact, simple, and faulty with no win.
        db.execute(
            "UPDATE games SET think_us = CASE bot WHEN 1 THEN 900 WHEN 2 THEN 40 ELSE 5e4 END"
        )
    page = visit(report("cup.db"), **PHONE)
    expect(page.locator("#trade-off li.unbeaten span")).to_have_text(["exact", "simple"])
    expect(page.locator("#trade-off-caveats")).to_contain_text("wins to time: absent, faulty")
    places = [
        float(dot.get_attribute("cx")[:-1]) for dot in page.locator("#trade-off circle").all()
    ]
    assert places == pytest.approx([50 * log10(us / 10) for us in (900, 40)])
    expect(page.locator("#time-verdicts")).to_contain_text("simple takes 0.044 of exact's time")
    expect(page.locator("#spreads circle")).to_have_count(3)
    assert fits_the_window(page)


def test_a_bots_view_has_every_loss_and_a_replay_of_each_kind(fixture_report, visit):
    db, page = DATA / "format-2.db", visit(fixture_report)
    page.click("#leaderboard >> text=faulty")
    expect(page.locator("#bot-name")).to_have_text("faulty")
    losses = cells(page, "#losses")
    assert sum(int(row[2]) for row in losses) == 30
    assert ["Crashed", "it exited with status 1", "11", "36.7%", "2, 15 to 24", "game 2"] in losses
    (graded,) = json.loads(cli("analyze", db, "--bot", "faulty", "--format", "json").stdout)["bots"]
    shown = Counter({row[0].lower(): int(row[2]) for row in losses})
    assert shown[DEEDS[FORCED]] == graded["forced_losses"]
    for grade in ("known_mine", "needless_guess"):
        assert shown[DEEDS[grade]] == graded["losses"][grade]
    assert sum(shown[DEEDS[each]] for each in (*Grade, FORCED)) == sum(graded["losses"].values())
    assert [row[0] for row in losses if not row[5]] == ["Forfeited"]

    page.locator("#losses a").last.click()
    expect(page.locator(".run .caption")).to_contain_text(f"{losses[-1][5]}: hit a mine")
    page.click("#fatal")
    said = cli("replay", db, "--bot", "faulty", "--game", losses[-1][5].split()[1]).stdout
    ending, *_, odds = said.rpartition("\n\n")[2].splitlines()
    expect(page.locator(".words")).to_contain_text(f"Hit a {ending}.")
    expect(page.locator(".words")).to_contain_text(odds.removeprefix("the "))


def test_the_odds_are_on_the_board_before_a_guess(fixture_report, visit):
    page = visit(fixture_report + "#bot=simple")
    page.click("#guess")
    pattern = r"Next, at x=(\d+) y=(\d+), .* had a ([\d.]+)% chance"
    x, y, chance = map(float, re.search(pattern, page.inner_text("#commentary")).groups())
    canvas = page.locator(".run canvas")
    side = canvas.bounding_box()["width"] / 9
    canvas.hover(position={"x": (x + 0.5) * side, "y": (y + 0.5) * side})
    expect(page.locator("#pointed")).to_have_text(
        f"x={x:g} y={y:g}: {chance:.0f}% chance of a mine"
    )
    assert ground(canvas, int(x), int(y), 9) != "closed"
    page.locator("#first").dispatch_event("click")  # The pointer stays where it is.
    expect(page.locator("#pointed")).to_be_empty()


@pytest.mark.parametrize("size", [{}, PHONE], ids=["laptop", "phone"])
def test_the_step_button_stays_under_the_pointer(fixture_report, visit, size):
    page = visit(fixture_report + "#bot=simple", **size)
    page.locator("#losses a").last.click()
    page.click("#first")
    box = page.locator("#forward").bounding_box()
    for step in range(1, int(page.get_attribute("#scrub", "max")) + 1):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        assert page.input_value("#scrub") == str(step)
        assert page.locator("#forward").bounding_box() == box


def test_a_link_works_again_and_back_finds_the_place(fixture_report, visit):
    page = visit(fixture_report + "#bot=simple", **PHONE)
    link, board = page.locator("#losses a").last, page.locator(".run canvas")
    for _ in range(2):
        link.scroll_into_view_if_needed()
        expect(board).not_to_be_in_viewport()
        link.click()
        expect(board).to_be_in_viewport()
        expect(page.locator(".run .move")).to_contain_text("the fatal move")
        page.click("#first")
    page.click("#forward")
    place = page.evaluate("scrollY")
    page.locator("#way-back a").dispatch_event("click")
    assert page.evaluate("scrollY") == 0
    step_back(page)
    expect(page.locator(".run .move")).to_contain_text("Move 1 of")
    assert page.evaluate("scrollY") == place


def test_a_bad_link_says_so(fixture_report, visit):
    page = visit(fixture_report + "#replay=999-1")
    expect(page.locator("#no-such-replay")).to_contain_text("does not hold, so another is shown")
    expect(page.locator("#no-such-replay")).to_be_in_viewport()
    page.goto(fixture_report + "#bot=nobody&stage=none")
    expect(page.locator("#missing p")).to_contain_text(["no stage called none", "no bot called"])
    expect(page.locator("#no-such-replay")).to_be_hidden()


def test_after_back_the_menu_and_the_boards_name_the_same_game(fixture_report, visit):
    page = visit(fixture_report)
    menu, caption, titles = "#sample-game option:checked", page.locator(".run .caption").first, []
    for index in (None, 1, 2):
        if index:
            page.select_option("#sample-game", index=index)
        titles.append(page.locator(menu).inner_text())
    assert len(set(titles)) == 3
    page.goto("about:blank")
    for title in reversed(titles):
        page.go_back() if title == titles[-1] else step_back(page)
        expect(page.locator(menu)).to_have_text(title)
        expect(caption).to_contain_text(f"{title}:")


def test_on_a_phone_long_names_hide_nothing(in_tmp, visit):
    name = "Team 0{} of the department of very long names indeed"
    bots = [f"{name.format(1)}=builtin:exact", f"{name.format(2)}=builtin:random"]
    cup("--seed", 1, "--games", 4, "--width", 30, "--mines", 30, "--bot", bots[0], "--bot", bots[1])
    page = visit(report("cup.db"), viewport={"width": 390, "height": 750})
    assert fits_the_window(page)
    assert page.locator("td, .plot-row > span").evaluate_all(CUT_OFF) == 0
    page.select_option("#sample-cause", f"lost a board that {name.format(1)} won")
    page.click("#parting")
    for shown in page.locator(".run canvas, #forward").all():
        expect(shown).to_be_in_viewport(ratio=1)
    expect(page.locator(".run .move")).to_contain_text(["Move 1 of", "here they part"])


def test_it_says_where_first_click_protection_moved_a_mine(in_tmp, visit):
    board = ("--first-click", "opening", "--mines", 12, "--seed", 1, "--games", 4)
    cup(*board, "--bot", "builtin:exact", "--bot", "builtin:random")
    page = visit(report("cup.db"))
    page.select_option("#sample-cause", "lost a board that exact won")
    game = page.input_value("#sample-game").split("-")[0]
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
    assert page.locator("#leaderboard th").all_inner_texts()[2:5] == [
        "points (of 9)",
        "a<b (of 3)",
        "c (of 6)",
    ]
    page.click("#stages a >> text=c")
    expect(page.locator("#verdicts summary")).to_have_text([re.compile("^c: exact and random")])
    page.click("#leaderboard >> text=random")
    expect(page.locator(".run .caption")).to_contain_text("(c)")
    assert sum(map(int, page.locator('td[data-column="points lost"]').all_inner_texts())) == 6

    cli("results", "cup.db", "--feedback", "out")
    page = visit(Path("out/random/report.html").absolute().as_uri(), **PHONE)
    expect(page.locator("#summary")).to_have_text("random ranks 2 of 2, with 0 of 9 points.")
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
    page.select_option("#sample-bot", names[1])
    page.select_option("#sample-cause", f"lost a board that {names[0]} won")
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
            expect(progress).to_have_text("Running: 1 of 2 games")
            expect(page.locator("#seed")).to_be_empty()
            assert invitation[2] not in page.content()
            play_game(client, ExactBot, client.new_game())
        expect(progress).to_have_text("Finished: 2 games")
        assert runner.wait(20) == 0
        assert "the report is saved as cup.db.html" in runner.stdout.read()
    assert page.evaluate("getSelection().toString()") == "ann"
    assert cells(page, "#leaderboard")[0][:3] == ["1", "ann", "2"]
    expect(page.locator("#seed")).to_contain_text("Seed: ")
    saved = visit(page.inner_text("#saved-address"))
    expect(saved.locator("#progress")).to_have_text("Finished: 2 games")
    expect(saved.locator("#saved")).to_be_hidden()


def test_a_sweep_is_plotted_and_a_replay_marks_where_the_bot_would_have_died(in_tmp, visit):
    bots = ("--bot", "<b>=builtin:{kind}", "--vary", "kind=simple,exact", "--seed", 1)
    cup(*bots, "--vary", "mines=18,6,12", "--games", 20, "--score", "odds")
    page = visit(report("cup.db"), **PHONE)
    mines = page.locator("#curves figure", has_text="The win rate of <b>[kind=exact]")
    expect(mines.locator(".plot-row .unbroken")).to_have_text(["mines=6", "mines=12", "mines=18"])
    dots = [dot.bounding_box() for dot in mines.locator("circle").all()]
    assert all(a["x"] > b["x"] and a["y"] < b["y"] for a, b in pairwise(dots))
    leads = page.locator("#curves figure", has_text="in mines=18")
    expect(leads.locator(".plot-row .unbroken")).to_have_text(["kind=simple", "kind=exact"])
    expect(leads.locator(".best > span")).to_have_text("kind=exact the best")
    assert fits_the_window(page)

    page.goto(page.url + "#stage=mines%3D18&bot=<b>[kind%3Dexact]")
    page.locator("#losses a").first.click()
    expect(page.locator(".run .move")).to_contain_text("where it would have died")
    page.click("#last")
    expect(page.locator("#commentary")).to_contain_text("Its odds are 0.")


def test_a_replay_shows_what_the_bot_printed_as_text(in_tmp, visit):
    code = (ROOT / "clients" / "udp_client.py").read_text()
    Path("bot.py").write_text(code.replace("    board = {", "    print('<b>hm')\n    board = {"))
    cup("--bot", "talker={python} bot.py", "--games", 20, "--seed", 1)
    page = visit(report("cup.db"), **PHONE)
    page.click("#first")
    expect(page.locator("#commentary .printed")).to_have_text("<b>hm")
    assert fits_the_window(page)


@pytest.mark.parametrize("size", [{}, PHONE], ids=["laptop", "phone"])
def test_no_value_is_broken_and_each_button_fits_a_thumb(in_tmp, visit, size):
    bot = "a-rather-long-name={python} " + f"{ROOT}/examples/edge_bot.py {{bonus}} {{depth}}"
    cup("--bot", bot, "--vary", "bonus=0.0000125,-0.25", "--vary", "depth=100000", "--games", 4)
    page = visit(report("cup.db"), **size)
    parts = page.locator(".unbroken:visible", has_text="=")
    assert "bonus=0.0000125," in parts.all_inner_texts()
    assert max(part.bounding_box()["height"] for part in parts.all()) < 30
    boxes = [each.bounding_box() for each in page.locator(":is(button, select):visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert fits_the_window(page)


def test_all_stages_show_a_builds_log_once_and_shares_of_all_the_games(in_tmp, visit):
    hand_in("unbuilt", "build = 'echo no such header; false'")
    write_class("[[stage]]\nname = 'a'\ngames = 2\n[[stage]]\nname = 'b'\ngames = 6")
    cup("cup.toml")
    address = report("cup.db")
    page = visit(address + "#bot=unbuilt")
    expect(page.locator("#losses pre")).to_contain_text(["no such header"])
    expect(page.locator("#losses pre")).to_have_count(1)
    expect(page.locator('td[data-column="of its games"]')).to_have_text(["25.0%", "75.0%"])
    page.goto(address + "#stage=a&bot=unbuilt")
    expect(page.locator('td[data-column="of its games"]')).to_have_text(["100.0%"])


@pytest.mark.parametrize("size", [{}, PHONE], ids=["laptop", "phone"])
def test_a_speed_cup_plots_its_score_and_names_each_dot_in_full(in_tmp, visit, size):
    names = [f"The team of the second tutorial group, number {number}" for number in range(8)]
    bots = [f"--bot={name}=builtin:simple" for name in names]
    cup(*bots, "--score", "speed", "--games", 8, "--shard-games", 8, "--mines", 2, "--seed", 1)
    page = visit(report("cup.db"), **size)
    expect(page.locator("#plot .axis-name")).to_have_text("mean score")
    scores = page.locator('td[data-column="mean score"]').all_text_contents()
    assert [text.split()[0] for text in page.locator("#plot small").all_inner_texts()] == scores
    labels = page.locator("#trade-off li")
    assert sorted(labels.locator("span").all_inner_texts()) == names
    boxes = [label.bounding_box() for label in labels.all()]
    assert all(a["y"] + a["height"] <= b["y"] + 0.5 for a, b in pairwise(boxes))
    assert fits_the_window(page)


def run_of(cells, *guesses):
    moves = [(0, x, 0) for x in cells]
    return {"moves": moves, "guesses": [{"move": move} for move in guesses], "start": None}


@pytest.mark.parametrize(
    ("a", "b", "moves"),
    [
        (run_of([0, 1, 2, 7], 4), run_of([0, 2, 8], 3), [4, 3]),
        (run_of([0, 1, 5, 7], 3, 4), run_of([0, 5, 1, 2, 8], 2, 5), [4, 5]),
        (run_of([0, 1, 2]), run_of([0, 2, 1]), None),
        (run_of([0, 1, 2]), run_of([0, 9], 2), [2, 2]),
        (run_of([0, 1]), run_of([1, 0]), [1, 1]),
    ],
    ids=["another order", "a shared guess", "no guess", "one guesses", "first clicks"],
)
def test_two_bots_part_at_the_first_guess_on_which_they_differ(server, visit, a, b, moves):
    script = """async (runs) => (await import("/static/pairing.js")).partings(...runs)"""
    assert visit(server.urls[1]).evaluate(script, [a, b]) == moves


def test_any_two_bots_can_be_put_side_by_side(in_tmp, visit):
    kinds = dict(zip("abcdefg", ["exact", "deep", *["simple"] * 4, "random"], strict=True))
    bots = [f"--bot={name}=builtin:{kind}" for name, kind in kinds.items()]
    cup(*bots, "--games", 30, "--mines", 15, "--seed", 1)
    page = visit(report("cup.db"))
    for name in kinds:
        page.select_option("#sample-bot", name)
        for other in kinds.keys() - {name}:
            page.select_option("#sample-beside", other)
            expect(page.locator(".run .caption b")).to_have_text([other, name])
    page.reload()
    expect(page.locator(".run .caption b")).to_have_text([other, name])
    page.select_option("#sample-beside", label="no other bot")
    expect(page.locator(".run .caption b")).to_have_text([name])


def test_bots_that_part_make_their_guesses_in_the_same_step(in_tmp, visit):
    cup("--bot", "builtin:exact", "--bot", "builtin:simple", "--games", 40, "--seed", 1)
    page = visit(report("cup.db"))
    page.select_option("#sample-bot", "simple")
    page.select_option("#sample-cause", "lost a board that exact won")
    page.click("#parting")
    expect(page.locator(".run .move")).to_contain_text(["here they part"] * 2)
    expect(page.locator("#commentary")).to_contain_text("chance of a mine")
    page.click("#last")
    ends = [re.compile(rf"Move (\d+) of \1: .*, {end}") for end in ("won", "the fatal move")]
    expect(page.locator(".run .move")).to_have_text(ends)


def test_a_spared_last_guess_is_not_blamed_on_the_first_click(server, visit):
    won = run_of([0, 1], 2) | {"bot": "a", "board": "1", "solution": ["00X"], "was_spared": False}
    lost = run_of([0, 2], 2) | {"bot": "b", "board": "1", "solution": ["0X0"], "was_spared": True}
    script = """async (sample) => (await import("/static/pairing.js")).paired(sample, null, [])"""
    remark = visit(server.urls[1]).evaluate(script, {"runs": [won, lost]})["remark"]
    assert remark.endswith("where a guess was spared.")
