"""Runs `python -m MODULE` in a real process that is forked with the imports already done.

Importing takes ten times as long as most of these commands, and the tests run hundreds.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

_FORKS = multiprocessing.get_context("forkserver")
_PRELOADED = [__name__, "tests.support.warm"]


def preload(*modules):
    """It takes effect if nothing has been forked yet."""
    _FORKS.set_forkserver_preload([*_PRELOADED, *modules])


preload()


def popen(command, env, **options):
    """A `Fork` where that behaves as a fresh interpreter would, and else a `subprocess.Popen`."""
    # These are read only as Python or this package starts.
    early = {name for name in env if name.startswith("PYTHON") or name == "MAIFI_PURE_PYTHON"}
    if (
        command[:2] == [sys.executable, "-m"]
        and options.keys() <= {"stdout", "stderr", "process_group"}
        and all(env[name] == os.environ.get(name) for name in early)
    ):
        return Fork(command[2:], env, **options)
    return subprocess.Popen(command, env=env, encoding="utf-8", **options)


class Fork:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, stdout=None, stderr=None, process_group=None):
        self.stdout, child_out = _channel(stdout, inherited=1)
        self.stderr, child_err = _channel(stderr, inherited=2)
        with child_out, child_err:
            setting = (arguments, dict(env), (child_out, child_err), process_group)
            self._process = _FORKS.Process(target=_become, args=setting)
            self._process.start()
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        for stream in filter(None, (self.stdout, self.stderr)):
            stream.close()
        self.wait()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            self.kill()
            raise subprocess.TimeoutExpired("a forked command", timeout)
        return self.returncode

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as threads:
            reads = [
                stream and threads.submit(stream.read) for stream in (self.stdout, self.stderr)
            ]
            self.wait(timeout)
            return [read and read.result() for read in reads]

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _channel(wanted, inherited):
    """Our end, if there is one, and the child's in a form that can be sent to it."""
    ours = None
    if wanted == subprocess.PIPE:
        reading, theirs = os.pipe()
        ours = open(reading, encoding="utf-8")  # noqa: SIM115 (the fork closes it)
    elif wanted == subprocess.DEVNULL:
        theirs = os.open(os.devnull, os.O_WRONLY)
    else:
        theirs = os.dup(
            inherited if wanted is None else wanted if isinstance(wanted, int) else wanted.fileno()
        )
    return ours, Connection(theirs)


def _become(arguments, env, outputs, process_group):
    if process_group is not None:
        os.setpgid(0, process_group)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, output in enumerate(outputs, 1):
        with output:
            os.dup2(output.fileno(), descriptor)
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115 (it is the process's own)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__")
