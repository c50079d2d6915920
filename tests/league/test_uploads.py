"""No upload is lost, and the one that plays is the one that its team chose last."""

import shutil
import signal
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from maifi_udp.league.registry import Registry
from tests.league.leagues import (
    bot_zip,
    invite,
    league_with,
    serving,
    start_an_upload,
    write_league,
)
from tests.support.processes import refused, wait_for
from tests.tournament.cups import query
from tests.tournament.entries.handing_in import save

SERVE = ("league", "serve", "cup.toml", "--port", 0)
DATABASE, VERSIONS = Path("cup.league/league.db"), Path("cup.league/versions")


def uploads():
    return sorted(Path("cup.league").rglob("upload.zip"))


def held_in_its_trial(mark=""):
    """Its build waits for the file `gate/open`, in a league that mounts that folder."""
    gate = save("gate", {}).absolute() / "open"
    build = f"""build = 'until test -e "{gate}"; do sleep 0.05; done'"""
    return bot_zip(mark, **{"bot.toml": build})


def empty_the_database():
    DATABASE.unlink()
    query("VACUUM", DATABASE)


def restore_one_level_too_deep():
    Path("cup.league").rename("backup")
    shutil.move("backup", save("cup.league", {}))


@pytest.mark.parametrize(
    "spoil",
    [
        DATABASE.unlink,
        lambda: DATABASE.write_bytes(b""),
        empty_the_database,
        restore_one_level_too_deep,
    ],
    ids=["missing", "no bytes", "no tables", "too deep"],
)
def test_a_league_never_starts_afresh_over_its_uploads(spoil):
    write_league()
    save(VERSIONS / "0123456789abcdef/upload.zip", bot_zip())
    DATABASE.touch()
    spoil()
    for command in (SERVE, ("league", "invite", "cup.toml", "b"), ("league", "final", "cup.toml")):
        assert "restore league.db" in refused(*command)
    assert [each.read_bytes() == b"" for each in uploads()] == [False]


def test_an_older_database_is_refused_and_other_folders_are_left_alone():
    write_league()
    invite("a")
    older = DATABASE.read_bytes()
    league_with(a=bot_zip())
    notes = save(VERSIONS / "notes/todo.txt", "")
    with serving():
        pass
    DATABASE.write_bytes(older)
    (upload,) = uploads()
    assert f"does not know the uploads {upload.parent.name}" in refused(*SERVE)
    assert (upload.exists(), notes.exists()) == (True, True)


def test_missing_uploads_are_refused_until_they_are_given_up():
    write_league()
    (token,) = league_with(a=bot_zip())
    VERSIONS.rename("versions")
    shutil.move("versions", save(VERSIONS, {}))
    assert "--forget-missing" in refused(*SERVE)
    with serving("--forget-missing") as league:
        assert [each["has_files"] for each in league.versions(token)] == [False]
        league.upload(token, bot_zip())
        assert league.settled(token) == ["scored", "duplicate"]
        assert league.versions(token)[0]["has_files"]
    assert len(uploads()) == 2


def test_what_a_killed_server_left_pending_is_settled_as_its_registry_says():
    write_league()
    (token,) = league_with(a=bot_zip())
    (upload,) = uploads()
    with serving() as league:
        finish = start_an_upload(league, token, bot_zip(2))
        league.process.send_signal(signal.SIGKILL)
    with pytest.raises(ConnectionError):
        finish()
    upload.parent.rename(f"{upload.parent}.pending")
    with serving() as league:
        assert (league.states(token), uploads()) == (["scored"], [upload])


def test_a_waiting_upload_is_tried_if_the_later_ones_are_rejected():
    blocker = held_in_its_trial()
    write_league("games = 4", "mounts = ['gate']")
    (token,) = invite("a")
    with serving() as league:
        league.upload(token, blocker)
        wait_for(lambda: league.states(token) == ["trying"])
        for archive in (bot_zip(2), bot_zip(3), *(b"broken %d" % n for n in range(6))):
            league.upload(token, archive)
        save("gate/open", "")
        assert league.settled(token)[1:] == ["replaced", "scored", *["rejected"] * 6]
        assert league.active(token) == 3


def test_a_replaced_upload_is_tried_if_the_later_one_passes_its_trial_but_then_cannot_play(stack):
    registry = stack.enter_context(closing(Registry(Path("cup.league"), "rules")))
    registry.invite(["a"])
    team = registry.teams()["a"]
    first, _, third = (registry.add_version(team, f"{n}/upload.zip", now=n) for n in (1, 2, 3))
    registry.accept(first, "first")
    assert not registry.take_back(first, "it has nothing to fall back on")
    registry.accept(third, "third")
    assert registry.take_back(third, "it played no game")
    assert [each.state for each in registry.versions()] == ["accepted", "waiting", "rejected"]
    assert registry.teams()["a"].active == 1


@pytest.mark.parametrize("is_a_duplicate", [False, True])
def test_a_version_in_its_trial_does_not_undo_a_later_choice(is_a_duplicate):
    blocker = held_in_its_trial()
    write_league("games = 4", "mounts = ['gate']")
    (token,) = league_with(a=bot_zip(1))
    with serving() as league:
        league.upload(token, bot_zip(2))
        league.settled(token)
        league.upload(token, blocker)
        wait_for(lambda: league.states(token)[2] == "trying")
        if is_a_duplicate:
            league.upload(token, bot_zip(2, **{".DS_Store": ""}))
        assert league.activate(token, 1).status == 200
    save("gate/open", "")
    with serving() as league:
        last = ["replaced", "duplicate"] if is_a_duplicate else ["accepted"]
        assert (league.settled(token)[2:], league.active(token)) == (last, 1)


A_DAY_PASSES = """
import os, time
now = time.time
time.time = lambda: now() + (86_400 if os.path.exists("tomorrow") else 0)
from maifi_udp.cli import main
main()
"""


def test_an_upload_counts_from_its_start():
    write_league(league=[f"closes_at = {(datetime.now(UTC) + timedelta(hours=1)).isoformat()}"])
    (token,) = invite("a")
    with serving(command=[sys.executable, "-c", A_DAY_PASSES]) as league:
        finish = start_an_upload(league, token, bot_zip())
        save("tomorrow", "")
        assert league.standings()["closed"]
        assert finish() == 202
        assert league.call("POST", "/api/versions", token, bot_zip(2)).status == 403
        assert (league.settled(token), league.active(token)) == (["scored"], 1)


def test_the_same_bytes_again_cost_nothing_and_are_the_latest_choice():
    write_league(league=["uploads_per_day = 2"])
    (token,) = invite("a")
    first, second = bot_zip(1), bot_zip(2)
    with serving() as league:
        assert [league.upload(token, first)["number"] for _ in range(2)] == [1, 1]
        league.settled(token)
        assert [league.upload(token, second)["number"] for _ in range(2)] == [2, 2]
        assert (league.settled(token), league.active(token)) == (["scored", "scored"], 2)
        again = league.upload(token, first)
        assert (again["number"], again["state"], league.active(token)) == (1, "scored", 1)
        assert league.call("POST", "/api/versions", token, first[::-1]).status == 429
    assert len(uploads()) == 2


def test_a_fix_that_release_1_5_called_a_duplicate_is_tried_again_and_a_true_one_is_not():
    write_league()
    (token,) = league_with(a=bot_zip(1))
    with serving() as league:
        league.upload(token, bot_zip(1, **{".DS_Store": ""}))
        assert league.settled(token) == ["scored", "duplicate"]
    with serving() as league:
        assert league.states(token) == ["scored", "duplicate"]
    ((upload,),) = query("SELECT upload FROM versions WHERE number = 2", DATABASE)
    save(VERSIONS / upload, bot_zip(1, **{"node_modules/solver.js": "mended"}))
    query("DELETE FROM facts WHERE name GLOB '*/*'", DATABASE)
    with serving() as league:
        assert (league.settled(token), league.active(token)) == (["scored", "scored"], 2)
