import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maifi_udp import GameInfo
from maifi_udp.bots import ExactBot, TooComplex, mine_probabilities
from maifi_udp.game.rules import resolve
from maifi_udp.solver.search import start_search
from tests.bots.offline import positions
from tests.solver.exhaustive import Exhaustive, parts
from tests.solver.positions import drawn, small_guesses
from tests.twins.test_counting import scattered

PLENTY = 10**9


def assert_as_in_whole_numbers(info):
    """Returns whether both could count it."""
    search = start_search(info)
    try:
        exact = mine_probabilities(info)
    except TooComplex:
        return False
    risks = {cell: search.risk(cell) for cell in exact}
    if None in risks.values():
        assert all(exact[cell] == 0 for cell in search.safe_cells())
        return False
    assert risks == pytest.approx(exact, abs=1e-9)
    assert set(search.safe_cells()) == {cell for cell, risk in exact.items() if risk == 0}
    return True


@pytest.mark.parametrize(
    "settings", [{"preset": "expert"}, {"width": 60, "height": 60, "mines": 700}], ids=str
)
def test_the_chances_of_real_games(settings):
    rules = resolve(**settings, first_click="opening")
    for seed in range(3):
        assert all(map(assert_as_in_whole_numbers, list(positions(ExactBot, rules, seed))[::7]))


@given(st.integers(), st.integers(2, 14), st.floats(0.05, 0.8), st.floats(0, 1))
def test_the_chances_of_scattered_numbers(seed, side, density, opened):
    assert_as_in_whole_numbers(scattered(seed, side, density, opened))


def test_a_hundred_regions_on_the_largest_board_stay_in_range():
    assert assert_as_in_whole_numbers(scattered(1, 250, 0.2, 0.002))


def test_with_too_many_clues_open_it_still_finds_cells_that_are_safe():
    found = 0
    for seed in range(30):
        info = scattered(seed, 24, 0.35, 0.4)
        everything = scattered(seed, 24, 0.35, 1)
        search = start_search(info)
        if search.risk((0, 0)) is None:
            assert all(everything.layout[y][x].isdigit() for x, y in search.safe_cells())
            found += len(search.safe_cells())
    assert found


def test_looking_far_enough_ahead_comes_near_to_perfect_play_and_never_beats_it():
    shortfalls = []
    for info in small_guesses(120, most_closed=9):
        search, truth = start_search(info), Exhaustive(info)
        for guess in search.prospects(search.candidates(3), PLENTY, least_reach=0):
            assert guess.is_living == (len(parts(guess.cell, truth.layouts)) > 1)
            shortfalls.append(truth.win_chance(guess.cell) - guess.win_chance)
    assert min(shortfalls) > -0.005
    assert sum(shortfalls) / len(shortfalls) < 0.005


def test_a_search_leaves_the_position_as_it_was_and_stops_at_its_bound():
    search = start_search(drawn("o........ .*....... ..o*..... .........", more_mines=5))
    before, cells = search.glance(), search.candidates(8)
    prospects = search.prospects(cells, PLENTY, least_reach=0.05)
    assert [guess.cell for guess in prospects] == cells
    cut_short = search.copy().prospects(cells, 30_000, least_reach=0.05)
    assert 0 < len(cut_short) < len(cells)
    assert cut_short == prospects[: len(cut_short)]
    again = search.prospects(cells[::-1], PLENTY, least_reach=0.05)[::-1]
    assert [guess.win_chance for guess in again] == pytest.approx([p.win_chance for p in prospects])
    assert search.glance() == before == search.copy().glance()


def exercise(dice):
    """A board of any characters, which seldom can be. Returns whether it could be counted."""
    width, height = dice.randint(1, 9), dice.randint(1, 9)
    alphabet = " " * dice.randint(1, 60) + "0111222334578FNXé"
    layout = ["".join(dice.choices(alphabet, k=width)) for _ in range(height)]
    info = GameInfo("inprogress", height, width, dice.randint(-1, width * height // 2), layout)
    search = start_search(info)
    solutions = search.solve_a_pocket(300, 10**5), search.solve_the_rest(300, 10**5)
    cells = search.safe_cells() + search.forced_guesses(10**5) + search.candidates(4)
    cells += [solution.cell for solution in solutions if solution]
    assert all(layout[y][x] not in "012345678N" for x, y in cells)
    prospects = search.prospects(cells, 10**5, least_reach=0.05)
    assert all(0 <= guess.win_chance <= 1 + 1e-9 for guess in prospects)
    return search.glance() is not None


def test_boards_that_cannot_be_do_no_harm():
    dice = random.Random(1)
    assert 100 < sum(exercise(dice) for _ in range(1500)) < 1400


@pytest.mark.parametrize("layout", [[" "], ["  ", " "], ["  ", "  ", "  "]])
def test_a_layout_of_the_wrong_size_is_refused(layout):
    with pytest.raises(ValueError, match="2 rows of 2 cells"):
        start_search(GameInfo("inprogress", 2, 2, 1, layout))
