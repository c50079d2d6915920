"""Real processes: the command, servers, and ways to wait for them."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from maifi_udp import core
from tests.support import forked

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
MAIFI = [sys.executable, "-m", "maifi_udp"]
# So that a shell finds this environment's `maifi-udp` and `python`.
ON_THE_PATH = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}


def cli(*arguments, status=0, env=None):
    with background([*MAIFI, *arguments], env, stderr=subprocess.PIPE) as process:
        outputs = process.communicate(timeout=120)
    done = subprocess.CompletedProcess(arguments, process.returncode, *outputs)
    assert "Traceback" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def refused(*arguments, env=None):
    """The one line with which a command fails."""
    done = cli(*arguments, status=None, env=env)
    assert done.returncode in (1, 2), done.stdout
    (line,) = done.stderr.splitlines()
    return line


@contextmanager
def background(command, env=None, **options):
    options = {"stdout": subprocess.PIPE} | options
    command = [str(word) for word in command]
    with forked.popen(command, os.environ | (env or {}), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass
class Server:
    process: subprocess.Popen
    urls: list[str]
    log_path: Path

    @property
    def port(self):
        return int(self.urls[0].rpartition(":")[2])

    @property
    def env(self):
        return {"MAIFI_HOST": "127.0.0.1", "MAIFI_PORT": str(self.port)}

    def log(self):
        return self.log_path.read_text()


@contextmanager
def running_server(*flags, env=None):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        open(Path(folder, "log"), "wb") as log,
        background([*MAIFI, "serve", "--port", 0, *flags], env, stderr=log) as process,
    ):
        urls = [process.stdout.readline().strip() for _ in range(1 if "--no-http" in flags else 2)]
        server = Server(process, urls, Path(log.name))
        assert all(urls), server.log()
        yield server
        assert not re.search("Traceback|Sanitizer", server.log()), server.log()


def wait_for(condition, seconds=30):
    """The condition's first true value. For what another process does in its own time."""
    give_up_at = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up_at, "the condition never came true"
        time.sleep(0.02)
    return value


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def free_port():
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        return sock.getsockname()[1]


def unavailable(reason):
    """Skip, except in CI, which installs everything and skips nothing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    return path or unavailable(f"{names[0]} is not installed")


def need_address(host):
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as sock:
            sock.bind((host, 0))
    except OSError:
        unavailable(f"this machine has no loopback address {host}")


def need_compiled_core():
    if not core.is_compiled():
        unavailable(core.description())


def compiled_twin(plain):
    need_compiled_core()
    twin = core.twin(plain)
    assert twin is not plain
    return twin
