import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from maifi_udp import Client
from maifi_udp.bots import ExactBot, play_game
from maifi_udp.tournament.analysis.replay import Replay
from maifi_udp.tournament.storage.results import open_results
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
    expect(page.locator("#verdicts")).to_contain_text("was withdrawn")
    expect(page.locator("#sample-note")).to_contain_text("embeds a sample")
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


def test_the_pages_flood_agrees_with_the_servers(server, visit):
    page = visit(server.urls[1])
    with open_results(DATA / "format-1.db") as results:
        runs, expected = [], []
        for stored in results.bots.values():
            for record in results.records(stored):
                replay = Replay(results.deck, stored.name, record)
                moves = [
                    (["reveal", "flag", "unflag"].index(a), x, y) for a, x, y in replay.finish()
                ]
                runs.append(
                    {"solution": replay.board.solution(), "start": replay.start, "moves": moves}
                )
                expected.append(replay.board.view().layout)
    script = """async (runs) => {
        const { layoutAfter } = await import("/static/replay.js");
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
    assert page.locator(".run b").all_inner_texts() == names
    assert page.locator("body img, body script").count() == 0


def test_watch_refreshes_as_results_arrive_and_keeps_the_seed_until_the_end(in_tmp, visit):
    with started_cup("--games", 2, "--remote", "ann", "--watch") as runner:
        *_, invitation, watch = (runner.stdout.readline().split() for _ in range(5))
        page = visit(watch[1])
        expect(page.locator("#progress")).to_have_text("Running: 0 of 2 games")
        with Client(port=int(invitation[1].rpartition(":")[2]), session=invitation[2]) as client:
            play_game(client, ExactBot, client.new_game())
            expect(page.locator("#progress")).to_have_text("Running: 1 of 2 games", timeout=15_000)
            expect(page.locator("#seed")).to_be_empty()
            assert invitation[2] not in page.content()
            play_game(client, ExactBot, client.new_game())
        expect(page.locator("#seed")).to_contain_text("Seed: ", timeout=20_000)
        assert runner.wait(20) == 0
