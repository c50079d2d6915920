"""A bot's clock: its rules on an injected clock, and then with real processes."""

import os
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from maifi_udp import Client
from maifi_udp.bots import SimpleBot, play_game
from maifi_udp.system.usage import Reading
from maifi_udp.tournament.play.clock import TICK_SECONDS, BotClock
from tests.support.processes import unavailable, wait_for
from tests.tournament.cups import contest, cup, outcomes, rows, scripted, started_cup


class Machine:
    """Lets time pass, and tells the clock what the scheduler did in it."""

    def __init__(self):
        self.now, self.reading = 0.0, Reading()
        self.clock = BotClock(lambda now: self.reading, lambda: self.now)

    def tick(self, times=1, gap=TICK_SECONDS, **did):
        for _ in range(times):
            self.now += gap
            self.reading = Reading(**{"longest_wait": did.get("waited", 0)} | did)
            judged_at = self.clock.tick()
        return judged_at

    def request(self, gap=TICK_SECONDS, **did):
        self.now += gap
        self.reading = Reading(**{"longest_wait": did.get("waited", 0)} | did)
        return self.clock.at_request()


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
    ],
    ids=["sleeps", "spins", "waits", "waits and sleeps", "32 threads", "32 on half a core", "seat"],
)
def test_what_a_second_costs(each_tick, charged):
    machine = Machine()
    machine.tick(19, **each_tick)
    assert machine.request(**each_tick) == pytest.approx(charged, abs=0.031)


def test_threads_that_crowd_each_other_earn_no_time_to_sleep():
    machine = Machine()
    machine.tick(2, ran=0.1, waited=1.5, longest_wait=0.047)
    assert machine.tick(18) == pytest.approx(1)


def test_a_wait_that_has_not_ended_is_no_timeout_and_is_excused_when_it_does():
    machine = Machine()
    assert machine.tick(20, may_be_waiting=1) == pytest.approx(0)
    assert machine.request(ran=0.05, waited=1) == pytest.approx(0.05)


def test_the_seats_own_wait_is_excused_when_a_request_waited_with_it():
    assert Machine().request(gap=0.5, ran=0.01, seat_waited=0.49) == pytest.approx(0.01)


def test_a_pause_is_excused_unless_the_bot_ran_through_it():
    assert Machine().tick(gap=10) == 0
    assert Machine().request(gap=10, ran=8) == pytest.approx(8)


def test_it_never_goes_back():
    machine = Machine()
    first = machine.request(gap=0.009)
    assert machine.request(gap=0.002, waited=0.011) == first == 0.009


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
