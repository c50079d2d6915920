"""A real Dask scheduler and its workers, all on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

from tests.support.processes import background, free_port, wait_for

DASK = [sys.executable, "-m", "dask"]
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "process_group": 0}


class Cluster:
    def __init__(self, stack):
        import distributed  # Here, so that only one of pytest's workers loads it.

        self._stack = stack
        self.address = f"tcp://127.0.0.1:{free_port()}"
        web = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self.scheduler = self._start("scheduler", "--host", self.address, *web)
        self._web = web
        self.client = stack.enter_context(
            distributed.Client(self.address, set_as_default=False, timeout=60)
        )

    def add_worker(self, *flags, env=None, inside=()):
        known = set(self.client.nthreads())
        process = self._start(
            "worker",
            self.address,
            "--host",
            "127.0.0.1",
            "--nthreads",
            1,
            *self._web,
            *flags,
            env=env,
            inside=inside,
        )
        (process.address,) = wait_for(lambda: set(self.client.nthreads()) - known, 60)
        return process

    def _start(self, *arguments, env=None, inside=()):
        process = self._stack.enter_context(background([*inside, *DASK, *arguments], env, **SILENT))
        self._stack.callback(kill_group, process)
        return process


def kill_group(process):
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def new_cluster():
    with ExitStack() as stack:
        yield Cluster(stack)
