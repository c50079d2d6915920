import pytest

from maifi_udp.sudoku.generator import generate
from maifi_udp.sudoku.geometry import geometry
from tests.sudoku.boards import boards, new_sudoku


def count_solutions(givens, degree):
    """Exact cover, sharing nothing with the product's search."""
    size = degree**2
    covers = {
        (r, c, v): [
            ("cell", r, c),
            ("row", r, v),
            ("column", c, v),
            ("box", r // degree, c // degree, v),
        ]
        for r in range(size)
        for c in range(size)
        for v in range(size)
        if givens[r * size + c] in (None, v)
    }
    needs = {}
    for choice, covered in covers.items():
        for need in covered:
            needs.setdefault(need, set()).add(choice)

    def count(needs):
        while needs and len(choices := min(needs.values(), key=len)) == 1:
            needs = choose(needs, *choices)
        return sum(count(choose(needs, choice)) for choice in choices) if needs else 1

    def choose(needs, choice):
        gone = set().union(*(needs[need] for need in covers[choice]))
        return {need: left - gone for need, left in needs.items() if need not in covers[choice]}

    return count(needs)


def test_the_counter_counts():
    assert count_solutions([None] * 16, 2) == 288


@pytest.mark.parametrize(("degree", "puzzles"), [(2, 20), (3, 15), (4, 2)])
def test_a_puzzle_has_one_solution(degree, puzzles):
    for seed in range(puzzles):
        givens = generate(geometry(degree), str(seed))
        assert count_solutions(givens, degree) == 1
        assert givens.count(None) > len(givens) / 2


def test_a_seed_keeps_its_puzzle():
    text = "".join("." if value is None else str(value + 1) for value in generate(geometry(3), "7"))
    assert (
        text == "6..4....7..4.......5..13...8.2.6.3.....3...89......2.4..97..5......26.9.3.65.8..."
    )
    assert (
        boards(new_sudoku(seed=7))
        == boards(new_sudoku(seed="7"))
        == boards(new_sudoku(puzzle=text))
    )
    assert boards(new_sudoku()) != boards(new_sudoku())
