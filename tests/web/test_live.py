import json
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
from playwright.sync_api import expect

from maifi_udp import Client
from tests.support.processes import free_port, program, running_server
from tests.support.wire import GET, Udp, new_game
from tests.web.deadlines import NO_DEADLINES, deadline
from tests.web.pixels import EMULATED, PHONE, fits_the_window, ground, step_back

pytestmark = pytest.mark.xdist_group("live page")  # So that they share one browser.

DOWN = ["ERR_CONNECTION", "ERR_EMPTY", "ERR_SOCKET", "409"]
LOSE_ONE_REPLY = """() => {
    const fetchIt = fetch;
    fetch = async (address, options) => {
        const reply = await fetchIt(address, options);
        if (options.method !== "POST") return reply;
        fetch = fetchIt;
        throw new Error("lost");
    };
}"""
LEAVE_AS_A_SNAPSHOT_ARRIVES = """(address) => {
    const readIt = Response.prototype.json;
    Response.prototype.json = async function () {
        const body = await readIt.call(this);
        if (!body.wall) return body;
        Response.prototype.json = readIt;
        location.hash = address;
        return body;
    };
}"""
HOLD_REQUESTS_BACK = """{
    const [fetchIt, isFree] = [fetch, new Promise((free) => (window.letRequestsGo = free))];
    fetch = (...request) => isFree.then(() => fetchIt(...request));
}"""
NOTE_THE_ANSWER = """(button) =>
    button.addEventListener("click", () => (button.dataset.answer = button.textContent))"""


@contextmanager
def kept_playing(server, *sessions):
    """Asks in each session again and again, so that none falls idle while a slow page is read."""
    is_over = Event()

    def keep_asking():
        with Udp(server.port) as peer:
            while not is_over.is_set():
                for session in sessions:
                    peer.ask(GET | {"session": session})
                is_over.wait(0.2)

    with ThreadPoolExecutor(1) as thread:
        asking = thread.submit(keep_asking)
        try:
            yield
        finally:
            is_over.set()
    asking.result()


def test_the_wall_goes_from_empty_to_a_bots_changing_board(serve, visit):
    server = serve()
    page = visit(server.urls[1])
    expect(page.locator("#wall-heading")).to_have_text("No games yet")
    with Client(port=server.port, session="hush-hush") as bot:
        bot.new_game(minefield=["*.*.N", "....."])
        board = page.locator("#wall canvas")
        expect(board).to_have_attribute("aria-label", "5 by 2 board, 0 cells open")
        with kept_playing(server, "hush-hush"):
            expect(page.locator("#wall-heading")).to_have_text("Playing now")
        bot.reveal(1, 0)
        expect(board).to_have_attribute("aria-label", "5 by 2 board, 1 cell open")
        assert [ground(board, x, 0, 5) for x in (0, 1, 4)] == ["closed", "open", "nothing"]

        board.click()
        expect(page.locator("#following canvas")).to_be_visible()
        bot.reveal(2, 0)
        expect(page.locator("#following .state")).to_have_text("lost")
        assert ground(page.locator("#following canvas"), 2, 0, 5) == "hit"
    step_back(page)
    expect(page.locator("#wall .card")).to_contain_text("0 won, 1 lostlast: lost")
    expect(page.locator("#wall .last")).to_have_css("color", "rgb(194, 42, 42)")
    expect(page.locator("#win-rate")).to_have_text("0.0%")
    expect(page.locator("#sessions")).to_have_text("1")
    assert "hush" not in page.content()


@pytest.mark.parametrize("names_the_server", [True, False])
def test_a_snapshot_never_undoes_the_readers_step(serve, visit, names_the_server):
    server = serve()
    with kept_playing(server, "a"):
        page = visit(server.urls[1] + "/#follow/1")
        expect(page).to_have_url(re.compile(r"#follow/1/\w+$"))
        address = page.url if names_the_server else page.url.rpartition("/")[0]
        page.click("#play-link")
        expect(page.locator("#play-status")).to_have_text("10 mines left")
        page.evaluate(LEAVE_AS_A_SNAPSHOT_ARRIVES, "#live")
        page.evaluate("(address) => location.assign(address)", address)
        expect(page.locator("#wall .card").first).to_be_visible()
    assert page.evaluate("location.hash") == "#live"


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=EMULATED)])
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


def copied(page, button):
    """What the clipboard holds once the button has been pressed."""
    button.evaluate(NOTE_THE_ANSWER)  # It shows only for a moment.
    button.click()
    expect(button).to_have_attribute("data-answer", "Copied")
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("Control+v")
    return page.evaluate("document.body.removeChild(document.activeElement).value")


def test_the_hint_works_as_copied_and_the_wall_says_when_the_bot_stops(serve, visit):
    server = serve()
    page = visit(server.urls[1] + "/#play")
    expect(page.locator("#play-status")).to_have_text("10 mines left")
    page.click("#live-link")
    expect(page.locator("#sessions")).to_have_text("1")
    expect(page.locator("#wall .card")).to_have_count(0)
    command = copied(page, page.locator("#hint button")) + " --games 1"
    subprocess.run(command, shell=True, env={"PATH": "/bin"}, check=True, capture_output=True)
    with kept_playing(server, "stops"):
        expect(page.locator("#wall .card")).to_have_count(2)
        expect(page.locator("#wall-heading")).to_have_text("Playing now")
    expect(page.locator("#wall .state").last).to_have_text("idle")
    expect(page.locator("#wall .board").last).to_have_css("opacity", "0.45")
    expect(page.locator("#wall-heading")).to_contain_text("No bot is playing now")


def test_with_16_bots_tiles_keep_their_places_and_the_rest_can_be_reached(serve, visit, stack):
    server = serve("--preset", "intermediate")
    peer, page = (
        stack.enter_context(Udp(server.port)),
        visit(server.urls[1], viewport={"width": 1280, "height": 600}),
    )
    names, orders = [f"s{number}" for number in range(16)], []
    for game, sessions in enumerate([names, names[::-1], names], 1):
        for session in sessions:
            peer.ask(new_game(session=session))
        with kept_playing(server, *sessions):
            expect(page.locator(f"#wall .caption >> text=/game {game}$/")).to_have_count(12)
            orders.append(page.locator("#wall b").all_inner_texts())
    assert orders[0] == orders[1] == orders[2]
    with kept_playing(server, *names):
        expect(page.locator("#others a")).to_have_count(4)
        label = page.locator("#others b").last.inner_text()
        page.locator("#others a").last.click()
    expect(page.locator("#following b")).to_have_text(label)
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator("#following canvas")).to_be_in_viewport(ratio=1)


def test_a_restart_is_never_taken_for_the_same_game_or_player(visit, tmp_path):
    flags = ("--port", free_port())
    with running_server(*flags) as server, Udp(server.port) as bot:
        bot.ask(GET)
        follower, player = (
            visit(server.urls[1] + view, may_log=DOWN) for view in ("/#follow/1", "/#play")
        )
        expect(follower.locator("#following .state")).to_be_visible()
        status = player.locator("#play-status")
        player.select_option("#preset", "expert")
        expect(status).to_have_text("99 mines left")
    click_cell(player, 1, 1, 30)
    expect(player.locator("#trouble")).to_contain_text("does not answer")
    with running_server(*flags) as server, Udp(server.port) as another:
        another.ask(GET)
        expect(player.locator("#trouble")).to_contain_text("no longer has this game")
        expect(player.locator("#play-board canvas")).to_have_attribute(
            "aria-label", "30 by 16 board, 0 cells open"
        )
        expect(follower.locator("#gone")).to_contain_text("restarted")
        player.click("#new-game")
        expect(status).to_have_text("99 mines left")


def test_a_hung_server_and_a_lost_reply_cost_no_move(serve, visit, tmp_path):
    (tmp_path / "field").write_text("*.*.")
    server = serve("--board", tmp_path / "field")
    page = visit(server.urls[1] + "/#play")
    status = page.locator("#play-status")
    expect(status).to_have_text("2 mines left")
    # A hidden page does not look between moves, so it is the click that meets the silence.
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true }), 0")
    server.process.send_signal(signal.SIGSTOP)
    with deadline(page, "reply"):
        click_cell(page, 1, 0, 4)
        expect(page.locator("#trouble")).to_contain_text("does not answer")
    server.process.send_signal(signal.SIGCONT)
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#exchanges summary").first).to_have_text("reveal 1, 0 → inprogress")

    page.evaluate(LOSE_ONE_REPLY)
    click_cell(page, 2, 0, 4)
    click_cell(page, 0, 0, 4)
    for _ in range(2):
        expect(status).to_have_text("You hit a mine.")
        board = page.locator("#play-board canvas")
        assert [x for x in range(4) if ground(board, x, 0, 4) == "hit"] == [2]
        page.reload()


@EMULATED
def test_play_on_a_phone_beside_six_other_tabs(serve, browser):
    server = serve()
    with browser.new_context(has_touch=True, **PHONE) as tabs:
        tabs.add_init_script(NO_DEADLINES)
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
        with deadline(page, "hold"):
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
        expect(page.locator("#flag-mode")).to_have_attribute("aria-pressed", "true")


def test_no_tile_moves_when_a_session_ends(serve, visit, stack):
    server = serve("--max-sessions", 3)
    peer, page = stack.enter_context(Udp(server.port)), visit(server.urls[1])
    for name in "abc":
        peer.ask(new_game(session=name))
    expect(page.locator("#wall b")).to_have_text(["#1", "#2", "#3"])
    places = [card.bounding_box() for card in page.locator("#wall .card").all()]
    peer.ask(new_game(session="d"))  # It evicts the first.
    expect(page.locator("#wall b")).to_have_text(["#4", "#2", "#3"])
    assert [card.bounding_box() for card in page.locator("#wall .card").all()] == places


def test_an_outage_is_seen_from_anywhere_and_a_tile_stays_its_own_player(visit):
    flags = ("--port", free_port())
    with running_server(*flags) as server, Udp(server.port) as bot:
        for name in "abcd":
            bot.ask(new_game(session=name))
        wall, player = (visit(server.urls[1] + v, may_log=DOWN, **PHONE) for v in ("", "/#play"))
        expect(wall.locator("#wall b")).to_have_count(4)
        expect(player.locator("#play-status")).to_have_text("10 mines left")
    wall.locator("#wall .card").last.scroll_into_view_if_needed()
    expect(wall.locator("#trouble")).to_be_in_viewport(ratio=1)
    place = wall.evaluate("scrollY")
    wall.locator("#wall .card").first.dispatch_event("click")
    with running_server(*flags) as server, kept_playing(server, "another"):
        expect(wall.locator("#gone")).to_contain_text("restarted")
        expect(wall.locator("#following .card")).to_have_count(0)
        expect(player.locator("#trouble")).to_contain_text("restarted")  # With no click.
        step_back(wall)
        expect(wall.locator("#wall .state")).to_have_text(["playing", *["ended"] * 3])
        assert wall.evaluate("scrollY") == place


@pytest.fixture
def playing(serve, visit, tmp_path):
    """A server, and its Play page on a row of five cells with mines at 0, 2 and 4."""
    (tmp_path / "field").write_text("*.*.*")
    server = serve("--board", tmp_path / "field")
    page = visit(server.urls[1] + "/#play")
    expect(page.locator("#play-status")).to_have_text("3 mines left")
    return server, page


def test_holding_the_mouse_flags_and_dragging_does_nothing(playing):
    _, page = playing
    box = page.locator("#play-board canvas").bounding_box()
    counters = page.locator("#counters").bounding_box()
    assert counters["y"] + counters["height"] <= box["y"]
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    with deadline(page, "hold"):
        page.mouse.down()
        expect(page.locator("#play-status")).to_have_text("2 mines left")
    page.mouse.up()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 5)
    page.mouse.up()
    click_cell(page, 1, 0, 5)
    expect(page.locator("#exchanges summary")).to_contain_text(["reveal 1", "flag 0", "NewGame"])
    expect(page.locator("#exchanges summary")).to_have_count(3)


def test_a_lost_board_keeps_right_flags_and_crosses_out_wrong_ones(playing):
    _, page = playing
    page.click("#flag-mode")
    for x in (0, 1):
        click_cell(page, x, 0, 5)
    page.click("#flag-mode")
    click_cell(page, 2, 0, 5)
    board = page.locator("#play-board canvas")
    expect(board).to_have_attribute("aria-label", "5 by 1 board, 0 cells open, 1 wrong flag")
    assert [ground(board, x, 0, 5) for x in (0, 1, 4)] == ["closed", "open", "open"]


def test_a_game_under_way_is_timed_and_not_thrown_away_unasked(playing):
    _, page = playing
    timer, answers = page.locator("#timer"), [True, False, False]
    page.on("dialog", lambda asked: asked.accept() if answers.pop() else asked.dismiss())
    expect(timer).to_have_text("0:00")
    click_cell(page, 1, 0, 5)
    expect(timer).not_to_have_text("0:00")
    page.keyboard.press("n")
    page.select_option("#preset", "expert")
    expect(page.locator("#preset")).to_have_value("")
    page.add_init_script(HOLD_REQUESTS_BACK)  # It must ask even before the board is back.
    page.reload()
    expect(timer).not_to_have_text("0:00")
    page.select_option("#preset", "expert")
    page.evaluate("letRequestsGo()")
    expect(page.locator("#play-status")).to_have_text("99 mines left")
    assert (timer.inner_text(), answers) == ("0:00", [])


def test_the_json_that_is_shown_works_over_udp(playing):
    server, page = playing
    click_cell(page, 1, 0, 5)
    expect(page.locator("#exchanges summary")).to_have_count(2)
    move = json.loads(copied(page, page.locator("#exchanges button").first))
    deal = json.loads(page.locator("#exchanges .request").last.text_content())
    with Udp(server.port) as peer:
        assert peer.ask(move) == json.loads(page.locator("#exchanges .reply").first.inner_text())
        assert peer.ask(move | {"x": 3})["state"] == "won"
        expect(page.locator("#play-status")).to_have_text("You won.")
        assert peer.ask(deal)["layout"] == ["     "]
        expect(page.locator("#play-status")).to_have_text("3 mines left")
    page.click("#flag-mode")
    click_cell(page, 0, 0, 5)
    expect(page.locator("#play-status")).to_have_text("2 mines left")


def test_the_tips_command_moves_and_the_whole_page_follows_a_datagram(playing):
    server, page = playing
    program("nc")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#udp-command")).to_contain_text('"x": 1')
    command = copied(page, page.locator("#udp-command + button"))
    subprocess.run(command, shell=True, check=True, capture_output=True, timeout=20)
    expect(page.locator("#exchanges .reply").first).to_contain_text('" 2   "')
    expect(page.locator("#timer")).not_to_have_text("0:00")
    session = json.loads(command.split("'")[1])["session"]
    with Udp(server.port) as peer:
        peer.ask(new_game(session=session, preset="expert"))
        expect(page.locator("#preset")).to_have_value("expert")
        expect(page.locator("#timer")).to_have_text("0:00")
        peer.ask(new_game(session=session, width=7, height=4, mines=3))
        expect(page.locator("#preset option:checked")).to_have_text("7×4")


def test_a_held_key_flags_once(playing):
    _, page = playing
    for _ in range(4):
        page.keyboard.down("f")
    page.keyboard.up("f")
    click_cell(page, 1, 0, 5)
    expect(page.locator("#exchanges summary").first).to_contain_text("reveal 1")
    expect(page.locator("#exchanges summary")).to_have_count(3)


@pytest.mark.parametrize("limit", [("--max-side", 16), ("--max-cells", 400)])
def test_the_menu_has_only_the_boards_that_the_server_deals(serve, visit, limit):
    page = visit(serve(*limit).urls[1] + "/#play")
    names = ["Server's board", "Beginner", "Intermediate"]
    expect(page.locator("#preset option")).to_have_text(names)


def test_each_outage_is_shown_and_a_restart_may_turn_the_axes(visit, tmp_path):
    (tmp_path / "field").write_text("*.*\n*.*")
    flags = ("--port", free_port(), "--board", tmp_path / "field")
    with running_server(*flags) as server:
        page = visit(server.urls[1] + "/#play", may_log=DOWN)
        status, trouble = page.locator("#play-status"), page.locator("#trouble")
        expect(status).to_have_text("4 mines left")
    expect(trouble).to_contain_text("does not answer")
    with running_server(*flags):
        expect(trouble).to_contain_text("no longer has this game")
        expect(page.locator("#play-board")).to_have_css("opacity", "0.45")
    expect(trouble).to_contain_text("does not answer")
    expect(page.locator("#new-game")).to_be_disabled()
    page.keyboard.press("n")
    with running_server(*flags, "--x-axis", "row"):
        expect(trouble).to_contain_text("no longer has this game")
        expect(page.locator("#exchanges summary")).to_have_count(1)
        page.click("#new-game")
        expect(status).to_have_text("4 mines left")
        click_cell(page, 1, 0, 3)
        expect(page.locator("#exchanges summary").first).to_have_text("reveal 0, 1 → inprogress")
