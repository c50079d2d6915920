"""A remote entrant that is started again, or twice."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from maifi_udp import Client, ServerError
from maifi_udp.bots import ExactBot, play_game
from tests.support.processes import MAIFI, background, cli
from tests.tournament.cups import contest, outcomes
from tests.tournament.match.matches import match

EXPERT = ("--preset", "expert", "--no-guess")


@contextmanager
def seat_in(kind, games):
    """Its port and its secret. At the end, the results are whole."""
    if kind == "match":
        with match("a", "--games", games, *EXPERT) as held:
            yield held.port, held.secrets["a"]
            held.read_until("the match is over")
    else:
        with contest("--remote", "a", "--games", games, *EXPERT) as (runner, invitations):
            yield invitations["a"]
            assert runner.wait(30) == 0


def env_for(port, secret):
    return {"MAIFI_PORT": str(port), "MAIFI_SESSION": secret}


def one_safe_move(client, info):
    return client.reveal(*ExactBot(info).moves(info)[0])


pytestmark = pytest.mark.parametrize("kind", ["tournament", "match"])


def test_play_picks_up_the_game_that_is_under_way(kind):
    with seat_in(kind, 2) as (port, secret):
        with Client(port=port, session=secret) as first:
            assert one_safe_move(first, first.new_game()).state == "inprogress"
        assert "2 of 2 games" in cli("play", env=env_for(port, secret)).stdout
    assert outcomes("a") == ["played"] * 2


@pytest.mark.parametrize("saw_the_game", [False, True])
def test_a_second_copy_resigns_only_a_game_that_it_has_seen(kind, saw_the_game):
    with (
        seat_in(kind, 1) as (port, secret),
        Client(port=port, session=secret) as first,
        Client(port=port, session=secret) as second,
    ):
        second.game_info()
        one_safe_move(first, first.new_game())
        if saw_the_game:
            second.game_info()
        play_game(second, ExactBot, second.new_game())
    assert outcomes("a") == ["resigned" if saw_the_game else "played"]


def test_a_copy_that_wakes_can_neither_move_nor_resign_in_the_next_game(kind):
    with (
        seat_in(kind, 2) as (port, secret),
        Client(port=port, session=secret) as sleeper,
        Client(port=port, session=secret) as second,
    ):
        one_safe_move(sleeper, sleeper.new_game())
        play_game(second, ExactBot, second.game_info())
        info = one_safe_move(second, second.new_game())
        for request in (lambda: sleeper.reveal(0, 0), sleeper.new_game):
            with pytest.raises(ServerError) as refusal:
                request()
            assert refusal.value.code == "taken_over"
        assert second.game_info().layout == info.layout
        assert play_game(second, ExactBot, info).state == "won"
    assert outcomes("a") == ["played"] * 2


def test_of_two_copies_that_start_together_one_plays_every_game(kind):
    with seat_in(kind, 200) as (port, secret), ThreadPoolExecutor() as threads:

        def play(_):
            with background([*MAIFI, "play"], env_for(port, secret), stderr=-1) as bot:
                return bot.communicate(timeout=50)[1]

        complaints = "".join(threads.map(play, range(2))).splitlines()
    assert len(complaints) <= 1
    # A copy that is overtaken before it has played at all may be refused for its id instead.
    assert {line.split(": ")[1] for line in complaints} <= {"taken_over", "stale_id"}
    assert outcomes("a") == ["played"] * 200
