import json

import pytest
from playwright.sync_api import expect

from maifi_udp import Client
from tests.web.pixels import PHONE, fits_the_window, ground

pytestmark = pytest.mark.xdist_group("live page")  # So that they share one browser.


def test_the_wall_goes_from_empty_to_a_bots_changing_board(serve, visit):
    server = serve()
    page = visit(server.urls[1])
    expect(page.locator("#start-command")).to_have_text(
        f"maifi-udp play --bot exact --show --port {server.port}"
    )
    with Client(port=server.port, session="hush-hush") as bot:
        bot.new_game(minefield=["*.*.N", "....."])
        board = page.locator("#wall canvas")
        expect(board).to_have_attribute("aria-label", "5 by 2 board, 0 cells open")
        expect(page.locator("#empty")).to_be_hidden()
        bot.reveal(1, 0)
        expect(board).to_have_attribute("aria-label", "5 by 2 board, 1 cell open")
        assert [ground(board, x, 0, 5) for x in (0, 1, 4)] == ["closed", "open", "nothing"]

        board.click()
        expect(page.locator("#following canvas")).to_be_visible()
        bot.reveal(2, 0)
        expect(page.locator("#following .lost")).to_have_text("lost")
        assert ground(page.locator("#following canvas"), 2, 0, 5) == "hit"
    expect(page.locator("#win-rate")).to_have_text("0.0%")
    expect(page.locator("#sessions")).to_have_text("1")
    assert "hush" not in page.content()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_largest_board_on_a_phone(serve, visit, scheme):
    server = serve()
    with Client(port=server.port) as bot:
        bot.new_game(width=250, height=250)
    page = visit(server.urls[1], color_scheme=scheme, **PHONE)
    board = page.locator("#wall canvas")
    expect(board).to_be_visible()
    box = board.bounding_box()
    assert 200 < box["width"] == box["height"] < 360
    assert ground(board, 249, 249, 250) == "closed"
    assert fits_the_window(page)
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert background == {"light": "rgb(244, 245, 247)", "dark": "rgb(18, 21, 27)"}[scheme]


@pytest.mark.parametrize("x_axis", ["column", "row"])
def test_a_game_by_hand_with_mouse_and_keyboard(serve, visit, tmp_path, x_axis):
    (tmp_path / "field").write_text("*.*\n..N")
    page = visit(
        serve("--board", tmp_path / "field", "--x-axis", x_axis).urls[1] + "/#play", **PHONE
    )
    status, board = page.locator("#play-status"), page.locator("#play-board canvas")
    expect(status).to_have_text("2 mines left")

    def click(x, y, **options):
        side = board.bounding_box()["width"] / 3
        board.click(position={"x": (x + 0.5) * side, "y": (y + 0.5) * side}, **options)

    click(2, 0, button="right")
    expect(status).to_have_text("1 mine left")
    click(1, 0)
    for key in ("ArrowDown", "Space", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(status).to_have_text("You won.")
    request, reply = (
        json.loads(page.locator(f"#exchanges .{side}").first.inner_text())
        for side in ("request", "reply")
    )
    assert (request["x"], request["y"]) == ((0, 1) if x_axis == "column" else (1, 0))
    assert reply["layout"] == [" 2F", "12N"]

    page.keyboard.press("n")
    expect(status).to_have_text("2 mines left")
    click(0, 0)
    expect(status).to_have_text("You hit a mine.")
    assert ground(board, 0, 0, 3) == "hit"
    page.select_option("#preset", "expert")
    expect(status).to_have_text("99 mines left")
    assert fits_the_window(page)
