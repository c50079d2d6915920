"""Runs `python -m MODULE` in a real process that is forked with the imports already done.

Importing takes ten times as long as most of these commands, and the tests run hundreds. Such a
process forks its own seats and built-in bots in the same way. The manual's examples and the tests
of the Python API start them all afresh, as a user's do.
"""

import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

_CAN_FORK = sys.platform == "linux"  # macOS has the call, but its libraries do not survive it.
_FORKS = multiprocessing.get_context("forkserver" if _CAN_FORK else None)
_PRELOADED = [__name__, "tests.support.warm"]


def preload(*modules):
    """It takes effect if nothing has been forked yet."""
    _FORKS.set_forkserver_preload([*_PRELOADED, *modules])


preload()


def popen(command, env, **options):
    """A `Fork` where that behaves as a fresh interpreter would, and else a `subprocess.Popen`."""
    if (
        _CAN_FORK
        and command[:2] == [sys.executable, "-m"]
        and options.keys() <= {"stdout", "stderr", "process_group"}
        and _starts_alike(env)
    ):
        return Fork(command[2:], env, **options)
    return subprocess.Popen(command, env=env, encoding="utf-8", errors="replace", **options)


def _starts_alike(env):
    """These are read only as Python or this package starts."""
    early = {name for name in env if name.startswith("PYTHON") or name == "MAIFI_PURE_PYTHON"}
    return all(env[name] == os.environ.get(name) for name in early - {"PYTHONUNBUFFERED"})


class _ForkingPopen(subprocess.Popen):
    def __init__(self, args, **options):
        env = dict(options.get("env") or os.environ)
        if list(args[:3]) == [sys.executable, "-P", "-m"] and _starts_alike(env):
            options["preexec_fn"] = partial(_run_in_place_of_exec, list(args[3:]), env)
        super().__init__(args, **options)


def _run_in_place_of_exec(arguments, env):
    gc.freeze()  # The parent's objects must not close descriptors that are used again.
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    sys.stdin = open(0, closefd=False)  # noqa: SIM115 (it is the process's own)
    try:
        _run_as_main(arguments, env)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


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
    for descriptor, output in enumerate(outputs, 1):
        with output:
            os.dup2(output.fileno(), descriptor)
    subprocess.Popen = _ForkingPopen
    _run_as_main(arguments, env)


def _run_as_main(arguments, env):
    os.environ.clear()
    os.environ.update(env)
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115 (it is the process's own)
    sys.argv = arguments
    if not hasattr(sys.modules.get(arguments[0]), "__path__"):
        sys.modules.pop(arguments[0], None)  # It is about to be `__main__`.
    runpy.run_module(arguments[0], run_name="__main__")
