"""When a round begins, on an injected clock."""

from collections import Counter
from math import inf

from maifi_udp.tournament.match.lobby import GRACE_SECONDS, Lobby, order_of_dealing


def lobby_after_a_round(*, silent=()):
    """a and b have played it, and it ended at 100. c was absent."""
    lobby = Lobby("abc", pause=2)
    for name in "ab":
        lobby.arrive(name, 0)
    assert lobby.begin_round() == {"a", "b"}
    lobby.end_round(100, silent)
    return lobby


def test_at_first_it_waits_for_all_however_long():
    lobby = Lobby("ab", pause=2)
    lobby.arrive("a", 0)
    assert (lobby.seconds_to_wait(1e6), lobby.awaited) == (inf, {"b"})
    lobby.arrive("b", 1e6)
    assert lobby.seconds_to_wait(1e6) == 0


def test_the_organiser_can_start_without_the_absent_but_a_stray_key_lapses():
    lobby = Lobby("ab", pause=2)
    lobby.start_anyway(0)
    assert lobby.seconds_to_wait(0) == inf
    lobby.arrive("a", 10)
    assert lobby.seconds_to_wait(10) == inf
    lobby.start_anyway(11)
    assert lobby.seconds_to_wait(11) == 0


def test_after_a_round_comes_the_pause_and_the_absent_are_not_waited_for():
    lobby = lobby_after_a_round()
    for name in "ab":
        lobby.arrive(name, 100)
    assert [lobby.seconds_to_wait(now) for now in (100, 102)] == [2, 0]


def test_one_that_played_is_waited_for_a_while_and_then_no_more():
    lobby = lobby_after_a_round()
    lobby.arrive("a", 100)
    assert lobby.seconds_to_wait(102) == GRACE_SECONDS - 2
    assert lobby.begin_round() == {"a"}
    lobby.end_round(200, ())
    lobby.arrive("a", 200)
    assert lobby.seconds_to_wait(202) == 0


def test_one_that_fell_silent_is_not_waited_for_until_it_speaks():
    lobby = lobby_after_a_round(silent=["b"])
    lobby.arrive("a", 100)
    assert lobby.seconds_to_wait(102) == 0
    lobby.expect("b")
    assert lobby.seconds_to_wait(102) > 0


def test_after_an_outage_the_first_one_back_does_not_play_alone():
    lobby = lobby_after_a_round(silent=["a", "b"])
    assert lobby.seconds_to_wait(500) == inf
    lobby.arrive("a", 500)
    assert lobby.seconds_to_wait(500) == GRACE_SECONDS


def test_each_is_dealt_in_each_place_equally_often():
    places = Counter(
        each for game in range(1, 13) for each in enumerate(order_of_dealing("abcd", game))
    )
    assert (len(places), set(places.values())) == (16, {3})
