import json

import pytest
from playwright.sync_api import expect

from maifi_udp.sudoku.operators import OPERATORS
from tests.support.processes import DATA, running_server
from tests.web.pixels import PHONE, fits_the_window

pytestmark = pytest.mark.xdist_group("sudoku page")  # So that they share one browser.

HARD = (DATA / "hard_sudoku.txt").read_text().split()[-2]
DIGITS = "123456789ABCDEFG"


@pytest.fixture
def page(serve, visit):
    page = visit(serve("--game", "sudoku").urls[1], may_log=["400"], **PHONE)
    expect(page.locator(".cell")).to_have_count(81)
    return page


def load(page, puzzle):
    page.fill("#puzzle", puzzle)
    page.click("#load")
    expect(page.locator("#request")).to_contain_text(json.dumps(puzzle)[:20])


def boards(page):
    return json.loads(page.text_content("#reply"))["boards"]


def assert_it_draws(page, board):
    rows = zip(board["assignments"], board["availableMoves"], strict=True)
    texts = [
        "".join(DIGITS[each] for each in (moves if value is None else [value]))
        for row in rows
        for value, moves in zip(*row, strict=True)
    ]
    expect(page.locator(".cell")).to_have_text(texts)
    marked = {
        "accessible": board["accessibleCells"],
        "conflicting": board["conflictingCells"],
        "goal": [board["goalCell"]] if "goalCell" in board else [],
    }
    for mark, cells in marked.items():
        ids = page.locator(f".cell.{mark}").evaluate_all("all => all.map(({ id }) => id)")
        assert ids == [f"cell-{row}-{column}" for row, column in cells]


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_each_action_shows_its_boards_and_back_undoes_it(page, by):
    load(page, HARD)
    (first,) = boards(page)
    row, column = first["accessibleCells"][0]
    value, *others = first["availableMoves"][row][column]

    def do(button, key):
        if by == "mouse":
            page.locator(button).first.click()
        else:
            page.keyboard.press(key)

    actions = {
        "assign": ("#assign button", f"Digit{value + 1}", 2),
        "exclude": ("#exclude button", f"Shift+Digit{value + 1}", 2),
        "pivot": ("#pivot", "p", 1 + len(others)),
    }
    for action, (button, key, count) in actions.items():
        do(button, key)
        expect(page.locator("#branches button")).to_have_count(count)
        request = json.loads(page.text_content("#request"))
        assert (request["action"], request["cell"]) == (action, [row, column])
        assert request.get("value") == (None if action == "pivot" else value)
        assert_it_draws(page, boards(page)[0])
        do("#branches [aria-pressed=false]", "n")
        assert_it_draws(page, boards(page)[1])
        do("#back", "Backspace")
        assert_it_draws(page, first)
    do("#apply", "o")
    expect(page.locator("#request")).to_contain_text("applyops")
    assert set(json.loads(page.text_content("#request"))["operators"]) == set(OPERATORS)


def test_a_goal_is_drawn_and_its_neighbours_cannot_be_acted_on(page):
    load(page, HARD)
    row, column = boards(page)[0]["accessibleCells"][3]
    page.click(f"#cell-{row}-{column}")
    page.click("#goal")
    expect(page.locator(".cell.goal")).to_have_count(1)
    assert_it_draws(page, boards(page)[0])
    page.locator(".cell.open:not(.accessible)").first.click()
    expect(page.locator("#pivot")).to_be_disabled()
    expect(page.locator("#choices button")).to_have_count(0)


def test_a_conflict_a_solution_and_a_bad_puzzle_are_each_told(page):
    load(page, "11" + "." * 14)
    expect(page.locator("#status")).to_have_class("lost")
    assert_it_draws(page, boards(page)[0])
    load(page, "1234 3412 2143 432.")
    expect(page.locator("#status")).to_have_class("won")
    load(page, "<b>12")
    expect(page.locator("#trouble")).to_contain_text("puzzle has 5 cells")
    expect(page.locator(".cell")).to_have_count(16)


def test_the_largest_board_fits_a_phone_and_outlives_a_reload(page):
    page.select_option("#degree", "4")
    page.fill("#seed", "7")
    page.click("#generate")
    expect(page.locator(".cell")).to_have_count(256)
    (board,) = boards(page)
    page.reload()
    assert_it_draws(page, board)
    assert fits_the_window(page)


def test_an_outage_costs_no_board(visit):
    with running_server("--port", 0, "--game", "sudoku") as server:
        page = visit(server.urls[1], may_log=["ERR_CONNECTION", "ERR_EMPTY", "ERR_SOCKET"])
        load(page, HARD)
    page.click("#pivot")
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    assert_it_draws(page, boards(page)[0])
