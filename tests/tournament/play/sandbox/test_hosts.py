"""Real toolchains inside the sandbox, and real machines around it."""

import ctypes
import json
import os
import subprocess
import sys
from errno import ENOSYS, EPERM
from pathlib import Path

import pytest

from tests.support.processes import program
from tests.tournament.cups import causes, cup, hand_in, outcomes, rows, write_class

OLD_BUBBLEWRAP = """#!/bin/sh
for word; do
    case $word in --size | --disable-userns) echo "bwrap: Unknown option $word" >&2; exit 1; esac
done
exec {} "$@"
"""
MEMORY_FILE = """
import ctypes, os
os.ftruncate(file := ctypes.CDLL(None).memfd_create(b"x", 0), 2 << 40)
"""


@pytest.fixture(params=["recent", "0.6.1"])
def either_bubblewrap(request):
    """The variables that choose it."""
    if request.param == "recent":
        return {}
    Path("bin").mkdir()
    Path("bin/bwrap").write_text(OLD_BUBBLEWRAP.format(program("bwrap")))
    Path("bin/bwrap").chmod(0o755)
    return {"PATH": os.path.abspath("bin") + os.pathsep + os.environ["PATH"]}


def runs_first(name, command, bot_toml="", **files):
    """A submission that plays only if this command succeeds."""
    words = json.dumps(["sh", "-c", f"{command} && exec python -S bot.py"])
    hand_in(name, f"command = {words}\n{bot_toml}", **files)


def test_runtimes_fit_their_heaps_to_the_limit():
    for tool in ("java", "node"):
        program(tool)
    litter = """
        const kept = [];
        for (let n = 0; n < 400; n++) kept[n % 100] = new Array(200_000).fill(n);
    """
    runs_first("node", "node litter.js", **{"litter.js": litter})
    runs_first("java", "java -Xms384m -version")
    write_class("memory = '512MB'", "games = 1", sandbox=True)
    cup("cup.toml")
    assert outcomes("node") == outcomes("java") == ["played"]


def test_what_programs_expect_of_a_machine_is_there():
    program("rustc")
    script = MEMORY_FILE + "import socket; assert socket.getprotobyname('udp') == 17"
    build = "build = 'python -S first.py && rustc main.rs && cargo --version'"
    runs_first(
        "a",
        "python -S first.py && ./main",
        build,
        **{"first.py": script, "main.rs": "fn main() {}"},
    )
    write_class("memory = '512MB'", "games = 1", sandbox=True)
    cup("cup.toml")
    assert outcomes("a") == ["played"]


def test_what_is_written_stays_within_the_limits(either_bubblewrap):
    filler = MEMORY_FILE + "import time; os.posix_fallocate(file, 0, 90 << 20); time.sleep(9)"
    runs_first("memory", "python -S fill.py", **{"fill.py": filler})
    runs_first("disk", "head -c 9000000 /dev/zero > /tmp/x && sleep 9")
    hand_in("sparse", "build = 'truncate -s 1T hole'")
    hand_in("sound", "build = 'mv bot.py made; ln -s made bot.py'", weights="0" * 5_000_000)
    write_class("memory = '80MB'", "disk = '2MB'", "games = 1", sandbox=True)
    cup("cup.toml", env=either_bubblewrap)
    notes = {row["bot"]: row["note"] for row in rows()}
    assert "it passed its memory limit" in notes["memory"]
    assert ("it wrote more than 2 MB" if either_bubblewrap else "status 1") in notes["disk"]
    assert causes()["sparse"] == "its build failed: it wrote more than 2 MB"
    assert outcomes("sound") == ["played"]


def test_dangerous_system_calls_are_refused(either_bubblewrap):
    missing = ("clone3", "io_uring_setup")
    refused = ("ptrace", "keyctl", "bpf", "userfaultfd", "mount", "unshare", "setns", "clone")
    number_of = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name
    # With CLONE_NEWUSER and CLONE_FS, an unfiltered call fails in some other way.
    script = f"""
import ctypes, json
call = ctypes.CDLL(None, use_errno=True).syscall
numbers = { {name: number_of(name.encode()) for name in missing + refused} }
error_of = lambda number: call(number, 0x10000200, 0, 0, 0, 0) and ctypes.get_errno()
errors = {{name: error_of(number) for name, number in numbers.items()}}
print("errors", json.dumps(errors))
"""
    runs_first("a", "python -S calls.py", **{"calls.py": script})
    write_class("games = 1", sandbox=True)
    cup("cup.toml", env=either_bubblewrap)
    line = Path("cup.db.logs/1-a.log").read_text().partition("errors")[2].splitlines()[0]
    assert json.loads(line) == dict.fromkeys(missing, ENOSYS) | dict.fromkeys(refused, EPERM)


def test_a_python_with_no_memory_files_that_is_started_by_a_winding_path():
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("import os; vars(os).pop('memfd_create', None)")
    Path("detour").mkdir()
    python = os.path.relpath(sys.executable, "detour")
    flags = ["--sandbox", "--games", "1", "--bot", "builtin:exact", "--db", "../cup.db"]
    env = os.environ | {"PYTHONPATH": os.path.abspath("site")}
    subprocess.run(
        [python, "-m", "maifi_udp", "tournament", *flags], cwd="detour", env=env, check=True
    )
    assert outcomes("exact") == ["played"]
