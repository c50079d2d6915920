import os
import resource
import shlex
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import MAIFI, background, cli, refused, wait_for
from tests.tournament.cups import (
    cup,
    games,
    outcomes,
    query,
    scripted,
    started_cup,
    stored,
    summary,
)

SLOW = ("--seed", "again", "--games", 60, "--shard-games", 25, "--bot", "builtin:exact")
SLOW += ("--bot", "builtin:random", "--bot", "slow=" + scripted("7=crash", "1-60=dawdle"))


def test_a_runner_killed_twice_resumes_to_the_uninterrupted_results():
    cup(*SLOW, "--jobs", 3, db="whole.db")
    for enough in (55, 110):
        with started_cup(*SLOW, "--jobs", 1) as runner:
            wait_for(lambda enough=enough: stored() >= enough)
            runner.send_signal(signal.SIGKILL)
    kept = sum(bot["games"] for bot in summary()["bots"])
    assert 110 <= kept < 180
    assert f"kept {kept} games" in cup(*SLOW, "--jobs", 2)
    assert games() == games("whole.db")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c_or_a_hang_up_prints_the_command_that_resumes(number):
    command = ["tournament", *map(str, SLOW), "--redo", "slow"]
    with background([*MAIFI, *command], process_group=0) as runner:
        db = wait_for(lambda: next(Path().glob("*.db"), None))
        wait_for(lambda: stored(db) > 55)
        os.killpg(runner.pid, number)
        resume = shlex.split(runner.communicate(timeout=20)[0].splitlines()[-1])
    assert runner.returncode == 130
    assert resume == ["maifi-udp", *command[:-2], "--db", db.name]
    assert "its run did not finish" in cli("verify", db).stdout
    assert "kept" in cli(*resume[1:]).stdout
    assert outcomes("slow", db) == ["played"] * 6 + ["crash"] + ["played"] * 53


def test_a_closed_terminal_leaves_the_file_sealed():
    ours, theirs = os.openpty()
    flags = ("--games", 2, "--mines", 30, "--move-time", 100, "--bot", "b=" + scripted("2=hang"))
    with started_cup(*flags, stdout=theirs, stderr=theirs, env={"TERM": "xterm"}) as runner:
        os.close(theirs)
        wait_for(stored)
        os.close(ours)
        runner.send_signal(signal.SIGHUP)
        runner.wait(30)
    assert query("SELECT finished, length(digest) FROM runs") == [(0, 64)]


def test_under_nohup_a_hang_up_stops_nothing():
    flags = ("--games", 1, "--mines", 30, "--move-time", 100, "--bot", "b=" + scripted("1=nap"))
    with started_cup(
        *flags, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    ) as runner:
        wait_for(Path("napping").exists)
        runner.send_signal(signal.SIGHUP)
        Path("awake").touch()
        assert runner.wait(30) == 0


def test_a_second_runner_is_refused_while_results_can_read():
    with started_cup(
        "--games", 2, "--move-time", 100, "--mines", 30, "--bot", "b=" + scripted("2=hang")
    ):
        wait_for(stored)
        assert "another runner" in refused("tournament", "--db", "cup.db")
        shutil.rmtree("cup.db.logs")
        os.symlink("cup.db", "alias.db")
        for name in ("cup.db", "alias.db"):
            assert "another runner" in refused("tournament", "--db", name)
        assert "b has played 1 of 2 games" in cli("results", "cup.db").stdout


def test_a_full_disk_loses_nothing_that_was_kept():
    flags = ("--seed", 1, "--games", 2000, "--bot", "builtin:simple")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))

    with started_cup(*flags, preexec_fn=small_disk, stderr=subprocess.PIPE) as runner:
        (line,) = runner.communicate(timeout=60)[1].splitlines()
    assert (runner.returncode, "free some disk space" in line) == (1, True)
    assert 0 < stored() < 2000
    cup(*flags)
    assert "all 2000 games match" in cli("verify", "cup.db").stdout


def test_more_games_and_further_bots_extend_the_file():
    cup("--games", 5, "--preset", "intermediate", "--bot", "builtin:simple")
    first = games()
    assert "warning" not in cup()
    output = cup("--games", 8, "--bot", "builtin:simple", "--bot", "twin=builtin:simple")
    assert "kept 5 games from the file; 11 to play" in output
    assert "warning: this file was finished" in output
    assert games()[:5] == first
    assert [game[1:] for game in games()[:8]] == [game[1:] for game in games()[8:]]


def test_a_command_is_never_run_just_because_the_file_names_it():
    cup("--games", 1, "--bot", "b=" + scripted(), "--bot", "builtin:simple")
    assert "b has played 1 of 3 games" in cup("--games", 3)
    assert len(outcomes("simple")) == 3


def test_a_withdrawn_bot_forfeits_an_extension_too():
    cup("--games", 2, "--bot", "b=false")
    cup("--games", 4, "--bot", "b=false")
    assert outcomes("b") == ["forfeit"] * 4


def test_changed_settings_are_refused_and_named():
    cup("--games", 3, "--bot", "builtin:simple")
    before = Path("cup.db").read_bytes()
    for flags, says in {
        "--mines 11": "--mines was 10, now 11",
        "--preset expert": "--width was 9, now 30",
        "--seed other": "--seed differs",
        "--games 2": "--games was 3, now 2",
        "--move-time 1": "--move-time was 5.0, now 1.0",
        "--independent-boards": "--independent-boards",
        "--bot simple=builtin:exact": "(command)",
    }.items():
        assert says in refused("tournament", "--db", "cup.db", *flags.split())
    assert Path("cup.db").read_bytes() == before


def test_a_run_that_cannot_start_leaves_the_games():
    cup("--games", 3, "--bot", "builtin:simple")
    before = summary()
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        squatter.bind(("127.0.0.1", 0))
        Path("cup.toml").write_text(
            f'[[bot]]\nname = "r"\nremote = true\nport = {squatter.getsockname()[1]}'
        )
        flags = ("--db", "cup.db", "--bot", "builtin:simple", "--redo", "simple")
        assert "in use" in refused("tournament", "cup.toml", *flags)
    assert summary() == before
