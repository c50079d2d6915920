import pytest

from maifi_udp.bots import DeepBot
from maifi_udp.bots.deep import Effort, ranked_guesses
from maifi_udp.solver.search import start_search
from tests.solver import tosses
from tests.solver.exhaustive import Exhaustive
from tests.solver.positions import needs_a_guess, small_guesses

PLENTY = 10**9


@pytest.mark.parametrize(("drawing", "forced", "risk"), tosses.FORCED.values(), ids=tosses.FORCED)
def test_a_forced_guess_comes_before_safer_ones(drawing, forced, risk):
    search = start_search(info := tosses.with_room(drawing))
    assert needs_a_guess(info)
    assert set(search.forced_guesses(PLENTY)) == forced
    assert [search.risk(cell) for cell in forced] == pytest.approx([risk] * len(forced))
    assert search.risk((info.width - 1, 0)) < 0.2
    (guess,) = DeepBot(info).moves(info)
    assert guess in forced
    assert {guess.cell for guess in ranked_guesses(search, Effort())} <= forced


@pytest.mark.parametrize("drawing", tosses.OPEN.values(), ids=tosses.OPEN)
def test_a_guess_is_not_forced_while_some_cell_could_still_tell(drawing):
    search = start_search(info := tosses.with_room(drawing))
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
