"""A fault of the organiser's machine is never a bot's."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import cli, refused
from tests.tournament.cups import (
    causes,
    cup,
    games,
    hand_in,
    outcomes,
    python,
    query,
    scripted,
    started_cup,
    stored,
    summary,
    write_class,
)


@pytest.fixture
def with_the_tool():
    """An environment in which the program `tool` runs a Python script."""
    Path("bin").mkdir()
    Path("bin/tool").write_text(f'#!/bin/sh\nexec {python("-S")} "$@"')
    Path("bin/tool").chmod(0o755)
    return {"PATH": os.path.abspath("bin") + os.pathsep + os.environ["PATH"]}


@pytest.mark.parametrize("command", ["tool bot.py", 'sh -c "tool bot.py"'])
def test_a_program_that_goes_missing_costs_no_game(with_the_tool, command):
    hand_in("a", f"command = '{command}'")
    write_class("games = 12", "shard_games = 4", "seed = 1")
    cup("cup.toml", env=with_the_tool)
    whole = games()
    query("DELETE FROM games WHERE game IN (3, 4, 11, 12)")  # As two shards that were stopped.
    query("UPDATE runs SET finished = 0, digest = NULL")
    kept = games()

    assert "'a' has played, but cannot start now" in refused("tournament", "cup.toml")
    assert games() == kept
    assert "a forfeits what it lacks from game 3" in cup("cup.toml", "--keep-going")
    assert [game for game in games() if game[2] != "forfeit"] == kept
    assert "all 12 games match" in cli("verify", "cup.db").stdout
    cup("cup.toml", env=with_the_tool)
    assert (games(), causes()) == (whole, {"a": None})


def test_what_could_not_be_built_or_started_is_tried_again(with_the_tool):
    hand_in("built", "build = 'tool -c pass'")
    hand_in("missing", "command = 'tool bot.py'")
    hand_in("wrapped", "command = ['sh', '-c', 'tool bot.py']")
    hand_in("typo", "comand = 'x'")
    write_class("games = 2")
    assert "0 of 4 submissions played" in cup("cup.toml")
    assert all(causes().values())
    hand_in("typo", "")
    cup("cup.toml", env=with_the_tool)
    assert [outcomes(name) for name in causes()] == [["played"] * 2] * 4


def test_a_missing_program_of_the_contests_own_stops_it():
    hand_in("a")
    Path("cup.toml").write_text("submissions = 'teams/*'\ncommand = 'tool bot.py'")
    assert "the contest's own command cannot run" in refused("tournament", "cup.toml")


def complaint_on_a_small_disk(*flags):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    with started_cup(*flags, preexec_fn=limit, stderr=subprocess.PIPE) as runner:
        (line,) = runner.communicate(timeout=60)[1].splitlines()
    assert runner.returncode == 1
    return line


@pytest.mark.parametrize(
    ("bot_toml", "files"),
    [
        ("build = 'head -c 900000 /dev/zero > out; status=$?; rm out; exit $status'", {}),
        ("", {"weights": "0" * 900_000}),
    ],
    ids=["building", "copying"],
)
def test_a_full_disk_stops_the_run_and_the_same_command_resumes_it(bot_toml, files):
    hand_in("a", bot_toml, **files)
    write_class("games = 2")
    assert "run the same command again" in complaint_on_a_small_disk("cup.toml")
    assert stored() == 0
    cup("cup.toml")
    assert outcomes("a") == ["played"] * 2


def test_a_crash_on_a_full_disk_is_not_recorded():
    flags = ("--games", 2, "--mines", 30, "--bot", "b=" + scripted("2=scribble"))
    assert "free some disk space" in complaint_on_a_small_disk(*flags)
    cup(*flags)
    assert (outcomes("b"), summary()["bots"][0]["relaunches"]) == (["played"] * 2, 0)


def test_a_team_cannot_stop_the_contest_by_saying_that_the_disk_is_full():
    hand_in("a", "build = 'echo No space left on device; exit 1'")
    write_class("games = 1", "disk = '8MB'")
    cup("cup.toml")
    assert causes()["a"].startswith("its build failed: it exited with status 1; it said: No space")


def test_a_submission_plays_from_its_copy_and_leaves_its_folder_alone():
    folder = hand_in("a", f"command = '''sh -c \"touch litter; exec {python('-S', 'bot.py')}\"'''")
    write_class("games = 1")
    cup("cup.toml")
    (copy,) = Path("cup.db.builds").iterdir()
    assert summary()["bots"][0]["version"].startswith(copy.suffix[1:])
    assert [(each / "litter").exists() for each in (folder, copy)] == [False, True]
