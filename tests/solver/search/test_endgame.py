from fractions import Fraction

from maifi_udp.solver.search import start_search
from tests.solver.exhaustive import Exhaustive
from tests.solver.positions import drawn, small_guesses

PLENTY = 10**9


def test_it_wins_as_often_as_exhaustive_search_and_so_does_its_guess():
    not_the_safest = 0
    for info in small_guesses(200, most_closed=10):
        truth, search = Exhaustive(info), start_search(info)
        cell, wins, layouts = search.solve_the_rest(1000, PLENTY)
        assert layouts == len(truth.layouts)
        assert Fraction(wins, layouts) == truth.win_chance() == truth.win_chance(cell)
        not_the_safest += search.risk(cell) > min(map(search.risk, info.cells(" "))) + 1e-9
    assert not_the_safest > 0


def test_a_pockets_guess_is_as_good_as_any_on_the_whole_board():
    beside_other_cells = 0
    for info in small_guesses(1200, most_closed=11):
        if pocket := start_search(info).solve_a_pocket(1000, PLENTY):
            truth = Exhaustive(info)
            assert truth.win_chance(pocket.cell) == truth.win_chance()
            beside_other_cells += pocket.layouts < len(truth.layouts)
    assert beside_other_cells > 5


def test_a_pocket_is_solved_however_many_layouts_the_rest_has():
    search = start_search(drawn("*ooo.......... .ooo*......... NNoo..........", more_mines=7))
    assert search.solve_the_rest(1000, PLENTY) is None
    cell, wins, layouts = search.solve_a_pocket(1000, PLENTY)
    assert (cell[0], wins, layouts) == (0, 1, 2)


def test_it_gives_up_past_either_bound_and_can_be_asked_again():
    search = start_search(drawn("o... .*.. ..*. ...*"))
    solution = search.solve_the_rest(198, PLENTY)
    assert solution.layouts == 3 * 66
    assert search.solve_the_rest(197, PLENTY) is None
    assert [search.solve_the_rest(198, steps) for steps in (0, 1000, 15_000)] == [None] * 3
    assert search.solve_the_rest(198, PLENTY) == solution
