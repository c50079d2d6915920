"""No secret of a contest reaches a bot, or another user of the machine."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import MAIFI, cli, program, refused
from tests.tournament.cups import causes, contest, cup, games, hand_in, query, summary, write_class
from tests.tournament.entries.handing_in import BOT, save


def open_to_others():
    return sorted(path.name for path in Path().iterdir() if path.stat().st_mode & 0o077)


def test_what_a_run_writes_is_its_owners_alone_even_if_it_was_not(stack):
    stack.callback(os.umask, os.umask(0o022))
    hand_in("a", "build = 'echo built'")
    write_class("games = 1")
    cup("cup.toml", "--watch")
    cli("results", "cup.db", "--feedback", "out")
    assert open_to_others() == ["cup.toml", "teams"]
    assert {log.stat().st_mode & 0o077 for log in Path("cup.db.logs").iterdir()} == {0}
    for name in ("cup.db", "cup.db.logs", "cup.db.builds", "cup.db.html"):
        Path(name).chmod(0o755)
    cup("cup.toml")
    assert open_to_others() == ["cup.toml", "teams"]


def write_listing_bot(name="spy", *folders):
    """It prints the path of every file that it finds in its own folder, and in these."""
    tops = [".", *(str(Path(folder).absolute()) for folder in folders)]
    code = f"""
import os
for top in {tops!r}:
    for place, _, files in os.walk(top):
        for file in files:
            print("found", os.path.relpath(os.path.join(place, file), top))
"""
    program("bwrap")
    return save(f"teams/{name}", {"bot.py": code + BOT})


def found_by(name="spy"):
    (log,) = Path("cup.db.logs").glob(f"*-{name}.log")
    return {line[6:] for line in log.read_text().splitlines() if line.startswith("found ")}


def write_secrets(folder):
    """Returns the lines of a contest file that name them."""
    save(folder, {"roster.csv": "id\nspy", "worlds/1.txt": "*..\n...", "far.txt": "..*\n..."})
    Path(folder, "worlds/2.txt").symlink_to("../far.txt")
    return f"roster = '{folder}/roster.csv'", f"boards = '{folder}/worlds'"


@pytest.mark.parametrize(("provide", "helper"), [("kit/", "helper.py"), (".", "kit/helper.py")])
def test_no_secret_is_provided(provide, helper):
    write_listing_bot()
    save("teams", {"rival.py": BOT, "grades.csv": ""})
    save("kit", {"helper.py": "", "model/bot.py": BOT, "__pycache__/helper.pyc": ""})
    model = "[[bot]]", "name = 'model'", "command = 'python3 kit/model/bot.py'"
    write_class(f"provide = '{provide}'", *write_secrets("kit"), *model, sandbox=None)
    assert "not provided" in cup("cup.toml")
    assert found_by() == {"bot.py", helper}
    assert "0 to play" in cup("cup.toml")


def test_a_folder_of_boards_cannot_be_provided():
    hand_in("spy")
    write_class("provide = 'kit/worlds'", *write_secrets("kit"))
    assert "holds the boards" in refused("tournament", "cup.toml")


def test_no_secret_comes_in_with_an_entrys_folder():
    folder = write_listing_bot()
    Path("teams/linked.py").symlink_to("spy/worlds/1.txt")
    write_class(*write_secrets(folder), sandbox=None)
    cup("cup.toml")
    assert (found_by(), list(causes())) == ({"bot.py"}, ["spy"])


@pytest.mark.parametrize("way", ["mounts = ['shared']", "provide = 'shared'"])
def test_nothing_that_an_earlier_contest_left_is_shared(way):
    save("shared", {"words.txt": "", "tokens.csv": f"otters,{'a' * 48}\n"})
    save("shared/run.log", cup("--games", 1, db="shared/old.db"))
    shutil.copy("shared/old.db", "shared/old.db.bak")
    for kind in ("html", "json", "marks", "xlsx", "table"):
        output = subprocess.check_output([*MAIFI, "results", "shared/old.db", "--format", kind])
        save(f"shared/saved/old.{kind}", output)
    cli("results", "shared/old.db", "--feedback", "shared/feedback")
    write_listing_bot("spy", "shared")
    write_class("games = 1", way, sandbox=None)
    cup("cup.toml")
    assert found_by() == {"bot.py", "words.txt"}


def test_entries_are_sandboxed_unless_that_is_declined_and_a_file_keeps_its_setting():
    def is_sandboxed(db):
        return query("SELECT value FROM settings WHERE name = 'sandbox'", db) == [("true",)]

    program("bwrap")
    hand_in("a")
    write_class("games = 1", sandbox=None)
    no_bubblewrap = {"PATH": ""}
    assert "--no-sandbox" in refused("tournament", "cup.toml", env=no_bubblewrap)
    assert not Path("cup.db").exists()
    cup("cup.toml")
    cup("cup.toml", "--no-sandbox", db="open.db", env=no_bubblewrap)
    cup("cup.toml", "--games", 2, db="open.db", env=no_bubblewrap)
    cup("--games", 1, db="own.db")
    assert list(map(is_sandboxed, ["cup.db", "open.db", "own.db"])) == [True, False, False]


def own_seeds():
    return {bot["name"]: bot["own_seed"] for bot in summary()["bots"]}


def test_a_changed_or_late_entry_gets_fresh_boards_once_the_contest_has_been_complete():
    for name in ("changed", "steady"):
        hand_in(name)
    write_class("games = 2")
    cup("cup.toml")
    hand_in("changed", answers="")
    hand_in("late")
    cup("cup.toml", "--accept-changes", "--redo", "steady", "--bot", "own=builtin:exact")
    fresh = own_seeds()["late"]
    assert fresh not in (None, summary()["seed"])
    assert own_seeds() == {"changed": fresh, "late": fresh, "steady": None, "own": None}
    cup("cup.toml", "--redo", "changed")
    assert own_seeds()["changed"] == fresh
    hand_in("changed", answers="more")
    hand_in("trusted")
    cup("cup.toml", "--accept-changes", "--same-boards")
    assert (own_seeds()["changed"], own_seeds()["trusted"]) == (None, None)
    cli("verify", "cup.db")


def test_until_a_contest_is_complete_there_is_no_feedback_and_a_late_entry_plays_its_boards():
    hand_in("a")
    write_class("games = 2")
    cup("cup.toml")
    query("DELETE FROM games WHERE game = 2")
    query("UPDATE settings SET value = 'false' WHERE name = 'seed_was_shown'")
    assert "finish the contest" in refused("results", "cup.db", "--feedback", "out")
    hand_in("late")
    cup("cup.toml")
    assert own_seeds() == {"a": None, "late": None}


def test_a_contest_whose_runner_was_killed_after_its_last_game_counts_as_seen_for_good():
    hand_in("a")
    write_class("games = 2")
    cup("cup.toml")
    query("UPDATE settings SET value = 'false' WHERE name = 'seed_was_shown'")
    hand_in("late")
    cup("cup.toml", "--games", 3)
    assert own_seeds()["late"] is not None
    assert query("SELECT value FROM settings WHERE name = 'seed_was_shown'") == [("true",)]


@pytest.mark.parametrize("flags", [["--accept-changes"], ["--remote", "far", "--deadline", 0.1]])
def test_boards_from_files_are_not_played_by_one_who_may_have_seen_them(flags):
    hand_in("a")
    save("world.txt", "*..\n...")
    write_class("boards = 'world.txt'")
    cup("cup.toml")
    before = games()
    if "--accept-changes" in flags:
        hand_in("a", answers="")
    assert "--same-boards" in refused("tournament", "cup.toml", *flags)
    assert games() == before
    cup("cup.toml", *flags, "--same-boards")


def test_the_json_has_no_seed_while_a_remote_entrant_has_games_left():
    with contest("--remote", "far", "--games", 1):
        assert summary()["seed"] is None
    cup("--remote", "far", "--deadline", 0.1)
    assert len(summary()["seed"]) == 32
