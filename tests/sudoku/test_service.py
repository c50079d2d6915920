import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sudoku.boards import action, ask, bare, boards, empty, new_sudoku, possible
from tests.support.processes import DATA, running_server
from tests.support.strategies import examples, values
from tests.support.wire import GET, Http, Udp

CASES = [json.loads(line) for line in (DATA / "sudoku.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def sudoku_server():
    with running_server("--game", "sudoku") as server:
        yield server


@pytest.mark.parametrize("transport", [Udp, Http])
@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_cases_over_both_transports(sudoku_server, transport, case):
    with transport(sudoku_server.port) as peer:
        (start,) = peer.ask(new_sudoku(puzzle=case["puzzle"]))["boards"]
        assert start.items() >= case["start"].items()
        for step in case["from_start"]:
            request = {"message": "SudokuAction", "board": start, "id": 4, **step["request"]}
            reply = peer.ask(request)
            assert reply["boards"][0].items() >= step["first_board"].items()
            assert (reply["id"], peer.ask(request)) == (4, reply)


def test_what_the_transports_add(sudoku_server):
    huge = action(empty(16), "pivot", cell=[0, 0])
    with Udp(sudoku_server.port) as peer, Http(sudoku_server.port) as web:
        assert (peer.ask(huge)["code"], "HTTP" in peer.ask(huge)["detail"]) == ("too_large", True)
        assert len(web.ask(huge)["boards"]) == 16
        assert peer.is_ignored({"message": "SudokuBoards", "boards": []})
        assert peer.ask(GET)["code"] == "unknown_message"
        assert web.ask(action(empty(4), "assign", cell=[0, 0], value=4))["code"] == "illegal_action"
        assert web.status == 400
        assert web.call("GET", "/healthz") == {"status": "ok"}


def test_assign_and_exclude_are_the_same_two_boards():
    kept = {"puzzleName": "mine", "goalCell": [0, 0], "rules": {"theme": ["dark"]}}
    (start,) = boards(new_sudoku(puzzle="." * 16, **kept))
    assigned, backtrack = boards(action(start, "assign", cell=[3, 3], value=1))
    excluded, forced = boards(action(start, "exclude", cell=[3, 3], value=1))
    assert (possible(assigned)[15], possible(backtrack)[15]) == ([1], [0, 2, 3])
    assert (possible(forced), possible(excluded)) == (possible(assigned), possible(backtrack))
    children = [assigned, backtrack, excluded, forced]
    assert [child["backtrackingBoard"] for child in children] == [False, True, False, True]
    assert len({board["serialNumber"] for board in [start, *children]}) == 5
    for child in children:
        assert (
            child.items()
            >= (kept | {"parentSerialNumber": start["serialNumber"], "cost": 100}).items()
        )
        assert 0 <= child["serialNumber"] < 2**53


def test_pivot_and_cumulative_cost():
    _, board = boards(action(empty(4, cost=0.5), "assign", cell=[0, 0], value=1))
    children = boards(action(board, "pivot", cell=[0, 0]))
    assert [(child["assignments"][0][0], child["cost"]) for child in children] == (
        [(0, 600.5), (2, 600.5), (3, 600.5)]
    )


def test_an_operator_is_charged_only_if_it_changed_something():
    (start,) = boards(new_sudoku(puzzle=CASES[0]["puzzle"]))
    (done,) = boards(action(start, "applyops", operators=["inclusion"]))
    assert done["cost"] == 100
    assert boards(action(done, "applyops", operators=["inclusion"]))[0]["cost"] == 100


def test_accessible_cells_are_recomputed_and_never_trusted():
    board = empty(4, goalCell=[0, 0], accessibleCells=[[0, 1]])
    assert ask(action(board, "pivot", cell=[0, 1]))["code"] == "illegal_action"
    (same,) = boards(action(board, "applyops", operators=[]))
    assert same["accessibleCells"] == [[1, 2], [1, 3], *([r, c] for r in (2, 3) for c in (1, 2, 3))]


def test_with_nothing_far_from_the_goal_every_other_open_cell_is_accessible():
    rows = [[None, None, 2, 3], [2, 3, 0, 1], [1, 0, 3, 2], [3, 2, 1, 0]]
    (solved,) = boards(action(bare(rows, goalCell=[0, 0]), "pivot", cell=[0, 1]))
    assert (solved["solved"], solved["accessibleCells"]) == (True, [])


def test_the_first_applyops_may_fix_the_operators():
    rules = {"canChangeLogicalOperators": False, "nearly at the size limit": "x" * 440}
    board = empty(4, rules=rules)
    (fixed,) = boards(action(board, "applyops", operators=["xwings", "inclusion"]))
    assert fixed["rules"] == rules | {"operators": ["inclusion", "xwings"]}
    child = boards(action(fixed, "pivot", cell=[0, 0]))[0]
    assert boards(action(child, "applyops", operators=["inclusion", "xwings", "xwings"]))
    assert ask(action(child, "applyops", operators=["inclusion"]))["code"] == "illegal_action"


def test_a_contradiction_is_a_board():
    (clash,) = boards(new_sudoku(puzzle="1..1" + "." * 12))
    assert (clash["conflictingCells"], clash["solved"]) == ([[0, 0], [0, 3]], False)
    (starved,) = boards(new_sudoku(puzzle="12.. ..3. ...4 ...."))
    assert starved["conflictingCells"]
    assert all(starved["availableMoves"][r][c] == [] for r, c in starved["conflictingCells"])


def test_the_text_form():
    drawn = "+-----+-----+\n| 1 0 | . . |\r\n│ . . │ . 2 │\n=============\n. . . .\n. . . ."
    assert boards(new_sudoku(puzzle=drawn)) == boards(new_sudoku(puzzle="1......2" + "." * 8))
    assert boards(new_sudoku(puzzle="Ag" + "." * 254))[0]["assignments"][0][:3] == [9, 15, None]


def spoilt(field, row, column, value):
    board = empty(4, availableMoves=[[[0, 1, 2, 3]] * 4 for _ in range(4)])
    board[field][row][column] = value
    return action(board, "applyops", operators=[])


@pytest.mark.parametrize(
    ("request_", "code", "says"),
    [
        (
            spoilt("assignments", 1, 2, 4),
            "bad_rules",
            "[1, 2] of assignments holds 4; values start at 0",
        ),
        (spoilt("assignments", 1, 2, 0), "bad_rules", "[1, 2] of availableMoves lists moves"),
        (spoilt("assignments", 1, 2, "one"), "malformed", "board.assignments[1][2]"),
        (spoilt("availableMoves", 3, 0, [-1]), "bad_rules", "[3, 0]"),
        (spoilt("availableMoves", 3, 0, 1), "malformed", "board.availableMoves[3][0]"),
        (action(empty(4, degree=3), "pivot", cell=[0, 0]), "bad_rules", "4 rows"),
        (action(bare([[None] * 4] * 3 + [[]]), "pivot", cell=[0, 0]), "bad_rules", "row 3"),
        (action({"degree": 2, "assignments": []}, "pivot"), "malformed", "board.serialNumber"),
        (action(empty(4, goalCell=[4, 0]), "pivot", cell=[0, 0]), "out_of_bounds", "goalCell"),
        (action(empty(4), "pivot", cell=[0, -1]), "out_of_bounds", "0 to 3"),
        (action(empty(4), "pivot"), "malformed", "cell is missing"),
        (action(empty(4), "assign", cell=[0, 0]), "malformed", "value is missing"),
        (action(empty(4), "assign", cell=[0, 0], value=4), "illegal_action", "values start at 0"),
        (
            action(bare([[0] + [None] * 3] + [[None] * 4] * 3), "exclude", cell=[0, 1], value=0),
            "illegal_action",
            "no candidate",
        ),
        (
            action(empty(4, availableActions=["assign"]), "pivot", cell=[0, 0]),
            "illegal_action",
            "assign",
        ),
        (action(empty(4), "applyops", operators=["XWings"]), "malformed", '"xwings"'),
        (new_sudoku(degree=5), "bad_rules", "degree"),
        (new_sudoku(puzzle="123"), "bad_rules", "3 cells"),
        (new_sudoku(puzzle="." * 15 + "5"), "bad_rules", "[3, 3]"),
        (new_sudoku(puzzle="." * 16, degree=3), "bad_rules", "degree 2"),
        (new_sudoku(goal_cell=[0, 0]), "malformed", '"goalCell"'),
        (new_sudoku(rules={"canChangeLogicalOperators": []}), "malformed", "rules.canChange"),
        (new_sudoku(rules={"a": "a" * 600}), "too_large", "rules"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_an_error_names_the_cell_or_the_field(request_, code, says):
    reply = ask(request_)
    assert reply["code"] == code
    assert says in reply["detail"]


(FULL,) = boards(new_sudoku(puzzle="1" + "." * 15, goalCell=[0, 1], puzzleName="a"))


@settings(max_examples=examples(400))
@given(
    st.dictionaries(st.sampled_from(list(FULL)), values, max_size=1),
    st.dictionaries(st.sampled_from(["cell", "value", "operators"]), values, max_size=1),
    st.sampled_from(["assign", "exclude", "pivot", "applyops"]),
)
def test_no_request_is_an_internal_error(in_board, in_request, name):
    request = action(FULL | in_board, name, cell=[3, 3], value=1, operators=["ywings"]) | in_request
    assert ask(request).get("code") != "internal"
