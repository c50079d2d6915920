"""Sweeps and races, with real bots."""

import json
from pathlib import Path

from maifi_udp.bots import ExactBot
from maifi_udp.tournament import Tournament
from tests.support.processes import cli, refused
from tests.tournament.cups import cup, games, summary

TWO = ("--bot", "builtin:exact", "--bot", "builtin:simple", "--seed", 1)


def test_a_race_finds_the_best_value_of_a_functions_keyword():
    def careless(info, *, every):
        return info.cells()[0] if info.game % every == 0 else ExactBot(info).moves(info)[0]

    settings = {"vary": {"every": [1, 10**6, 3]}, "until_best": True, "shard_games": 50}
    results = Tournament(
        bots={"mine": careless}, seed=1, width=5, height=5, mines=4, **settings
    ).run()
    found = results.to_dict()
    assert [bot["vary"]["every"] for bot in found["bots"]] == ["1000000", "3", "1"]
    assert found["best"] == found["pairs"][0]["a"] == "mine[every=1000000]"
    assert found["race"]["final_game_numbers"][0][0] == found["race"]["games"] + 1
    assert "best: mine[every=1000000]\nthe final, on 100 fresh boards:" in repr(results)


def test_each_stage_is_decided_for_itself_whatever_the_jobs_and_can_gain_a_value():
    flags = (*TWO, "--until-decided", "--margin", 10, "--baseline", "simple")
    assert "mines=18: exact beats simple" in cup(*flags, "--vary", "mines=1,18", "--jobs", 2)
    easy, hard = (stage["pairs"][0] for stage in summary()["stages"])
    assert (easy["verdict"], hard["verdict"], summary()["pairs"]) == ("within_margin", "a", [])
    played = [stage["bots"][0]["games"] for stage in summary()["stages"]]
    assert played == [easy["decided_at"], hard["decided_at"]] != played[::-1]
    cup(*flags, "--vary", "mines=1,18", "--jobs", 1, "--shard-games", 30, db="other.db")
    assert games() == games("other.db")
    failed = cli("results", "cup.db", "--require", "better", status=3).stderr
    assert "better fails for exact: mines=1: exact and simple are within" in failed

    before = games()
    cup(*flags, "--vary", "mines=1,18,20")
    assert set(before) < set(games())
    assert summary()["stages"][2]["vary"] == {"mines": "20"}
    cli("verify", "cup.db")
    assert "keep its values" in refused("tournament", "--db", "cup.db", *flags, "--vary", "mines=1")


def test_analyze_keeps_the_stages_of_a_sweep_apart():
    Path("cup.toml").write_text('games = 20\n[vary]\npreset = ["beginner", "expert"]')
    table = cup("cup.toml", *TWO)
    assert "preset=expert    1  exact" in table
    assert "points" not in table.partition("verdicts")[0]
    found = json.loads(cli("analyze", "cup.db", "--format", "json").stdout)
    small, large = (stage["bots"][0] for stage in found["stages"])
    assert (small["games"], large["games"], found["bots"][0]["games"]) == (20, 20, 40)
    assert small["adjusted_win_rate"] > 0.7 > large["adjusted_win_rate"]
    shown = cli("analyze", "cup.db", "--bot", "exact").stdout
    assert (shown.count("of 20 games"), shown.count("of 40 games")) == (2, 0)
