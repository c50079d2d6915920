"""A guess is forced only if no other play wins more, as exhaustive search shows."""

import random
from collections import Counter
from fractions import Fraction

import pytest

from maifi_udp.solver import mine_probabilities
from maifi_udp.solver.forced import is_forced
from tests.solver import tosses
from tests.solver.exhaustive import Exhaustive
from tests.solver.positions import drawn, small_guesses
from tests.support.processes import DATA


def forced(info):
    chances = mine_probabilities(info)
    return {cell for cell in chances if is_forced(info, chances, cell)}


def scattered(count):
    """Positions that no game need reach, and that often have safe cells left."""
    dice = random.Random(1)
    for _ in range(count):
        width, height = dice.randint(2, 5), dice.randint(2, 4)
        rows = ["".join(dice.choices("o*.N", [4, 4, 3, 1], k=width)) for _ in range(height)]
        if len((info := drawn(" ".join(rows))).cells(" ")) <= 10:
            yield info


@pytest.mark.parametrize(("drawing", "cells", "risk"), tosses.FORCED.values(), ids=tosses.FORCED)
def test_each_kind_of_toss_is_found(drawing, cells, risk):
    assert forced(tosses.with_room(drawing)) == cells


@pytest.mark.parametrize("drawing", tosses.OPEN.values(), ids=tosses.OPEN)
def test_none_is_while_some_cell_could_still_tell(drawing):
    assert forced(tosses.with_room(drawing)) == set()


def test_a_guess_whose_double_would_tell_more_is_not_forced():
    info = drawn((DATA / "not-forced.txt").read_text())
    truth = Exhaustive(info)
    assert (truth.win_chance(), truth.win_chance((8, 4))) == (Fraction(3, 4), Fraction(2, 4))
    assert (8, 4) not in forced(info)


def test_no_play_wins_more_than_any_forced_guess():
    by_chance = Counter()
    for info in (*small_guesses(600, most_closed=10), *scattered(3000)):
        if cells := forced(info):
            truth = Exhaustive(info)
            assert set(map(truth.win_chance, cells)) == {truth.win_chance()}, info
            chances = mine_probabilities(info)
            by_chance.update(chances[cell] == 0.5 for cell in cells)
    assert by_chance[True] > 200
    assert by_chance[False] > 200
