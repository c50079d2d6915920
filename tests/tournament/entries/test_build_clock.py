import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from maifi_udp.system.scheduler import work_of
from maifi_udp.tournament.entries.build_clock import BuildClock
from tests.support.processes import wait_for


@pytest.mark.parametrize(
    ("cpu_share", "is_busy", "charge"),
    [(0.1, True, 1), (1, True, 10), (4, True, 10), (0, False, 10), (0, True, 0.5)],
    ids=["on a busy machine", "alone", "on four cores", "asleep", "hiding its work"],
)
def test_ten_seconds_of_a_build(cpu_share, is_busy, charge):
    clock = BuildClock()
    *_, last = (clock.tick(wall, cpu_share * wall, is_busy=is_busy) for wall in range(1, 11))
    assert last == pytest.approx(charge)


def test_the_work_of_children_that_have_ended_still_counts():
    work = "import time\nwhile time.process_time() < 0.2: pass"
    script = '"$0" -Sc "$1"; echo done; read _'
    with ExitStack() as stack:
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        shell = stack.enter_context(
            subprocess.Popen(["sh", "-c", script, sys.executable, work], **pipes)
        )
        shell.stdout.readline()
        wait_for(lambda: not work_of([shell.pid])[1])
        assert work_of([shell.pid])[0] >= 0.15
    assert work_of([os.getpid()])[1]
