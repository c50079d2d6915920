import os
import shutil
from pathlib import Path

import pytest

from tests.support.processes import cli, refused
from tests.tournament.cups import causes, cup, hand_in, outcomes, summary, write_class

BROKEN = {
    "not toml": ("command = “x”", "bot.toml: not valid TOML: line 1"),
    "looser": ("sandbox = false", "bot.toml: unknown key 'sandbox'"),
    "larger": ("memory = '9GB'", "bot.toml: unknown key 'memory'"),
    "elsewhere": ("cwd = '..'", "bot.toml: unknown key 'cwd'"),
    "borrowed": ("command = 'builtin:exact'", "cannot be a built-in bot"),
    "wrong type": ("command = 5", "command must be"),
    "long number": ("command = " + "9" * 5000, "not valid TOML"),
    "quote": ('command = "python \'x"', "mend its quotes"),
    "absent": ("command = 'no-such-program'", "is not on PATH"),
    "long name": (f"command = './{'x' * 5000} {'y' * 5000}.py'", "does not exist"),
    "bad build": ("build = 'echo no luck; exit 3'", "its build failed: it exited with status 3"),
    "empty build": ('build = [""]', "its build starts with an empty word"),
    "empty word": ('command = [""]', "is empty; give one"),
    "slow build": ("build = 'sleep 99'", "its build failed: it took more than 0.5 s"),
    "idle build": ("build = 'true'\ncommand = './bot'", "after its build, './bot' does not exist"),
}


def test_a_broken_folder_forfeits_with_its_cause_and_the_rest_play():
    for name, (text, _) in BROKEN.items():
        hand_in(name, text)
    Path("secret.txt").write_text("the answers")
    (hand_in("linked") / "bot.toml").symlink_to(Path("secret.txt").absolute())
    os.mkfifo(hand_in("pipe") / "bot.toml")
    os.mkfifo("teams/pipe.zip")
    (hand_in("binary") / "bot.toml").write_bytes(b"\xff\xfa")
    os.truncate(hand_in("huge", weights="") / "weights", 2 << 30)
    good = hand_in("line\nbreak")
    (good / "everything").symlink_to("/")
    (good / "loop").symlink_to("loop")
    Path("teams/README").touch()
    hand_in("shouting", **{"Bot.toml": ""})
    for name in (b"M\xfcller", b"M\xf6ller"):
        hand_in(os.fsdecode(name))
    long_names = [hand_in("x" * 60 + middle + "y" * 20, "build = 'true'") for middle in "12"]
    (long_names[0] / os.fsdecode(b"l\xf6sung")).touch()
    write_class("games = 2", "build_time = 0.5")

    output = cup("cup.toml")
    found = causes()
    played = [name for name in found if name.startswith(("x", "M_ller"))]
    played += ["line_break", "pipe", "shouting"]
    assert [found.pop(name) for name in played] == [None] * 7
    says = {name: cause for name, (_, cause) in BROKEN.items()} | {
        "linked": "not a file of this folder",
        "pipe.zip": "is not a folder, a zip",
        "binary": "not valid TOML",
        "huge": "hand in less",
    }
    assert found.keys() == says.keys()
    assert {name: cause for name, cause in found.items() if says[name] not in cause} == {}
    assert output.count("status 3; it said: no luck") == 1
    assert "not taken for entries: README" in output
    assert "the answers" not in output


def test_a_build_runs_once_and_late_or_changed_folders_are_picked_up():
    def run(*flags):
        cli("tournament", "cup.toml", *flags)
        return len(Path("builds").read_text().split())

    count = f'echo once >> "{Path("builds").absolute()}"; cp bot.py built.py'
    folder = hand_in("a", f"build = '{count}'\ncommand = 'python3 -S built.py'")
    write_class("games = 2", "shard_games = 1")
    assert run() == 1
    hand_in("late")
    assert run("--games", 3) == 1
    assert outcomes("a") == outcomes("late") == ["played"] * 3
    assert not (folder / "built.py").exists()

    (folder / "more.py").touch()
    assert "'a' has changed" in refused("tournament", "cup.toml", "--games", 3)
    assert run("--games", 3, "--redo", "a") == 2
    assert summary()["bots"][0]["games"] == 3
    assert len(list(Path("cup.db.builds").glob("1-a.*"))) == 1

    assert "is not feedback" in refused("results", "cup.db", "--feedback", "teams")
    assert "take away its folder" in refused(
        "tournament", "cup.toml", "--games", 3, "--remove", "a"
    )
    shutil.rmtree(folder)
    assert "--remove a takes it out" in cup("cup.toml", "--games", 3)
    for _ in range(2):  # The same command may be repeated.
        cup("cup.toml", "--games", 3, "--remove", "a")
    assert "names no bot" in refused("tournament", "cup.toml", "--games", 3, "--remove", "b")
    assert list(causes()) == ["late"]
    assert "all 3 games match" in cli("verify", "cup.db").stdout


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('submissions = "nobody/*"', "matches no folder"),
        ('command = "python3 bot.py"', "command is a default for submissions"),
        ('mounts = ["."]', "add --sandbox"),
        ('link = "tcp"', "one of udp, http"),
    ],
)
def test_a_mistake_of_the_organisers_is_one_line(text, says):
    Path("cup.toml").write_text(text)
    assert says in refused("tournament", "cup.toml")
