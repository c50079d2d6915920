import json
from collections import Counter

import pytest
import scipy

from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from tests.support.processes import DATA


def minefield(rules, seed, x, y):
    board = Board(rules, str(seed))
    board.reveal(rules.outline.cell(x, y))
    return board.minefield()


@pytest.mark.parametrize("case", json.loads((DATA / "seeds.json").read_text(encoding="utf-8")))
def test_a_seed_keeps_its_board(case):
    rules = resolve(**{key: case[key] for key in ("width", "height", "mines", "first_click")})
    assert minefield(rules, case["seed"], case["x"], case["y"]) == case["minefield"]


def test_every_board_is_equally_likely():
    rules = resolve(width=3, height=2, mines=2)
    boards = Counter(tuple(minefield(rules, seed, 1, 0)) for seed in range(5000))
    assert len(boards) == 10
    assert scipy.stats.chisquare(list(boards.values())).pvalue > 0.001


@pytest.mark.parametrize(("first_click", "protected"), [("none", 0), ("safe", 1), ("opening", 9)])
def test_another_first_click_moves_at_most_the_protected_mines(first_click, protected):
    rules = resolve(width=9, height=9, mines=30, first_click=first_click)
    for seed in range(50):
        one, other = ("".join(minefield(rules, seed, at, at)) for at in (2, 6))
        assert sum(a == "*" != b for a, b in zip(one, other, strict=True)) <= protected
