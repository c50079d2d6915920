"""A league has one final: it is held when it is meant to be, on the right versions, and stays."""

import shutil
from pathlib import Path

import pytest

from tests.league.leagues import (
    bot_zip,
    invite,
    league_with,
    marks_in,
    serving,
    start_an_upload,
    write_league,
)
from tests.support.processes import MAIFI, background, cli, refused, wait_for
from tests.tournament.cups import outcomes, query, summary
from tests.tournament.entries.handing_in import save

FINAL = ("league", "final", "cup.toml")


def is_closed():
    return bool(query("SELECT 1 FROM facts WHERE name = 'frozen_at'", "cup.league/league.db"))


def test_a_league_is_closed_early_only_on_request_and_its_last_upload_plays():
    write_league(league=["closes_at = 2999-01-01"])
    (token,) = league_with(a=bot_zip(orders="1-4=resign"))
    assert ("--now" in refused(*FINAL), is_closed()) == (True, False)
    with serving() as league:
        finish = start_an_upload(league, token, bot_zip())
        with background([*MAIFI, *FINAL, "--now"]) as final:
            wait_for(is_closed)
            assert finish() == 202
            assert final.wait(90) == 0
    assert outcomes("a") == ["played"] * 4


def test_nothing_is_closed_while_an_active_version_is_missing_or_cannot_start():
    tool = save("tools/library.py", "").absolute()
    write_league("games = 4", "mounts = ['tools']")
    needy = bot_zip(**{"bot.toml": f"""build = 'cp "{tool}" .'"""})
    league_with(gone=bot_zip(), needy=needy, sound=bot_zip())
    ((upload,),) = query("SELECT upload FROM versions WHERE team = 1", "cup.league/league.db")
    shutil.move(Path("cup.league/versions", upload), "kept.zip")
    assert "gone cannot play" in cli(*FINAL, status=1).stderr
    save(Path("cup.league/versions", upload), bot_zip("another"))
    assert "not the file that it uploaded" in cli(*FINAL, status=1).stderr
    shutil.move("kept.zip", Path("cup.league/versions", upload))
    tool.unlink()
    assert "needy cannot play: its build failed" in cli(*FINAL, status=1).stderr
    assert (is_closed(), Path("cup.db").exists()) == (False, False)
    cli(*FINAL, "--keep-going")
    assert [set(outcomes(name)) for name in ("gone", "needy")] == [{"played"}, {"forfeit"}]


def test_a_final_in_which_a_version_could_not_start_is_not_published():
    tool = save("tools/library.py", "").absolute()
    write_league("games = 4", "mounts = ['tools']")
    league_with(needy=bot_zip(**{"bot.toml": f"""build = 'cp "{tool}" .'"""}))
    query("INSERT INTO facts VALUES ('frozen_at', 0)", "cup.league/league.db")
    tool.unlink()
    assert "not published yet" in cli(*FINAL, status=1).stderr
    tool.touch()
    cli(*FINAL)
    assert (outcomes("needy"), summary()["bots"][0]["own_seed"]) == (["played"] * 4, None)


def test_a_published_final_never_changes_but_for_who_is_disqualified():
    reference_bot = "[[bot]]", "name = 'exact'", "command = 'builtin:exact'"
    write_league("games = 4", *reference_bot)
    league_with(a=bot_zip(), cheat=bot_zip())
    cli(*FINAL)
    records = Path("cup.db").read_bytes()
    with serving() as league:
        published = league.standings()
        assert [bot["disqualified"] for bot in published["bots"]] == [False] * 3
        cli("league", "remove", "cup.toml", "cheat")
        expected = [bot | {"disqualified": bot["name"] == "cheat"} for bot in published["bots"]]
        assert league.standings() == published | {"bots": expected, "winners": ["a"]}

    save("roster.csv", "id\nabsent")
    write_league("games = 9", "roster = 'roster.csv'", league=["title = 'Another'"])
    assert "cheat is disqualified" in cli(*FINAL).stdout
    assert "a league's final" in refused("tournament", "--db", "cup.db", "--games", 9)
    assert "no team can enter" in refused("league", "invite", "cup.toml", "newcomer")
    cli("league", "invite", "cup.toml", "cheat")
    with serving() as league:
        assert league.standings() == published
    assert Path("cup.db").read_bytes() == records


def test_a_registry_from_before_the_final_takes_it_from_its_file():
    write_league()
    league_with(a=bot_zip(), b=bot_zip())
    backup = Path("cup.league/league.db").read_bytes()
    cli("league", "remove", "cup.toml", "b")
    cli(*FINAL)
    records = Path("cup.db").read_bytes()
    Path("cup.league/league.db").write_bytes(backup)
    cli(*FINAL)
    with serving() as league:
        assert [bot["name"] for bot in league.standings()["bots"]] == ["a"]
        assert league.standings()["final"]
    assert Path("cup.db").read_bytes() == records


def test_a_final_that_release_1_5_published_is_protected_once_the_league_has_started():
    write_league()
    league_with(a=bot_zip())
    cli(*FINAL)
    query("UPDATE settings SET value = 'true' WHERE name = 'seed_was_shown'")
    query("DELETE FROM facts WHERE name = 'verdict'", "cup.league/league.db")
    shutil.rmtree("cup.league/final")
    with serving() as league:
        assert league.standings()["winners"] == ["a"]
        assert "a league's final" in refused("tournament", "--db", "cup.db", "--games", 9)
        cli("verify", "cup.db", "--digest", league.standings()["digest"])


@pytest.mark.parametrize(("games", "winners"), [(4, {"a", "b", "quitter"}), (60, {"a", "b"})])
def test_the_winners_are_the_teams_that_the_games_cannot_tell_from_the_leader(games, winners):
    write_league(f"games = {games}", "[[bot]]", "name = 'exact'", "command = 'builtin:exact'")
    tokens = league_with(a=bot_zip(1), b=bot_zip(2), quitter=bot_zip(orders=f"1-{games}=resign"))
    (absent,) = invite("absent")
    cli(*FINAL)
    with serving() as league:
        standings = league.standings()
        places = {bot["name"]: (bot["place"], bot["has_entry"]) for bot in standings["bots"]}
        assert set(standings["winners"]) == winners
        assert (places["exact"], places["absent"]) == ((None, True), (None, False))
        assert (places["a"], places["b"]) == ((1, True), (1, True))
        own = league.call("GET", "/api/team", tokens[0]).json["final"]
        assert (own["place"], own["places"], own["is_winner"]) == (1, 3, True)
        replies = [league.call("GET", "/api/final/report", each) for each in (tokens[0], absent)]
        assert [each.status for each in replies] == [200, 404]
        assert "quitter" not in replies[0].text
        cli("league", "remove", "cup.toml", "a", "b")
        assert league.standings()["winners"] == ["quitter"]


def test_a_version_is_built_once_from_its_upload_through_the_final():
    write_league()
    league_with(a=bot_zip(1, marks_its_build=True))
    cli(*FINAL)
    assert len(marks_in(Path())) == 1


def test_only_the_builds_of_active_versions_are_kept():
    write_league()
    (token,) = league_with(a=bot_zip(1, marks_its_build=True))
    with serving() as league:
        league.upload(token, bot_zip(2, marks_its_build=True))
        league.settled(token)
        kept = [league.versions(token)[1]["hash"]]
        wait_for(lambda: [each.name for each in Path("cup.league/builds").iterdir()] == kept)
