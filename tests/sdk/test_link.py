"""Spare copies, over a simulated link with an injected clock."""

import random
from bisect import insort
from itertools import repeat

import pytest

from maifi_udp.protocol.messages import GetGameInfo, NewGame
from maifi_udp.sdk.conversation import Conversation

BOARD = b'{"message":"GameInfo","state":"none","height":0,"width":0,"mines":0,"layout":[],"id":%d}'


def losing(share, burst=1, seed=1):
    """Whether each datagram arrives."""
    dice = random.Random(seed)
    while True:
        yield from [False] * burst if dice.random() < share / burst else [True]


class Simulation:
    def __init__(self):
        self.talk = Conversation("there", None, timeout=60, first_id=1)
        self.now = 0.0
        self._on_their_way = []

    def ask(self, request, round_trip, up, down):
        """How long it took, and when each copy was sent."""
        talk, started, sent = self.talk, self.now, []
        talk.begin(request, started)
        while True:
            if self._on_their_way and self._on_their_way[0][0] <= talk.wake_at:
                self.now, reply = self._on_their_way.pop(0)
                if talk.receive(reply, self.now):
                    return self.now - started, sent
            else:
                self.now = talk.wake_at
                assert talk.due(self.now)
                sent.append(self.now - started)
                if next(up) and next(down):
                    insort(self._on_their_way, (self.now + round_trip, BOARD % request.id))

    def run(self, requests, round_trip=0.02, up=None, down=None):
        """Each request's time, and its number of datagrams."""
        links = up or repeat(True), down or repeat(True)
        asked = [self.ask(GetGameInfo(), round_trip, *links) for _ in range(requests)]
        return [seconds for seconds, _ in asked], [len(sent) for _, sent in asked]

    def lose_one(self):
        self.run(1, up=iter([False, True]))


@pytest.fixture
def link():
    link = Simulation()
    link.run(5)
    return link


@pytest.mark.parametrize("round_trip", [0.01, 0.02, 0.15])
@pytest.mark.parametrize(("burst", "most_round_trips"), [(1, 1.25), (3, 2.7)])
def test_a_move_on_a_lossy_link_costs_few_round_trips(round_trip, burst, most_round_trips):
    up, down = (losing(0.05, burst, seed) for seed in (1, 2))
    times, sends = Simulation().run(5000, round_trip, up, down)
    assert sorted(times)[4950] <= most_round_trips * round_trip
    assert sum(sends) <= 3.1 * 5000


def test_spares_begin_with_a_loss_and_end_when_the_link_has_healed(link):
    assert link.run(100)[1] == [1] * 100
    link.lose_one()
    assert link.run(200)[1] == [1] + [3] * 128 + [1] * 71


def test_a_slow_reply_and_a_deal_that_was_held_back_are_no_loss(link):
    assert link.run(10, round_trip=0.05)[1] == [2, 2] + [1] * 8
    link.ask(NewGame(), 0.02, iter([False] * 5 + [True]), repeat(True))
    assert link.run(10)[1] == [1] * 10


def test_spares_stop_if_only_they_are_lost(link):
    link.lose_one()
    only_the_first = (link.ask(GetGameInfo(), 0.02, iter([1, 0, 0]), repeat(1)) for _ in range(200))
    assert [len(sent) for _, sent in only_the_first][-50:] == [1] * 50


def test_spares_are_spaced_and_a_retry_goes_alone(link):
    link.lose_one()
    link.run(1)
    _, sent = link.ask(GetGameInfo(), 0.02, iter([False] * 5 + [True]), repeat(True))
    assert sent == pytest.approx([0, 0.002, 0.004, 0.032, 0.096, 0.224])


def test_on_a_very_bad_link_it_outlasts_a_move_clock_less_often_than_the_sample():
    times, _ = Simulation().run(50_000, 0.04, losing(0.2, seed=1), losing(0.2, seed=2))
    # The sample sends nine times in 5 s, and each is lost with a chance of 0.36.
    assert sum(seconds > 5 for seconds in times) < 50_000 * 0.36**9


def test_it_learns_that_a_link_has_slowed():
    link = Simulation()
    link.run(20, round_trip=0.001)
    _, sends = link.run(10, round_trip=0.3)
    assert sends[0] > 3
    assert sends[2:] == [1] * 8
