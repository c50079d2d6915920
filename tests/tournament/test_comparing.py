"""Bots by their path, `compare`, and one game again."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from maifi_udp.tournament.entries.shared_builds import SharedBuilds
from tests.support.processes import MAIFI, cli, program, refused
from tests.tournament.cups import cup, games, summary

pytestmark = pytest.mark.usefixtures("own_cache")

TALKER = """
from maifi_udp import Client
with Client() as client:
    while (info := client.new_game()).state != "none":
        while info.state == "inprogress":
            x, y = info.cells(" ")[PLACE]
            if info.game > 1:
                print(f"game {info.game}: <b>aiming at x={x} y={y}")
            info = client.reveal(x, y)
        if info.game > 1:
            print(f"game {info.game}: {info.state}")
"""


@pytest.fixture
def own_cache(monkeypatch, in_tmp):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))


def git(*words, folder="bot"):
    who = ("-c", "user.name=A", "-c", "user.email=a@example.org")
    subprocess.run([program("git"), *who, *words], cwd=folder, check=True, capture_output=True)


def commit(folder="bot"):
    for words in (["init"], ["add", "."], ["commit", "-m", "A version"]):
        git(*words, folder=folder)


def a_bot(folder="bot"):
    """Each of its builds adds a line to the file `built`."""
    cli("init", folder)
    build = json.dumps(f"echo once >> {shlex.quote(os.path.abspath('built'))}")
    Path(folder, "bot.toml").write_text(f'build = {build}\ncommand = "{{python}} bot.py"\n')


def guess_only(folder="bot"):
    file = Path(folder, "bot.py")
    file.write_text(file.read_text().replace("sorted(safe - mines)[:27] or ", ""))


def builds():
    return len(Path("built").read_text().split())


def everything_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def compare(*flags):
    done = subprocess.run([*MAIFI, "compare", "bot", *flags], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def test_a_folder_an_archive_and_a_revision_are_each_a_bot():
    a_bot("repo/my bot")
    Path("repo/my bot/.gitattributes").write_text("bot.py export-ignore\n")
    commit("repo")
    shutil.make_archive("packed", "zip", "repo/my bot")
    guess_only("repo/my bot")
    Path("cup.toml").write_text('[[bot]]\nname = "toml"\npath = "packed.zip"\nbuild = "true"\n')
    paths = ("now=repo/my bot", "then=repo/my bot@HEAD", "packed.zip")
    cup("cup.toml", "--games", 20, "--seed", 1, *(f"--bot={path}" for path in paths))
    twins = {bot["name"]: bot["same_moves_as"] for bot in summary()["bots"]}
    assert (twins["now"], twins["then"], builds()) == ([], ["packed", "toml"], 3)
    assert {bot["submission"] for bot in summary()["bots"]} == {None}


def test_a_second_pattern_adds_its_submissions():
    for folder in ("a/one", "b/two"):
        a_bot(folder)
    cup("--submissions", "a/*", "--submissions", "b/*", "--no-sandbox", "--games", 2)
    assert {bot["name"] for bot in summary()["bots"]} == {"one", "two"}


def test_compare_judges_an_edit_changes_nothing_and_builds_each_version_once():
    a_bot()
    commit()
    guess_only()
    before = everything_in("bot")
    done = compare("--format", "json", "--require", "not-worse")
    (pair,) = (result := json.loads(done.stdout))["pairs"]
    assert (done.returncode, result["score"], pair["a"], pair["verdict"]) == (3, "odds", "new", "b")
    commands = re.findall(r"^ +maifi-udp (replay .*)", done.stderr, re.MULTILINE)
    assert len(commands) == 3
    cli(*shlex.split(commands[0]))
    assert (everything_in("bot"), builds()) == (before, 2)
    commit()
    result = json.loads(compare("--format", "json", "--margin", "5").stdout)
    assert [bot["same_moves_as"] for bot in result["bots"]] in (
        [["old"], ["new"]],
        [["new"], ["old"]],
    )
    assert (result["pairs"][0]["time_ratio_ci95"] is not None, builds()) == (True, 2)


def test_compare_says_what_is_missing_and_gives_no_verdict_on_a_failed_build():
    a_bot()
    assert "git init" in refused("compare", "bot")
    git("init")
    assert "git commit" in refused("compare", "bot")
    commit()
    assert "'nope'" in refused("compare", "bot", "--against", "nope")
    Path("bot/bot.toml").write_text('build = "echo a typo; false"\ncommand = "./bot"\n')
    done = compare()
    assert (done.returncode, "a typo" in done.stderr, "than old" in done.stdout) == (1, True, False)
    Path("bot/bot.toml").write_text('command = "false"\n')
    done = compare()
    assert (done.returncode, "than old" in done.stdout) == (1, False)
    assert compare("--require", "no-faults").returncode == 3


def test_shared_builds_drop_the_build_that_was_used_longest_ago():
    Path("build").mkdir()
    Path("build/bot").write_bytes(bytes(400_000))
    shared = SharedBuilds(Path("shared"))
    for age, version in enumerate("ab"):
        shared.keep(version, Path("build"))
        os.utime(f"shared/{version}", (age, age))
    assert shared.fetch("a", Path("copy"))
    shared.keep("c", Path("build"))
    shared.trim(1_000_000)
    assert [shared.has(version) for version in "abc"] == [True, False, True]


def talker(place):
    Path(f"talker{place}.py").write_text(TALKER.replace("PLACE", str(place)))
    return shlex.join([sys.executable, f"talker{place}.py"])


def test_a_replay_has_each_print_before_its_move():
    cup("--bot", f"t={talker(0)}", "--games", 60, "--seed", 1, "--score", "odds")
    assert "aiming" not in cli("replay", "cup.db", "--bot", "t", "--game", 1).stdout
    for game in (2, 37):
        story = cli("replay", "cup.db", "--bot", "t", "--game", game).stdout
        aimed = re.findall(rf"\| game {game}: <b>aiming at (.*)\nmove \d+: reveal \1\n", story)
        assert len(aimed) == story.count("\nmove ") == story.count("| game") - 1
    assert r"\u003cb>aiming" in cli("results", "cup.db", "--format", "html").stdout
    assert "aiming" in cli("check", "talker0.py", "--no-sandbox").stdout


def test_a_game_is_played_again_with_no_clock_and_changes_no_file():
    same, other = talker(0), talker(-1)
    slow = shlex.join(["sh", "-c", f"read line && echo $line && {same}"])
    a_bot()
    cup("--bot", f"t={same}", "--games", 9, "--move-time", 0.3, "--seed", 1)
    Path("napper.py").write_text(
        Path("talker0.py").read_text().replace("x, y =", "__import__('time').sleep(0.4); x, y =")
    )
    before, recorded = everything_in("cup.db.logs") | everything_in("bot"), games()

    def again(bot):
        command = [*MAIFI, "replay", "cup.db", "--bot", "t", "--game", "7", "--run", bot]
        return subprocess.check_output(command, input="typed\n", text=True)

    assert re.search("typed\ngame 7: .*the same moves", again(slow), re.DOTALL)
    assert "the same moves" in again(shlex.join([sys.executable, "napper.py"]))
    assert "at move 1: the record has reveal x=0 y=0, and this run has reveal x=8 y=8" in again(
        other
    )
    assert "in the record" in again("bot")
    assert (everything_in("cup.db.logs") | everything_in("bot"), games()) == (before, recorded)
