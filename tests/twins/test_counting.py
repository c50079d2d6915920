import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from maifi_udp import GameInfo
from maifi_udp.bots import ExactBot, TooComplex
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from maifi_udp.solver import counting
from maifi_udp.solver.knowledge import Clue
from tests.bots.offline import positions
from tests.support.processes import compiled_twin


def outcome(call, *arguments):
    try:
        return call(*arguments)
    except (TooComplex, ZeroDivisionError) as error:
        return type(error)


def assert_counted_alike(info):
    """Returns the odds, or the reason why there are none."""
    plain = outcome(counting.mine_probabilities, info)
    compiled = outcome(compiled_twin(counting.mine_probabilities), info)
    assert repr(compiled) == repr(plain)  # In the same order, and to the last bit.
    assert compiled_twin(counting.plainly_safe)(info) == counting.plainly_safe(info)
    for cell in info.cells(" F")[:: 1 + info.width * info.height // 5]:
        ours, theirs = counting.Risks(), compiled_twin(counting.Risks)()
        assert outcome(ours.at, info, *cell) == outcome(theirs.at, info, *cell)
    return plain


def scattered(seed, side, density, opened):
    """Numbers strewn over a board make far knottier regions than play does."""
    dice = random.Random(seed)
    rules = resolve(width=side, height=side, mines=round(density * side * side), first_click="none")
    layout = [
        "".join(
            shown if shown != "X" and dice.random() < opened else dice.choice("   F")
            for shown in row
        )
        for row in Board(rules, str(seed)).solution()
    ]
    return GameInfo("inprogress", side, side, rules.mines, layout)


def test_the_odds_of_real_games():
    for seed in range(6):
        risks = compiled_twin(counting.Risks)()
        for info in positions(ExactBot, resolve(preset="expert"), seed):
            chances = assert_counted_alike(info)
            for cell in list(chances)[::20]:
                assert risks.at(info, *cell) == chances[cell]
                assert risks.is_known_safe(*cell) == (chances[cell] == 0)


@given(st.integers(), st.integers(2, 12), st.floats(0.05, 0.6), st.floats(0, 1))
def test_the_odds_of_scattered_numbers(seed, side, density, opened):
    assert_counted_alike(scattered(seed, side, density, opened))


@given(st.integers(), st.integers(2, 15), st.floats(0.05, 0.5), st.floats(0, 1))
def test_one_supposition_after_another(seed, side, density, opened):
    info = scattered(seed, side, density, opened)
    assume(isinstance(outcome(counting.mine_probabilities, info), dict))
    plain, compiled = counting.Supposition(info), compiled_twin(counting.Supposition)(info)
    assert (compiled.frontier, compiled.away) == (plain.frontier, plain.away)
    dice = random.Random(seed)
    closed = sorted(plain.frontier | plain.away)
    for place in dice.sample(closed, min(len(closed), 12)):
        chance = plain.chance(place)
        assert compiled.chance(place) == chance
        is_mined = dice.random() < chance
        for each in (plain, compiled):
            each.suppose(place, is_mined=is_mined)


def test_both_give_up_on_the_same_boards_and_past_64_bits_agree_too():
    results = [
        assert_counted_alike(scattered(seed, side, 0.4, 0.4))
        for seed in range(10)
        for side in (15, 17)
    ]
    assert 0 < results.count(TooComplex) < 15
    assert isinstance(assert_counted_alike(scattered(1, 60, 0.3, 0.02)), dict)


@pytest.mark.parametrize(
    "layout", [["8 ", "  "], ["1 ", " 3"], ["0 ", "  "], ["9 ", "  "], ["X1", "é "], ["11", "11"]]
)
def test_boards_that_cannot_be(layout):
    assert_counted_alike(GameInfo("inprogress", 2, 2, 1, layout))


cell_sets = st.frozensets(st.integers(0, 14), min_size=1, max_size=9)


@given(
    st.lists(st.builds(Clue, cell_sets, st.integers(0, 3)), max_size=6),
    st.sampled_from([16, 20, 64, 500]),
    st.integers(0, 20),
    st.integers(0, 15),
    st.frozensets(st.integers(0, 15), max_size=8),
)
def test_a_position_with_any_clues(clues, unknown, mines, cell, around):
    kinds = (counting.Position, compiled_twin(counting.Position))
    plain, compiled = (kind(clues, unknown, mines) for kind in kinds)
    assert compiled.odds() == plain.odds()
    assert compiled.outlook(cell, around - {cell}) == plain.outlook(cell, around - {cell})
