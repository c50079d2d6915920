import pytest

from maifi_udp.bots import DeepBot
from maifi_udp.bots.deep import Effort, ranked_guesses
from maifi_udp.solver.search import start_search
from tests.solver.exhaustive import Exhaustive
from tests.solver.positions import drawn, needs_a_guess, small_guesses

PLENTY = 10**9
PAIR = """
    ooo*.
    ooo..
    oo***
    oooo*
"""
BLOCK = """
    oooo*
    o*o**
    oo*..
    oo.*.
    o*o**
    oooo*
"""
CHAIN = """
    *oo*
    .oo*
    *oo*
    *oo*
    .oo*
"""
# One mine lies among three cells. If it is in one of the right two, no number can say which.
PSEUDO = """
    o*.*.
    o*o..
    o****
    oooo*
"""
# The same, but each has a closed cell that touches only one side of the toss.
OPEN_PAIR = """
    ooo*.
    ooo..
    oo**.
    ooo*.
"""
OPEN_BLOCK = """
    ooo*.
    o*o*.
    oo*..
    oo.*.
    o*o**
    oooo*
"""
OPEN_CHAIN = """
    *oo*
    .oo*
    *oo*
    *oo*
    .*o*
    .NNN
"""


def with_room(drawing):
    """The rest of the board is far too large for the endgame, and has safer cells."""
    rows = [row + "." * 24 for row in drawing.split()]
    search = start_search(info := drawn(" ".join(rows), more_mines=12))
    return info, search


@pytest.mark.parametrize(
    ("drawing", "forced", "risk"),
    [
        (PAIR, {(3, 0), (3, 1)}, 1 / 2),
        (BLOCK, {(2, 2), (3, 2), (2, 3), (3, 3)}, 1 / 2),
        (CHAIN, {(0, 0), (0, 1), (0, 3), (0, 4)}, 1 / 2),
        (PSEUDO, {(3, 0), (3, 1)}, 1 / 3),
    ],
    ids=["pair", "block", "chain", "pseudo"],
)
def test_a_forced_guess_comes_before_safer_ones(drawing, forced, risk):
    info, search = with_room(drawing)
    assert needs_a_guess(info)
    assert set(search.forced_guesses(PLENTY)) == forced
    assert [search.risk(cell) for cell in forced] == pytest.approx([risk] * len(forced))
    assert search.risk((info.width - 1, 0)) < 0.2
    (guess,) = DeepBot(info).moves(info)
    assert guess in forced
    assert {guess.cell for guess in ranked_guesses(search, Effort())} <= forced


@pytest.mark.parametrize(
    "drawing", [OPEN_PAIR, OPEN_BLOCK, OPEN_CHAIN], ids=["pair", "block", "chain"]
)
def test_a_guess_is_not_forced_while_some_cell_could_still_tell(drawing):
    info, search = with_room(drawing)
    assert needs_a_guess(info)
    assert any(search.risk(cell) == pytest.approx(0.5) for cell in search.frontier())
    assert search.forced_guesses(PLENTY) == []


def test_taking_a_living_forced_guess_at_once_loses_nothing():
    checked = 0
    for info in small_guesses(500, most_closed=10):
        search = start_search(info)
        forced = search.prospects(search.forced_guesses(PLENTY), PLENTY)
        if living := [guess.cell for guess in forced if guess.is_living]:
            truth = Exhaustive(info)
            assert max(map(truth.win_chance, living)) == truth.win_chance()
            checked += 1
    assert checked > 30
