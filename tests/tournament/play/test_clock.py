"""A bot's clock: its rules on an injected clock, and then with real processes."""

import operator
import os
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from maifi_udp import Client
from maifi_udp.bots import SimpleBot, play_game
from maifi_udp.system.scheduler import Reading
from maifi_udp.tournament.play.clock import TICK_SECONDS, BotClock
from tests.support.processes import unavailable, wait_for
from tests.tournament.cups import contest, cup, outcomes, rows, scripted, started_cup


class Machine:
    """Lets time pass, and tells the clock what the scheduler did in it and what the kernel saw."""

    arrived_at = sending_at = sent_at = -1.0

    def __init__(self, *, stamped=False, **options):
        self.now, self._did = 0.0, Reading()
        self.clock = BotClock(self._read, lambda: self.now, **options)
        self.clock.stamps = self if stamped else None

    def _read(self):
        did, self._did = self._did, Reading()
        return did

    def _pass(self, seconds, did):
        self.now += seconds
        new = Reading(**{"longest_wait": did.get("waited", 0)} | did)
        self._did = Reading(*map(operator.add, self._did, new))

    def tick(self, times=1, gap=TICK_SECONDS, *, wants_a_core=False, **did):
        for _ in range(times):
            self._pass(gap, did)
            judged_at = self.clock.tick(wants_a_core=wants_a_core)
        return judged_at

    def request(self, gap=TICK_SECONDS, *, queued=0, handled=0, send=0, opens=True, **did):
        """It comes `gap` after the last send began, and is then queued, handled and answered."""
        self._pass(gap, did)
        self.arrived_at, self.now = self.now, self.now + queued
        self.clock.at_request()
        self.clock.turn_is_over = opens
        self.sending_at = self.now = self.now + handled
        self.sent_at = self.now + send
        return self.clock.now

    def game(self, moves, gap, **each):
        """What these moves cost, in microseconds each."""
        each = {key: value if key == "opens" else value / 1e6 for key, value in each.items()}
        self.request(gap / 1e6, **each)
        dealt_at = self.clock.settle()
        for _ in range(moves):
            self.request(gap / 1e6, **each)
        return (self.clock.settle() - dealt_at) * 1e6 / moves


@pytest.mark.parametrize(
    ("each_tick", "charged"),
    [
        ({}, 1),
        ({"ran": 0.05}, 1),
        ({"ran": 0.01, "waited": 0.04}, 0.2),
        ({"ran": 0.01, "waited": 0.02}, 0.6),
        ({"ran": 0.1, "waited": 1.5, "longest_wait": 0.047}, 1),
        ({"ran": 0.025, "waited": 1.575, "longest_wait": 0.049}, 0.5),
        ({"seat_waited": 0.03}, 1),
        ({"ran": 0.001, "waited": 0.049, "is_partial": True}, 1),
    ],
    ids=["sleeps", "spins", "waits", "naps", "32 threads", "on half a core", "seat", "a child"],
)
def test_what_a_second_costs(each_tick, charged):
    machine = Machine()
    machine.tick(19, **each_tick)
    assert machine.request(**each_tick) == pytest.approx(charged, abs=0.031)


@pytest.mark.parametrize(
    ("gap", "each_move", "charged"),
    [
        (20, {"ran": 20, "queued": 30, "handled": 10}, 20),
        (3020, {"ran": 20, "waited": 3000}, 20),
        (20, {"ran": 20, "waited": 3000, "queued": 3000}, 20),
        (220, {"ran": 20, "queued": 3000}, 220),
        (3020, {"ran": 20, "send": 3005}, 20),
        (20, {"ran": 60, "queued": 30, "handled": 10}, 20),
        (20, {"ran": 20, "queued": 3000, "handled": 10, "opens": False}, 30),
    ],
    ids=["idle", "waits", "waits out of turn", "sleeps", "a late send", "polls", "opens nothing"],
)
def test_what_a_move_costs(gap, each_move, charged):
    assert Machine(stamped=True).game(100, gap, **each_move) == pytest.approx(charged, rel=0.01)


def test_work_behind_an_idle_request_is_charged():
    assert Machine(stamped=True).game(100, 1, ran=500, queued=499, opens=False) > 490


@pytest.mark.parametrize("gap", [1, -100], ids=["in step", "a request ahead"])
def test_on_the_seats_core_so_is_work_while_the_seat_has_a_move(gap):
    machine = Machine(stamped=True, shares_a_core=True)
    assert machine.game(100, gap, ran=200, queued=200 - gap) == pytest.approx(200)
    deadline = machine.clock.now + 150e-6
    machine.request(gap / 1e6, ran=200e-6, queued=(200 - gap) / 1e6)
    assert machine.clock.has_reached(deadline)


def test_a_flood_of_idle_requests_does_not_stop_the_clock():
    machine = Machine(stamped=True)
    for _ in range(1000):  # Each has arrived before the last is answered.
        machine.request(-0.004, queued=0.004, handled=0.001, opens=False)
    assert machine.clock.settle() == pytest.approx(1, abs=0.01)


def test_threads_that_crowd_each_other_earn_no_time_to_sleep():
    machine = Machine()
    machine.tick(2, ran=0.1, waited=1.5, longest_wait=0.047)
    assert machine.tick(18) == pytest.approx(1)


def test_a_wait_that_has_not_ended_is_no_timeout_and_is_excused_when_it_does():
    machine = Machine()
    assert machine.tick(20, wants_a_core=True) == pytest.approx(0)
    assert machine.request(ran=0.05, waited=1) == pytest.approx(0.05)


def test_with_no_stamps_the_seats_own_wait_is_excused():
    assert Machine().request(gap=0.5, ran=0.01, seat_waited=0.49) == pytest.approx(0.01)


def test_a_pause_is_excused_unless_the_bot_ran_through_it():
    assert Machine().tick(gap=10) == 0
    assert Machine().request(gap=10, ran=8) == pytest.approx(8)


@pytest.fixture
def one_core():
    if sys.platform != "linux":
        unavailable("only Linux says how long a process waited")
    core = min(os.sched_getaffinity(0))
    return {"preexec_fn": lambda: os.sched_setaffinity(0, {core})}


def test_a_crowded_machine_costs_no_game_but_sleeping_and_spinning_still_do(one_core):
    flags = ("--games", 11, "--shard-games", 1, "--jobs", 11, "--mines", 30, "--move-time", 0.25)
    bot = "b=" + scripted("1-8=think", "9=hang", "10=burn", "11=swarm")
    with started_cup(*flags, "--bot", bot, **one_core) as runner:
        output = runner.communicate(timeout=120)[0]
    assert "--jobs 11 is more than the usable cores (1)" in output
    assert outcomes("b") == ["played"] * 8 + ["timeout"] * 3
    assert all(90 < float(row["slowest_move_ms"]) < 250 for row in rows()[:8])


def test_32_threads_with_the_machine_to_themselves_lose():
    assert "--jobs" not in cup(
        "--games",
        1,
        "--jobs",
        1,
        "--mines",
        30,
        "--move-time",
        0.2,
        "--bot",
        "b=" + scripted("1=swarm"),
    )
    assert outcomes("b") == ["timeout"]


def pause(processes, seconds):
    for number, wait in ((signal.SIGSTOP, seconds), (signal.SIGCONT, 0)):
        for process in processes:
            process.send_signal(number)
        time.sleep(wait)


def test_stopping_the_whole_tree_costs_no_game():
    flags = ("--games", 1, "--mines", 30, "--move-time", 2, "--bot", "b=" + scripted("1=nap"))
    with started_cup(*flags) as runner:
        wait_for(Path("napping").exists)
        root = psutil.Process(runner.pid)
        pause([root, *root.children(recursive=True)], 2.5)
        Path("awake").touch()
        assert runner.wait(60) == 0
    assert outcomes("b") == ["played"]


def test_stopping_the_runner_costs_a_remote_entrant_no_game_and_none_of_its_deadline():
    flags = ("--games", 1, "--mines", 30, "--move-time", 2, "--deadline", 3, "--remote", "a")
    with contest(*flags) as (runner, invitations):
        port, secret = invitations["a"]
        with Client(port=port, session=secret) as client:
            info = client.new_game()
            pause([runner], 3.2)
            time.sleep(0.2)
            play_game(client, SimpleBot, info)
        assert outcomes("a") == ["played"]


def test_in_a_match_each_turn_costs_the_floor_and_nothing_is_given_back():
    machine = Machine(stamped=True, min_turn=0.05, gives_time_back=False)
    clock = machine.clock

    def request(after, *, waited_for_us=0.0, opens=True):
        machine.arrived_at = machine.now + after
        machine.now += after + waited_for_us
        clock.at_request()
        if opens:
            clock.end_the_turn()
        machine.sending_at = machine.sent_at = machine.now
        return clock.settle()

    clock.at_request()
    clock.begin_a_game()
    machine.sending_at = machine.sent_at = 0.0
    assert request(0.002) == pytest.approx(0.05)
    assert request(0.02, waited_for_us=3) == pytest.approx(0.1)
    assert clock.tick() == pytest.approx(0.1)
    request(0.04, waited_for_us=0.2, opens=False)
    assert request(0.04) == pytest.approx(0.38)
    assert clock.quickest_turn == pytest.approx(0.002)
