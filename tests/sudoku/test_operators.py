import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sudoku.boards import action, bare, boards, empty, possible
from tests.support.processes import DATA
from tests.support.strategies import examples

COSTS = {
    "inclusion": 100,
    "pointingpairs": 250,
    "nakedpairs": 500,
    "hiddenpairs": 1200,
    "nakedtriples": 1400,
    "hiddentriples": 1600,
    "xwings": 1600,
    "ywings": 1600,
}
POSITIONS = json.loads((DATA / "sudoku_operators.json").read_text())


def with_candidates(rows):
    assignments = [[cell[0] if len(cell) == 1 else None for cell in row] for row in rows]
    moves = [[[] if len(cell) == 1 else cell for cell in row] for row in rows]
    return bare(assignments, availableMoves=moves)


@pytest.mark.parametrize("name", COSTS)
def test_a_position_where_one_operator_alone_makes_progress(name):
    rows = [
        [[int(d) - 1 for d in cell] for cell in row.split()]
        for row in POSITIONS[name]["candidates"]
    ]
    board = with_candidates(rows)
    (stuck,) = boards(action(board, "applyops", operators=[n for n in COSTS if n != name]))
    assert (possible(stuck), stuck["cost"]) == (possible(board), 0)
    (moved,) = boards(action(board, "applyops", operators=[name]))
    assert possible(moved) != possible(board)
    assert moved["cost"] == COSTS[name]
    assert all(
        int(d) - 1 in cell
        for d, cell in zip(POSITIONS[name]["solution"], possible(moved), strict=True)
    )


ROW_0, BOX_0 = [(0, c) for c in range(9)], [(r, c) for r in range(3) for c in range(3)]


@pytest.mark.parametrize(
    ("name", "removed", "expected"),
    [
        ("pointingpairs", {cell: [0] for cell in BOX_0[3:]}, {cell: [0] for cell in ROW_0[3:]}),
        ("pointingpairs", {cell: [0] for cell in ROW_0[3:]}, {cell: [0] for cell in BOX_0[3:]}),
        (
            "nakedpairs",
            {(0, 0): range(2, 9), (0, 8): range(2, 9)},
            {cell: [0, 1] for cell in ROW_0[1:8]},
        ),
        (
            "hiddenpairs",
            {cell: [0, 1] for cell in ROW_0[1:8]},
            {(0, 0): range(2, 9), (0, 8): range(2, 9)},
        ),
        (
            "nakedtriples",
            {(0, 0): range(2, 9), (0, 4): [0, *range(3, 9)], (0, 8): [1, *range(3, 9)]},
            {(0, c): [0, 1, 2] for c in (1, 2, 3, 5, 6, 7)},
        ),
        (
            "hiddentriples",
            {(0, c): [0, 1, 2] for c in (1, 2, 3, 5, 6, 7)},
            {(0, c): range(3, 9) for c in (0, 4, 8)},
        ),
        (
            "xwings",
            {(r, c): [0] for r in range(1, 8) for c in (0, 8)},
            {(r, c): [0] for r in (0, 8) for c in range(1, 8)},
        ),
        (
            "ywings",
            {(0, 0): range(2, 9), (0, 8): [1, *range(3, 9)], (8, 0): [0, *range(3, 9)]},
            {(8, 8): [2]},
        ),
    ],
)
def test_the_textbook_pattern_on_an_empty_board(name, removed, expected):
    def without(*removals):
        return [
            [
                [v for v in range(9) if all(v not in gone.get((r, c), ()) for gone in removals)]
                for c in range(9)
            ]
            for r in range(9)
        ]

    (after,) = boards(
        action(empty(9, availableMoves=without(removed)), "applyops", operators=[name])
    )
    assert possible(after) == [cell for row in without(removed, expected) for cell in row]


def shuffled_solution(degree, dice):
    def lines():
        bands = dice.sample(range(degree), degree)
        return [
            band * degree + line for band in bands for line in dice.sample(range(degree), degree)
        ]

    size = degree**2
    values, columns = dice.sample(range(size), size), lines()
    return [
        [values[(r % degree * degree + r // degree + c) % size] for c in columns] for r in lines()
    ]


@pytest.mark.parametrize("operators", [*([name] for name in COSTS), list(COSTS)], ids=str)
@settings(max_examples=examples(40))
@given(degree=st.integers(2, 4), decoys=st.integers(1, 5), seed=st.integers())
def test_no_operator_removes_a_solutions_value(operators, degree, decoys, seed):
    dice = random.Random(seed)
    solution = shuffled_solution(degree, dice)
    rows = [
        [sorted({v, *dice.choices(range(degree**2), k=decoys + 1)}) for v in row]
        for row in solution
    ]
    (after,) = boards(action(with_candidates(rows), "applyops", operators=operators))
    values = [value for row in solution for value in row]
    assert all(value in cell for value, cell in zip(values, possible(after), strict=True))
    assert after["conflictingCells"] == []
