import os
import subprocess
import sys
from contextlib import closing

import pytest

from maifi_udp.system import own_cores
from maifi_udp.system.scheduler import Meter
from maifi_udp.tournament.play.sharing import CoreSharing

pytestmark = pytest.mark.skipif(len(own_cores()) < 2, reason="it needs two cores, on Linux")

STARTS_A_THREAD = """
import sys, threading
input()
threading.Thread(target=sys.stdin.read).start()
print(flush=True)
"""


def test_a_bot_shares_the_core_only_while_it_is_quick_and_has_one_thread():
    command, pipe = [sys.executable, "-c", STARTS_A_THREAD], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as bot, closing(Meter()) as meter:
        meter.roots = lambda: [bot.pid]
        free = os.sched_getaffinity(0)

        def cores_after(requests):
            meter.read()
            meter.wakings = lambda: requests  # As if it had slept for each reply.
            sharing.review(requests)
            return [os.sched_getaffinity(thread) for thread in (0, *meter.threads)]

        with closing(sharing := CoreSharing(meter, has_a_spare_core=True)):
            seat, its = cores_after(10**9)
            assert (seat, len(its)) == (its, 1)
            assert cores_after(10**9) == [free] * 2
            assert cores_after(2 * 10**9) != [free] * 2
            os.write(bot.stdin.fileno(), b"\n")
            bot.stdout.readline()
            assert cores_after(3 * 10**9) == [free] * 3


def test_a_quick_bot_that_polls_is_left_free_for_good():
    command, pipe = [sys.executable, "-c", "input()"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe) as bot, closing(Meter()) as meter:
        meter.roots = lambda: [bot.pid]
        meter.read()
        with closing(sharing := CoreSharing(meter, has_a_spare_core=True)):
            sharing.review(10**9)
            assert not sharing.is_shared
            meter.wakings = lambda: 2 * 10**9  # On a busy machine it may sleep for a while.
            sharing.review(2 * 10**9)
            assert not sharing.is_shared
        bot.stdin.write(b"\n")


def test_the_meter_counts_a_waking_for_each_reply_that_a_bot_waits_for():
    command, pipe = ["cat"], subprocess.PIPE
    with subprocess.Popen(command, 0, stdin=pipe, stdout=pipe) as bot, closing(Meter()) as meter:
        meter.roots = lambda: [bot.pid]
        meter.read()
        before = meter.wakings()
        for _ in range(20):
            while meter.wants_a_core():
                pass
            bot.stdin.write(b"\n")
            bot.stdout.read(1)
        assert 20 <= meter.wakings() - before < 200
