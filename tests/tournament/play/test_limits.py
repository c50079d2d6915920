import re
from pathlib import Path

import pytest

from tests.support.processes import cli, program, refused
from tests.tournament.cups import assert_all_gone, cup, noted_pids, rows, scripted, summary

MEMORY = "it passed its memory limit of 80 MB"


@pytest.mark.parametrize("sandbox", [[], ["--sandbox"]], ids=["free", "in a sandbox"])
def test_passing_a_limit_costs_that_game(sandbox):
    if sandbox:
        program("bwrap")
    orders = scripted("2=hoard", "3=share", "4=hoard-in-a-daemon", "5=multiply", "6=scribble")
    limits = ("--memory", "80MB", "--processes", 30, "--disk", "2MB", *sandbox)
    cup(*limits, "--seed", 1, "--games", 7, "--bot", "a=" + orders)
    crashes = {int(row["game"]): row["note"] for row in rows() if row["outcome"] == "crash"}
    assert crashes == {
        2: MEMORY,
        4: MEMORY,
        5: "it passed its limit of 30 processes and threads",
        6: "it exited with status 1",
    }
    assert re.search("File too large|No space left", Path("cup.db.logs/1-a.log").read_text())
    assert summary()["bots"][0]["peak_memory_bytes"] > 80 << 20
    if not sandbox:
        assert_all_gone(noted_pids())
    assert "all 7 games match" in cli("verify", "cup.db").stdout


def test_a_bot_that_is_too_large_before_its_first_game_crashes_too():
    hog = "a=python3 -Sc \"import time; x = b'x' * 100_000_000; time.sleep(9)\""
    cup("--memory", "80MB", "--games", 1, "--bot", hog)
    assert [(row["outcome"], row["note"].split(",")[0]) for row in rows()] == [("crash", MEMORY)]


def without_proc_files(*names):
    """The variables of a Python that cannot open them, as on a kernel that has none."""
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import sys\n"
        "def hide(event, arguments):\n"
        f"    if event == 'open' and str(arguments[0]).endswith({names}):\n"
        "        raise FileNotFoundError\n"
        "sys.addaudithook(hide)"
    )
    return {"PYTHONPATH": str(Path("site").absolute())}


@pytest.mark.parametrize("sandbox", [[], ["--sandbox"]], ids=["free", "in a sandbox"])
def test_the_limits_hold_on_a_kernel_that_lists_no_children(sandbox):
    if sandbox:
        program("bwrap")
    bot = "a=" + scripted("1=hoard", "2=hoard-in-a-daemon")
    env = without_proc_files("/children")
    cup("--memory", "80MB", *sandbox, "--games", 2, "--bot", bot, env=env)
    assert [row["note"] for row in rows()] == [MEMORY, MEMORY]


def test_a_limit_that_cannot_be_enforced_is_refused():
    line = refused("tournament", "--memory", "80MB", env=without_proc_files("/status"))
    assert "the limits need Linux's /proc" in line


def test_a_limit_is_kept_with_the_file():
    cup("--memory", "1GB", "--games", 1, "--bot", "builtin:random")
    cup("--memory", "1024 mb")
    assert "--memory was 1GB, now 2GB" in refused("tournament", "--db", "cup.db", "--memory", "2GB")
    assert 'a size such as "512MB"' in refused("tournament", "--memory", "512")
