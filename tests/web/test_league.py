from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.league.leagues import bot_zip, invite, league_with, serving, write_league
from tests.support.nginx import nginx_before
from tests.support.processes import cli, free_port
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


def test_behind_nginx_a_team_is_never_misled_by_an_outage(in_tmp, visit):
    write_league(league=["closes_at = 2999-01-01T12:00:00Z"])
    (token,) = league_with(a=bot_zip(1))
    with nginx_before(port := free_port()) as address:
        with serving(port=port):
            page = visit(
                f"{address}/team", may_log=["502"], timezone_id="Asia/Tokyo", locale="en-GB"
            )
            page.locator("#token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("#time-left")).to_contain_text("21:00 GMT+9")
            expect(page.locator("#active")).to_contain_text("version 1")
        page.evaluate(DROP, ["mine.zip", list(bot_zip(2))])
        expect(page.locator("#outcome")).to_contain_text("mine.zip was not uploaded")
        with serving(port=port) as league:
            expect(page.locator("#trouble")).to_be_hidden()
            expect(page.locator("#outcome")).to_contain_text("mine.zip was not uploaded")
            page.get_by_text("Try again", exact=True).click()
            expect(page.locator("#active")).to_contain_text("version 2 (mine.zip)")
            league.settled(token)
        page.get_by_label("Make active, version 1").click()
        expect(page.locator("#outcome")).to_contain_text("version 1 was not made active")
        with serving(port=port) as league:
            page.evaluate(DROP, ["again.zip", list(bot_zip(1, **{".DS_Store": ""}))])
            expect(page.locator("#news")).to_contain_text("version 1, which has become active")

            invite("absent")
            cli("league", "final", "cup.toml", "--now")
            expect(page.locator("#place")).to_contain_text("place 1 of 1. You have won")
            page.locator("#final-replays").click()
            expect(page.frame_locator("iframe").locator("h1")).to_have_text("a in the final")
            page.get_by_role("link", name="Standings").click()
            expect(page.locator("#winners")).to_have_text("a wins.")
            expect(page.locator("tbody tr").last).to_have_text("absentno entry")
            page.close()
