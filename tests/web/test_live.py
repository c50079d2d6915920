import json
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from maifi_udp import Client
from tests.support.processes import free_port, running_server
from tests.support.wire import GET, Udp, new_game
from tests.web.pixels import PHONE, fits_the_window, ground

pytestmark = pytest.mark.xdist_group("live page")  # So that they share one browser.


def test_the_wall_goes_from_empty_to_a_bots_changing_board(serve, visit):
    server = serve()
    page = visit(server.urls[1])
    expect(page.locator("#empty")).to_contain_text("No games yet")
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
        expect(page.locator("#following .state")).to_have_text("lost")
        assert ground(page.locator("#following canvas"), 2, 0, 5) == "hit"
    page.go_back()
    expect(page.locator("#wall .card")).to_contain_text("0 won, 1 lostlast: lost")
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


def click_cell(page, x, y, columns):
    board = page.locator("#play-board canvas")
    side = board.bounding_box()["width"] / columns
    board.click(position={"x": (x + 0.5) * side, "y": (y + 0.5) * side})


def test_the_hint_works_as_pasted_and_comes_back_when_the_bot_stops(serve, visit):
    server = serve()
    page = visit(server.urls[1] + "/#play")
    expect(page.locator("#play-status")).to_have_text("10 mines left")
    page.click("#live-link")
    expect(page.locator("#sessions")).to_have_text("1")
    expect(page.locator("#wall .card")).to_have_count(0)
    command = page.inner_text("#start-command") + " --games 1"
    subprocess.run(command, shell=True, env={"PATH": "/bin"}, check=True, capture_output=True)
    with Udp(server.port) as stopped:
        stopped.ask(GET)
    expect(page.locator("#empty")).to_be_hidden()
    expect(page.locator("#wall .state").last).to_have_text("idle", timeout=15_000)
    expect(page.locator("#empty")).to_contain_text("No bot is playing now")


def test_with_16_bots_tiles_keep_their_places_and_the_rest_can_be_reached(serve, visit, stack):
    server = serve("--preset", "intermediate")
    peer, page = (
        stack.enter_context(Udp(server.port)),
        visit(server.urls[1], viewport={"width": 1280, "height": 600}),
    )
    orders = []
    for game, numbers in enumerate([range(16), range(15, -1, -1), range(16)], 1):
        for number in numbers:
            peer.ask(new_game(session=f"s{number}"))
        expect(page.locator("#wall .caption >> text=/game " + str(game) + "$/")).to_have_count(12)
        orders.append(page.locator("#wall b").all_inner_texts())
    assert orders[0] == orders[1] == orders[2]
    expect(page.locator("#others a")).to_have_count(4)
    label = page.locator("#others b").last.inner_text()
    page.locator("#others a").last.click()
    expect(page.locator("#following b")).to_have_text(label)
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator("#following canvas")).to_be_in_viewport(ratio=1)


def test_a_restart_is_never_taken_for_the_same_game_or_player(visit, tmp_path):
    flags, down = ("--port", free_port()), ["ERR_CONNECTION", "ERR_EMPTY", "ERR_SOCKET", "409"]
    with running_server(*flags) as server, Udp(server.port) as bot:
        bot.ask(GET)
        follower, player = (
            visit(server.urls[1] + view, may_log=down) for view in ("/#follow/1", "/#play")
        )
        expect(follower.locator("#following .state")).to_be_visible()
        status = player.locator("#play-status")
        player.select_option("#preset", "expert")
        expect(status).to_have_text("99 mines left")
    click_cell(player, 1, 1, 30)
    expect(status).to_contain_text("does not answer")
    with running_server(*flags) as server, Udp(server.port) as another:
        another.ask(GET)
        expect(status).to_contain_text("no longer has this game")
        expect(player.locator("#play-board canvas")).to_have_attribute(
            "aria-label", "30 by 16 board, 0 cells open"
        )
        expect(follower.locator("#gone")).to_contain_text("restarted")
        player.click("#new-game")
        expect(status).to_have_text("99 mines left")


def test_a_hung_server_and_a_lost_reply_cost_no_move(serve, visit, tmp_path):
    (tmp_path / "field").write_text("*.*.")
    server = serve("--board", tmp_path / "field")
    page = visit(server.urls[1] + "/#play", may_log=["ERR_FAILED"])
    status = page.locator("#play-status")
    expect(status).to_have_text("2 mines left")
    server.process.send_signal(signal.SIGSTOP)
    click_cell(page, 1, 0, 4)
    expect(status).to_contain_text("does not answer")
    server.process.send_signal(signal.SIGCONT)
    expect(status).to_have_text("2 mines left")

    page.route("**/maifi/*", lambda route: (route.fetch(), route.abort()), times=1)
    click_cell(page, 2, 0, 4)
    click_cell(page, 0, 0, 4)
    for _ in range(2):
        expect(status).to_have_text("You hit a mine.")
        board = page.locator("#play-board canvas")
        assert [x for x in range(4) if ground(board, x, 0, 4) == "hit"] == [2]
        page.reload()


def test_play_on_a_phone_beside_six_other_tabs(serve, browser):
    server = serve()
    with browser.new_context(has_touch=True, **PHONE) as tabs:
        for _ in range(6):
            tabs.new_page().goto(server.urls[1])
        page = tabs.new_page()
        page.goto(server.urls[1] + "/#play")
        status = page.locator("#play-status")
        page.select_option("#preset", "expert")
        expect(status).to_have_text("99 mines left")
        expect(page.locator("#more-columns")).to_have_text("more columns →")

        corner, finger = (
            page.locator("#play-board canvas").bounding_box(),
            tabs.new_cdp_session(page),
        )
        touch = [{"x": corner["x"] + 30, "y": corner["y"] + 30}]
        finger.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": touch})
        expect(status).to_have_text("98 mines left")
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        page.click("#flag-mode")
        for key in ("ArrowRight", "Space"):
            page.keyboard.press(key)
        expect(status).to_have_text("97 mines left")
        page.goto("about:blank")
        page.go_back()
        expect(status).to_have_text("97 mines left")
        expect(page.locator("#preset")).to_have_value("expert")
