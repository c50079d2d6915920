import random
from itertools import combinations

import ms_toollib
import pytest

from maifi_udp.bots import ExactBot, mine_probabilities
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from tests.bots.offline import info_of, positions


def by_brute_force(info):
    closed = info.cells(" ")
    clues = [
        (int(info.layout[y][x]), {c for c in closed if max(abs(c[0] - x), abs(c[1] - y)) == 1})
        for x, y in info.cells("012345678")
    ]
    layouts = [
        mines
        for mines in map(set, combinations(closed, info.mines))
        if all(len(around & mines) == number for number, around in clues)
    ]
    return {cell: sum(cell in mines for mines in layouts) / len(layouts) for cell in closed}


@pytest.mark.parametrize("seed", range(60))
def test_against_brute_force(seed):
    dice = random.Random(seed)
    shape = ["".join(dice.choices(".N", [12, 1], k=6)) for _ in range(3)]
    board = Board(resolve(shape=shape, mines=dice.randint(2, 6)), str(seed))
    board.reveal(dice.choice(board.outline.playable_cells()))
    while not board.finished:
        info = info_of(board)
        assert mine_probabilities(info) == pytest.approx(by_brute_force(info), abs=1e-12)
        safe = [(x, y) for x, y in info.cells() if board.minefield()[y][x] == "."]
        board.reveal(board.outline.cell(*dice.choice(safe)))


def test_against_ms_toollib_on_expert_games():
    compared = 0
    for seed in range(20):
        for info in list(positions(ExactBot, resolve(preset="expert"), seed))[1::5]:
            cells = [[10 if shown == " " else int(shown) for shown in row] for row in info.layout]
            theirs, _ = ms_toollib.cal_probability_onboard(cells, info.mines)
            ours = mine_probabilities(info)
            assert ours == pytest.approx({(x, y): theirs[y][x] for x, y in ours}, abs=1e-6)
            compared += 1
    assert compared > 50
