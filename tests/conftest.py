import gc
import os
import signal
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import running_server
from tests.support.strategies import examples

settings.register_profile(
    "seeded",
    max_examples=examples(100),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# The developer's own server must never be a test's target.
for name in ("MAIFI_HOST", "MAIFI_PORT", "MAIFI_SESSION"):
    os.environ.pop(name, None)
# Tests start hundreds of processes, and each would otherwise compile the package afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell starts a background job with Ctrl-C ignored, which the tests' processes would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
# So does nohup with a hang-up. A handler that does nothing is as deaf, and is not inherited.
if os.name == "posix" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)
# NumPy's threads would spin on cores that other tests need.
os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture(autouse=True, scope="session")
def _no_test_writes_to_the_users_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "cache")


def pytest_collection_finish():
    """Spare every later collection of garbage a walk through the modules and the tests."""
    gc.freeze()


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    """Starts `maifi-udp serve` with the given flags, for one test."""
    return lambda *flags: stack.enter_context(running_server(*flags))


@pytest.fixture(scope="session")
def server():
    """A server with the default settings, which tests share."""
    with running_server() as server:
        yield server


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    """Works in an empty folder, with a space in its name."""
    folder = tmp_path / "my cup"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
