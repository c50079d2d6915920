"""A changed bot must not keep its old score, and an unchanged one must."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from maifi_udp.bots import REVISIONS
from maifi_udp.tournament.entries.bot_files import Surroundings
from maifi_udp.tournament.entries.kinds import Builtin
from tests.support.processes import DATA, cli, refused, wait_for
from tests.tournament.cups import (
    SUPPORT,
    cup,
    outcomes,
    python,
    query,
    scripted,
    started_cup,
    stored,
    summary,
)


def write(**files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def put(name, text="changed"):
    write(**{name: text})


def contest_of(**bots):
    """Each bot is the keys of its table. It runs the script `run`, without naming it."""
    text = "mines = 30\nmove_time = 100\n"
    for name, keys in bots.items():
        keys = {"name": name, "command": "sh -c '. ./run'"} | keys
        text += "[[bot]]\n" + "".join(
            f"{key} = {json.dumps(value)}\n" for key, value in keys.items()
        )
    put("cup.toml", text)


def refusal(*flags):
    return refused("tournament", "--db", "cup.db", *(flags or ["cup.toml"]))


PLAY = f"exec {scripted()}"


def test_a_bot_with_a_folder_of_its_own_is_known_by_all_its_files():
    write(**{"sub/run": PLAY, "sub/Bot.class": "1", "sub/lib/deep/weights.bin": "1"})
    contest_of(b={"cwd": "sub"})
    cup("cup.toml", "--games", 1)
    for name in ("Bot.class", "lib/deep/weights.bin"):
        put(f"sub/{name}", "2")
        assert f"(file {name}); play it afresh with --redo b" in refusal()
        put(f"sub/{name}", "1")
    Path("sub/Bot.class").rename("sub/Other\x1b.class")
    assert r"(new file Other\x1b.class, missing file Bot.class)" in refusal()
    Path("sub/Other\x1b.class").rename("sub/Bot.class")

    for litter in (
        "__pycache__/a.pyc",
        ".git/index",
        "env/pyvenv.cfg",
        "node_modules/x/a.js",
        "run~",
    ):
        put(f"sub/{litter}")
    os.mkfifo("sub/pipe")
    Path("sub/loop").symlink_to(".")
    put("notes.txt")
    Path("sub").rename("moved")
    contest_of(b={"cwd": "moved"})
    output = cup("cup.toml")
    assert "kept 1 game from the file; 0 to play" in output
    assert "warning" not in output


def test_the_folder_of_its_script_is_its_own_until_another_bot_moves_in():
    write(**{"bots/a.sh": PLAY, "bots/helper.sh": "1"})
    a, b = ("--bot", "sh bots/a.sh"), ("--bot", "sh bots/b.sh")
    cup("--games", 1, *a)
    put("bots/helper.sh", "2")
    assert "(file bots/helper.sh)" in refusal(*a)
    write(**{"bots/helper.sh": "1", "bots/b.sh": PLAY})
    assert "changed" not in cup(*a, *b)
    put("bots/helper.sh", "2")
    assert "(bots/helper.sh); play it afresh with --redo a" in refusal(*a)


def test_in_a_shared_folder_a_changed_neighbour_stops_the_run_and_is_named():
    write(**{"a.sh": PLAY, "b.sh": PLAY, "lib/secret-helper.py": "1", "team/run": PLAY})
    write(**dict.fromkeys(("report.html", "games.csv", "marks.csv", "all.json"), "1"))
    contest_of(a={"command": "sh a.sh"}, b={"command": "sh b.sh"}, c={"cwd": "team"})
    cup("cup.toml", "--games", 1)
    cup("--games", 1, "--bot", "builtin:simple", db="other.db")
    shutil.rmtree("other.db.logs")
    put("report.html", "2")
    for name, form in (("games.csv", "csv"), ("marks.csv", "marks"), ("all.json", "json")):
        put(name, cli("results", "cup.db", "--format", form).stdout)
    assert "changed" not in cup("cup.toml")

    write(**{"lib/secret-helper.py": "2", "b.sh": PLAY + " ", "team/run": PLAY + " "})
    cup("--games", 2, db="other.db")
    assert len(cli("tournament", "cup.toml", "--db", "cup.db", status=1).stderr.splitlines()) == 3
    question = refusal("cup.toml", "--redo", "b", "--redo", "c")
    assert all(word in question for word in ("lib/secret-helper.py", "--redo a", "--unchanged a"))
    assert b"secret-helper" not in Path("cup.db").read_bytes()


def test_files_says_what_a_bot_is_known_by():
    write(**{"run": PLAY, "lib/a.py": "1", "w1.bin": "1", "notes.txt": "1"})
    contest_of(b={"files": ["lib", "*.bin"]})
    cup("cup.toml", "--games", 1)
    put("notes.txt")
    assert "changed" not in cup("cup.toml")
    write(**{"lib/a.py": "2", "w2.bin": "1"})
    assert "(file lib/a.py, new file w2.bin)" in refusal()
    contest_of(b={"files": ["lbi"]})
    assert "'lbi' in its files matches nothing" in refusal()


def test_what_a_bot_writes_while_it_plays_is_no_change():
    learn = f"echo 1 >> model; echo 1 >> log; mkdir -p out; echo > out/$$; rm -f old; {PLAY}"
    write(**{"sub/run": learn, "sub/model": "0", "sub/old": ""})
    contest_of(b={"cwd": "sub", "command": "sh -c '. ./run' model"})
    assert "note: model, old changed while b played" in cup("cup.toml", "--games", 1)
    Path("sub/log").unlink()
    assert "changed" not in cup("cup.toml", "--games", 2)
    put("sub/model", "another")
    assert "(model); play it afresh" in refusal()
    cup("cup.toml", "--unchanged", "b")
    put("sub/run", PLAY)
    assert "(file run)" in refusal()


def test_nor_is_it_after_a_sigkill_but_a_later_edit_is():
    write(**{"sub/run": f"echo 1 >> log; exec {scripted('2=nap')}", "sub/weights": "1"})
    contest_of(b={"cwd": "sub"})
    with started_cup("cup.toml", "--games", 2) as runner:
        wait_for(lambda: stored() and Path("sub/napping").exists())
        runner.send_signal(signal.SIGKILL)
        put("sub/awake")
    ((last_seen,),) = query("SELECT seen_at FROM runs")
    wait_for(lambda: time.time() > last_seen + 2.1)
    put("sub/weights", "2")
    assert "(file weights)" in refusal()
    put("sub/weights", "1")
    assert "changed" not in cup("cup.toml")
    assert outcomes("b") == ["played"] * 2


@pytest.mark.parametrize("edited", ["bot.sh", "lib.sh"])
def test_code_that_changes_during_the_run_stops_it_and_no_game_of_two_versions_is_kept(edited):
    edit = f"echo >> launches; [ $(wc -l < launches) = 3 ] && echo >> {edited}"
    write(**{"bot.sh": f"{edit}; {PLAY}", "lib.sh": "1"})
    original = Path(edited).read_text()
    flags = ("--games", 8, "--shard-games", 2, "--jobs", 1, "--bot", "sh bot.sh")
    assert f"{edited} changed while bot 'bot' played" in refusal(*flags)
    assert (outcomes("bot"), summary()["provisional"]) == (["played"] * 4, True)
    assert query("SELECT first_game FROM launches") == [(1,), (3,)]
    assert f"{edited}); play it afresh" in refusal(*flags)
    put(edited, original)
    cup(*flags)
    assert outcomes("bot") == ["played"] * 8
    cli("verify", "cup.db")


def test_so_does_a_class_that_is_recompiled_unless_the_command_may_have_built_it():
    for folder in ("a", "b"):
        write(**{f"{folder}/run": f"echo >> Bot.class; {PLAY}", f"{folder}/Bot.class": ""})
    contest_of(b={"cwd": "b"})
    assert "note: Bot.class changed while b played" in cup("cup.toml", "--games", 1)
    contest_of(a={"cwd": "a", "command": "nice sh run"})
    assert "Bot.class changed while bot 'a' played" in refusal()


def test_a_changed_file_needs_redo_which_also_starts_a_fresh_log():
    put("bot.py", "print('the old one')\n" + (SUPPORT / "scripted_bot.py").read_text())
    flags = ("--games", 2, "--bot", "b=" + python("-S", "bot.py"), "--bot", "builtin:simple")
    cup(*flags)
    put("cup.db.logs/1-b.log.1")
    put("bot.py", "print('the new one')")
    line = refusal(*flags)
    assert "(file bot.py)" in line
    assert "--redo" in line
    assert "kept 2 games" in cup(*flags, "--redo", "b")
    assert outcomes("b") == ["forfeit"] * 2
    (log,) = Path("cup.db.logs").glob("1-b.log*")
    assert ("old one" in log.read_text(), "new one" in log.read_text()) == (False, True)
    assert query("SELECT count(*) FROM launches WHERE bot = 1") == [(3,)]


def test_a_bot_with_no_file_is_known_by_its_folder():
    for version in ("v1", "v2"):
        Path(version).mkdir()
        Path(f"{version}.toml").write_text(f'[[bot]]\ncommand = "false"\ncwd = "{version}"')
    assert "--redo false" in cup("v1.toml")
    assert "(cwd)" in refusal("v2.toml")


def test_a_bot_of_format_1_is_recognised_and_then_known_by_its_folder():
    shutil.copy(DATA / "format-1.db", "cup.db")
    put("sub/weights", "1")
    shutil.copy(DATA / "format-1-bot.txt", "sub/scripted_bot.py")
    command = "python3 scripted_bot.py 2=crash 3=hang 4=resign 5=spin 15-30=crash"
    put("cup.toml", f'[[bot]]\nname = "faulty"\ncwd = "sub"\ncommand = "{command}"')
    assert "kept 120 games from the file; 0 to play" in cup("cup.toml")
    put("sub/weights", "2")
    assert "(file weights)" in refusal()

    shutil.copy(DATA / "format-1.db", "cup.db")
    put("sub/scripted_bot.py")
    assert "(file scripted_bot.py)" in refusal()
    assert Path("cup.db").read_bytes() == (DATA / "format-1.db").read_bytes()


def test_a_version_is_the_hash_of_the_content_and_redo_leaves_a_trace():
    def version(folder, *flags, db="cup.db"):
        contest_of(b={"cwd": folder})
        cup("cup.toml", "--games", 3, "--mines", 0, *flags, db=db)
        return summary(db)["bots"][0]["version"]

    write(**{"one/run": PLAY, "twin/run": PLAY, "two/run": PLAY + " "})
    first = version("one")
    assert version("twin", db="other.db") == first != version("two", "--redo", "b")
    assert summary()["bots"][0]["earlier_versions"] == [{"version": first, "games": 3, "wins": 3}]
    assert "b was played afresh once; before that it won 3 of 3" in cli("results", "cup.db").stdout
    query("DELETE FROM earlier_versions")
    cli("verify", "cup.db", status=1)


def test_the_answer_to_a_changed_neighbour_is_recorded_and_holds_for_that_change_alone():
    def answers():
        bots = sorted(summary()["bots"], key=lambda bot: bot["name"])
        return [(bot["games"], bot["unchanged_despite"], bot["earlier_versions"]) for bot in bots]

    write(**{"a.sh": PLAY, "b.sh": PLAY, "lib.py": "1", "net.pt": "1"})
    flags = ("--bot", "sh a.sh", "--bot", "sh b.sh")
    cup("--games", 1, *flags)
    write(**{"lib.py": "2", "new.txt": "It played without this."})
    before = Path("cup.db").read_bytes()
    assert "--unchanged b" in refusal("--games", 2, *flags, "--unchanged", "a")
    assert Path("cup.db").read_bytes() == before
    cup("--games", 2, *flags, "--unchanged", "a", "--redo", "b")
    kept, redone = answers()
    assert (kept, redone[:2], len(redone[2])) == ((2, ["lib.py"], []), (2, []), 1)
    assert "; 0 to play" in cup(*flags)

    put("lib.py", "3")
    Path("net.pt").unlink()
    assert "(lib.py, 1 deleted file)" in refusal(*flags, "--unchanged", "b")
    cup(*flags, "--unchanged", "b", "--accept-changes")
    assert [despite for _, despite, _ in answers()] == [[], ["1 deleted file", "lib.py"]]
    query("UPDATE settings SET value = '{}' WHERE name = 'unchanged_despite'")
    cli("verify", "cup.db", status=1)


def test_unchanged_is_no_answer_for_a_bots_own_file():
    put("a.sh", PLAY)
    cup("--games", 1, "--bot", "sh a.sh")
    put("a.sh", PLAY + " ")
    assert "(file a.sh)" in refusal("--bot", "sh a.sh", "--unchanged", "a")
    assert "names no bot" in refusal("--bot", "sh a.sh", "--unchanged", "z")
    assert "disagree" in refusal("--bot", "sh a.sh", "--unchanged", "a", "--redo", "a")


def test_games_that_an_older_release_mixed_stay_marked_in_every_output():
    shutil.copy(DATA / "format-3.db", "cup.db")
    says = "faulty may mix two versions in its games: net.pt changed"
    commands = [("results", "--format", form) for form in ("table", "csv", "marks", "html")]
    for name, *flags in (
        *commands,
        ("analyze",),
        ("analyze", "--format", "json"),
        ("verify",),
        ("replay", "--bot", "faulty", "--game", 1),
    ):
        done = cli(name, "cup.db", *flags)
        assert says in done.stdout + done.stderr


def test_each_built_in_bot_has_a_revision_of_its_own(monkeypatch):
    def fingerprints():
        bots = [Builtin(name=name, command=[f"builtin:{name}"]) for name in ("exact", "deep")]
        return [bot.fingerprint(Surroundings([], [])) for bot in bots]

    before = fingerprints()
    monkeypatch.setitem(REVISIONS, "deep", REVISIONS["deep"] + 1)
    assert [old == new for old, new in zip(before, fingerprints(), strict=True)] == [True, False]
