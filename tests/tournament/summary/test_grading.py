import random

import pytest

from maifi_udp.solver import mine_probabilities
from maifi_udp.tournament.model.deck import Deck, StoredBoard
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.summary.grading import Grader
from maifi_udp.tournament.summary.replay import Replay
from tests.solver.exhaustive import Exhaustive
from tests.solver.positions import drawn
from tests.tournament.summary.playing import recorded

# The 1 in the corner leaves a third to each of its three cells, and the two on the right are mines.
CORNER = ["o.*.", "*..*"]
# Only the two numbers together show that the right-hand column is safe.
PAIR = ["oo.", ".*."]


def graded(deck, *requests):
    """Each request is the cells to reveal."""
    record = recorded(deck, 1, lambda info: iter(requests))
    grader = Grader(Replay(deck, "a", record), measures_luck=True)
    guesses = [guess for _, guess in grader.moves() if guess]
    return [
        (guess.move, guess.grade, guess.chance, guess.is_fatal) for guess in guesses
    ], grader.risks


def on(minefield):
    return Deck(
        [PlannedStage(settings=StageSettings(seed="", from_files=True))],
        {1: StoredBoard("", "\n".join(minefield))},
    )


@pytest.mark.parametrize(
    ("minefield", "cell", "expected"),
    [
        (CORNER, (1, 0), [(1, "safest_guess", 1 / 3, False)]),
        (CORNER, (0, 1), [(1, "safest_guess", 1 / 3, True)]),
        (CORNER, (3, 0), [(1, "riskier_guess", 1 / 2, False)]),
        (PAIR, (0, 1), [(1, "needless_guess", 1 / 2, False)]),
        (PAIR, (2, 0), []),
        (["o*.*"], (1, 0), [(1, "known_mine", 1, True)]),
    ],
)
def test_each_class(minefield, cell, expected):
    assert graded(on(minefield), [cell])[0] == expected


def test_a_batch_is_graded_as_it_was_sent_and_its_luck_as_it_was_played():
    row = on(["o*...*"])  # Opening the third cell shows that the fourth is safe.
    assert graded(row, [(2, 0)], [(3, 0)])[0] == [(1, "safest_guess", 1 / 4, False)]
    guesses, risks = graded(row, [(2, 0), (3, 0)])
    assert guesses == [(1, "safest_guess", 1 / 4, False), (2, "safest_guess", 1 / 4, False)]
    assert risks == [(1 / 4, 4, True)]


@pytest.mark.parametrize(
    ("first_click", "chances"),
    [("none", [30 / 81, 30 / 81]), ("safe", [30 / 80]), ("opening", [30 / 77])],
)
def test_a_protected_first_click_is_no_guess(first_click, chances):
    guesses, _ = graded(
        Deck([PlannedStage(settings=StageSettings(seed="1", mines=30, first_click=first_click))]),
        [(0, 0), (8, 8)],
    )
    assert [chance for _, _, chance, _ in guesses] == chances[: len(guesses)] != []
    assert {grade for _, grade, _, _ in guesses} == {"safest_guess"}
    assert guesses[0][0] == (1 if first_click == "none" else 2)


def test_a_position_that_is_too_complex_is_ungraded_and_has_no_luck():
    lattice = [
        "*." * 20 + "*" if y % 4 == 0 else ".o" * 20 + "." if y % 2 else "." * 41 for y in range(41)
    ]
    assert graded(on(lattice), [(1, 0)]) == ([(1, "ungraded", None, False)], [])


def first_guess(minefield, cell):
    deck = on(minefield)
    record = recorded(deck, 1, lambda board: iter([[cell]]))
    return next(Grader(Replay(deck, "a", record)).moves())[1]


def test_a_coin_toss_that_must_come_is_no_mistake_while_other_cells_are_safe():
    toss = ["*oo*.", ".oo*o"]
    guess = first_guess(toss, (0, 1))
    assert (guess.grade, guess.is_forced, guess.lowest_chance) == ("riskier_guess", True, 0)
    assert "forced guess" in guess.odds_in_words()


def test_taking_a_forced_guess_early_never_costs_a_win():
    dice, forced = random.Random(1), 0
    while forced < 25:
        rows = ["".join(dice.choices("*.o", [3, 3, 5], k=5)) for _ in range(dice.randint(2, 3))]
        info = drawn(" ".join(rows))
        if "." not in "".join(rows) or info.cells("0") or not info.cells("12345678"):
            continue
        chances, perfect = mine_probabilities(info), Exhaustive(info)
        for cell in (cell for cell in chances if chances[cell] > 0 == min(chances.values())):
            if first_guess(rows, cell).is_forced:
                forced += 1
                assert perfect.win_chance(cell) == perfect.win_chance(), (rows, cell)
