import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.processes import cli
from tests.tournament.match.matches import match
from tests.tournament.match.test_match import together
from tests.web.pixels import fits_the_window

pytestmark = [pytest.mark.xdist_group("match"), pytest.mark.usefixtures("in_tmp")]

NAME = "<b>ada"
CUT_OFF = ("ERR_", "EventSource", "connection")


def sized(width, height):
    return {"viewport": {"width": width, "height": height}}


def test_from_the_lobby_to_the_winner(visit):
    bots = ("--bot", "builtin:random", "--games", 12, "--preset", "expert")
    with match(NAME, *bots) as held:
        address = f"http://127.0.0.1:{held.port}/"
        page = visit(address, may_log=CUT_OFF, **sized(1920, 1080))
        expect(page.locator("#entrants tbody tr")).to_have_text(
            [f"{NAME}not here yet", "randomreadyruns here"]
        )
        expect(page.locator("#variables")).to_contain_text(f"MAIFI_PORT={held.port}")
        assert held.secrets[NAME] not in page.content()

        together(held, [NAME], rounds=1)
        expect(page.locator("#title")).to_have_text("Round 1 of 12")
        expect(page.locator(".timing")).to_contain_text("slowed")
        expect(page.locator(".lane .caption b")).to_have_text([NAME, "random"])
        expect(page.locator("#table-title")).to_have_text("After round 1")
        expect(page.locator(".order li")).to_contain_text([f"1. {NAME}"])
        expect(page.locator(".lane canvas").first).to_have_attribute(
            "aria-label", "30 by 16 board, 381 cells open"
        )
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")

        together(held, [NAME])
        expect(page.locator("#result h2")).to_have_text(f"{NAME} wins the match")
        expect(page.locator("#table tbody tr").first).to_contain_text(NAME)
        page.select_option("#round", "3")
        expect(page.locator("#table-title")).to_have_text("After round 3")

        late = visit(address, may_log=CUT_OFF, **sized(390, 800))
        expect(late.locator("#result h2")).to_have_text(f"{NAME} wins the match")
        expect(late.locator("#table-title")).to_have_text("Final table")
        assert fits_the_window(late)

    Path("report.html").write_text(cli("results", "cup.db", "--format", "html").stdout)
    report = visit(Path("report.html").absolute().as_uri(), **sized(390, 800))
    expect(report.locator("#round option")).to_have_count(12)
    report.select_option("#round", "Round 2")
    expect(report.locator(".timing")).to_contain_text("slowed")
    expect(report.locator(".order li")).to_contain_text([f"1. {NAME}"])
    assert fits_the_window(report)


def test_an_open_page_tells_of_an_outage_and_goes_on_after_it(visit):
    with match("a", "--games", 2) as first:
        page = visit(f"http://127.0.0.1:{first.port}/", may_log=CUT_OFF)
        together(first, ["a"], rounds=1)
        expect(page.locator("#table-title")).to_have_text("After round 1")
        first.process.send_signal(signal.SIGKILL)
    expect(page.locator("#trouble")).to_be_visible()
    with match("a", "--games", 2) as second:
        expect(page.locator("#title")).to_have_text("The match is about to go on")
        expect(page.locator("#trouble")).to_be_hidden()
        together(second, ["a"])
        expect(page.locator("#table-title")).to_have_text("Final table")
