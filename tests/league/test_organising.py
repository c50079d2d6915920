"""What an organiser sees, edits and backs up while a league runs."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from maifi_udp.league.backup import back_up
from tests.league.leagues import bot_zip, invite, league_with, serving, write_league
from tests.support.processes import cli, refused, wait_for
from tests.tournament.cups import query
from tests.tournament.entries.handing_in import save

BACKUP = ("league", "backup", "cup.toml")


def status():
    return json.loads(cli("league", "status", "cup.toml", "--format", "json").stdout)


def restore(place="safe"):
    shutil.rmtree("cup.league")
    shutil.copytree(f"{place}/cup.league", "cup.league")


def test_the_status_lists_every_team_and_the_metrics_name_none():
    save("roster.csv", "id\nabsent\nsecretive")
    write_league("games = 4", "roster = 'roster.csv'")
    token, _ = invite("secretive", "[b]idle")
    with serving() as league:
        for archive in (bot_zip(), b"no archive"):
            league.upload(token, archive)
            league.settled(token)
        found = status()
        metrics = league.call("GET", "/metrics").text
    rows = [
        (t["name"], t["uploads"], t["active"], bool(t["last_activity"])) for t in found["teams"]
    ]
    assert rows == [("secretive", 2, 1, True), ("[b]idle", 0, None, False)]
    assert (found["served"], status()["served"], found["uninvited"]) == (True, False, ["absent"])
    assert found["queue"] == {"trials": [], "scoring": []}
    assert found["disk"]["used_bytes"] > len(bot_zip())
    assert "[b]idle" in cli("league", "status", "cup.toml").stdout
    counts = {
        (sample.name.removeprefix("maifi_league_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(metrics)
        for sample in family.samples
    }
    keys = ("teams",), ("entered_teams",), ("uploads", "rejected"), ("queue", "trials")
    assert [counts[key] for key in keys] == [2, 1, 1, 0]
    assert "secretive" not in metrics


def test_an_edit_takes_effect_without_a_restart_unless_it_is_wrong():
    write_league(league=["closes_at = 2020-01-01"])
    (token,) = invite("a")
    with serving() as league:

        def seen():
            team = league.call("GET", "/api/team", token).json
            return league.standings()["title"], team["closes_at"], team["uploads_left"]

        assert league.call("POST", "/api/versions", token, b"x").status == 403
        edit = ["title = 'New'", "closes_at = 2999-01-01T12:00:00+01:00", "uploads_per_day = 3"]
        write_league(league=edit)
        wait_for(lambda: seen() == ("New", "2999-01-01T11:00:00+00:00", 3))
        league.upload(token, b"x")
        write_league(league=["title = 'Newer'", "closes_at = 'soon'"])
        wait_for(lambda: "the old values stay" in Path("league.log").read_text())
        assert seen() == ("New", "2999-01-01T11:00:00+00:00", 2)
        write_league("games = 9", league=edit)
        wait_for(lambda: "needs a restart" in Path("league.log").read_text())


def test_an_invitation_says_what_it_did_even_after_the_final():
    def said(name):
        return cli("league", "invite", "cup.toml", name).stderr.removeprefix("maifi-udp: ")

    write_league()
    (old,) = league_with(otters=bot_zip())
    assert said("oters").startswith("made the new team oters; if you meant otters")
    cli("league", "remove", "cup.toml", "oters")
    cli("league", "final", "cup.toml")
    assert said("otters").startswith("replaced the token of otters")
    (new,) = invite("otters")
    with serving() as league:
        assert [league.call("GET", "/api/team", each).status for each in (old, new)] == [401, 200]


def test_each_backup_of_a_busy_league_can_be_restored():
    write_league(league=["uploads_per_day = 999"])
    (token,) = league_with(a=bot_zip())
    with serving() as league, ThreadPoolExecutor(1) as pool:
        backups = pool.submit(lambda: [cli(*BACKUP, place) for place in ("one", "two", "one")])
        while not backups.done():
            league.upload(token, b"no archive %d" % len(league.versions(token)))
            league.settled(token)
        backups.result()
    assert [path.name for path in Path("one").iterdir()] == ["cup.league"]
    for place in ("one", "two"):
        restore(place)
        with serving() as league:
            assert (league.settled(token)[0], league.active(token)) == ("scored", 1)
            assert league.call("GET", "/api/versions/1/report", token).status == 200


def test_a_stale_journal_does_not_corrupt_a_backup_that_is_copied_over_it():
    write_league()
    invite("a")
    cli(*BACKUP, "safe")
    invite(*(f"team {number}" for number in range(500)))
    with closing(sqlite3.connect("cup.league/league.db")) as db:
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE teams SET name = name || zeroblob(999)")
        journal = Path("cup.league/league.db-journal").read_bytes()
    save("cup.league/league.db-journal", journal)
    shutil.copytree("safe/cup.league", "cup.league", dirs_exist_ok=True)
    assert [team["name"] for team in status()["teams"]] == ["a"]
    assert query("PRAGMA integrity_check", "cup.league/league.db") == [("ok",)]


def test_a_backup_has_the_final():
    write_league()
    league_with(a=bot_zip())
    cli("league", "final", "cup.toml")
    cli(*BACKUP, "safe")
    restore()
    Path("cup.db").unlink()
    with serving() as league:
        cli("verify", "cup.db", "--digest", league.standings()["digest"])


def test_a_backup_that_would_not_be_whole_leaves_the_last_one():
    write_league()
    assert "nothing to back up" in refused(*BACKUP, "safe")
    league_with(a=bot_zip())
    cli(*BACKUP, "safe")
    (upload,) = Path("cup.league").rglob("upload.zip")
    upload.write_bytes(b"rotten")
    assert "not the file that was uploaded" in refused(*BACKUP, "safe")
    upload.unlink()
    assert "version 1 of a" in refused(*BACKUP, "safe")
    assert [each.read_bytes()[:2] for each in Path("safe").rglob("upload.zip")] == [b"PK"]
    assert "the league's own folder" in refused(*BACKUP, ".")
    save("other/cup.league/precious", "")
    assert "not a backup of this league" in refused(*BACKUP, "other")


def test_a_backup_that_is_interrupted_at_the_last_step_leaves_the_earlier_one(monkeypatch):
    write_league()
    invite("a")
    target, _ = back_up(Path("cup.toml"), Path("safe"))
    earlier = (target / "league.db").read_bytes()
    invite("b")
    rename = Path.rename

    def interrupted(source, to):
        if to == target and source.name == target.name:
            raise KeyboardInterrupt
        return rename(source, to)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        back_up(Path("cup.toml"), Path("safe"))
    assert (target / "league.db").read_bytes() == earlier
    assert list(Path("safe").iterdir()) == [target]
