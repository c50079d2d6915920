from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.league.leagues import bot_zip, invite, serving, write_league
from tests.web.pixels import PHONE, fits_the_window

pytestmark = pytest.mark.xdist_group("league pages")  # So that they share one browser.

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_the_public_table_updates_itself_on_a_phone(in_tmp, visit):
    write_league(league=[f"title = '{MARKUP}'", "closes_at = 2999-01-01"])
    (token,) = invite(MARKUP)
    with serving() as league:
        page = visit(league.address, **PHONE)
        expect(page.locator("h1")).to_have_text(MARKUP)
        expect(page.locator("#time-left")).to_contain_text("Closes in")
        expect(page.locator("#rules")).to_contain_text("4 games of 9x9 with 2 mines")
        expect(page.locator("#commands")).to_contain_text(f"--to {league.address}/")
        for versions in (1, 2):
            league.upload(token, bot_zip(versions))
            expect(page.locator(".progress circle")).to_have_count(versions)
        expect(page.locator('td[data-column="bot"]')).to_have_text(MARKUP)
        expect(page.locator("#plot .interval")).to_have_count(1)
        assert (fits_the_window(page), page.locator("img").count()) == (True, 0)
        page.close()


def test_a_team_uploads_and_goes_back_by_keyboard(in_tmp, visit):
    write_league("games = 6", league=["uploads_per_day = 3"])
    (token,) = invite("a")
    with serving() as league:
        page = visit(f"{league.address}/team", may_log=["401"], **PHONE)
        page.on("filechooser", lambda chooser: chooser.set_files("bot.zip"))
        page.locator("#token").focus()
        page.keyboard.type("wrong\n")
        expect(page.get_by_role("alert")).to_contain_text("missing or wrong")
        page.keyboard.type(f"a,{token}\n")
        expect(page.locator("#file")).to_be_focused()

        Path("bot.zip").write_bytes(bot_zip(1, "4-6=resign"))
        page.keyboard.press("Space")
        expect(page.locator("#news")).to_have_text("Version 1: scored")
        page.evaluate(DROP, ["bot.py", list(f"exit('{MARKUP}')".encode())])
        expect(page.locator("#versions li").first).to_contain_text(MARKUP)
        page.evaluate(DROP, ["bot.zip", list(bot_zip(2))])
        expect(page.locator("#news")).to_have_text("Version 3: scored")
        expect(page.locator("#quota")).to_contain_text("0 of your 3 uploads")

        page.get_by_label("Make active, version 1").press("Enter")
        expect(page.locator("#versions h3").last).to_contain_text("active")
        expect(page.get_by_label("Log, version 1")).to_be_focused()
        page.get_by_label("Log, version 2").press("Enter")
        expect(page.locator("#log")).to_contain_text(MARKUP)
        page.get_by_label("Losses and replays, version 1").press("Enter")
        report = page.frame_locator("iframe")
        report.locator("#losses a").first.press("Enter")
        report.locator("#forward").press("Enter")
        expect(report.locator(".run .move")).to_contain_text("Move")
        assert (fits_the_window(page), page.locator("img").count()) == (True, 0)
        page.close()
