"""A league whose bots are built and played on Dask workers."""

from pathlib import Path

import psutil
import pytest

from tests.league.leagues import bot_zip, invite, marks_in, serving, write_league
from tests.support.cluster import kill_group, new_cluster
from tests.support.processes import cli, refused, wait_for
from tests.tournament.cups import summary

pytestmark = pytest.mark.xdist_group("dask league")


def test_uploads_wait_for_a_worker_and_outlive_one():
    with new_cluster() as cluster:
        write_league("games = 12", f"cluster = '{cluster.address}'", league=["uploads_per_day = 2"])
        (token,) = invite("a")
        with serving() as league:
            version = league.upload(token, bot_zip(orders="4-12=think", marks_its_build=True))
            assert (version["state"], version["delayed"]) == ("waiting", True)
            assert league.call("GET", "/api/team", token).json["uploads_left"] == 2

            doomed = cluster.add_worker("--no-nanny")
            wait_for(lambda: (league.versions(token)[0]["progress"] or {}).get("played"), 60)
            kill_group(doomed)
            wait_for(lambda: league.versions(token)[0]["delayed"])
            cluster.add_worker("--no-nanny")
            assert league.settled(token) == ["scored"]
            (row,) = league.standings()["bots"]
            assert (row["outcomes"]["won"] + row["outcomes"]["mine"], row["timing"]) == (
                12,
                ["cluster"],
            )

            league.upload(token, bot_zip(**{"bot.toml": "build = 'echo a typo; false'"}))
            assert league.settled(token) == ["scored", "rejected"]
            assert "a typo" in league.call("GET", "/api/versions/2/log", token).text
        cli("league", "final", "cup.toml")
    assert summary()["bots"][0]["timing"] == ["cluster"]
    assert len(marks_in(Path())) == 1


def test_a_worker_that_dies_as_it_builds_is_no_fault_of_the_teams():
    with new_cluster() as cluster:
        write_league("games = 2", f"cluster = '{cluster.address}'")
        (token,) = invite("a")
        doomed = cluster.add_worker("--no-nanny")
        with serving() as league:
            league.upload(token, bot_zip(**{"bot.toml": "build = 'sleep 2.5'"}))
            worker = psutil.Process(doomed.pid)
            wait_for(lambda: any(each.name() == "sleep" for each in worker.children(True)), 60)
            worker.terminate()
            cluster.add_worker("--no-nanny")
            assert league.settled(token) == ["scored"]


def test_a_league_that_scores_speed_stays_on_one_machine():
    write_league("score = 'speed'", "cluster = 'tcp://127.0.0.1:1'")
    assert "cluster" in refused("league", "invite", "cup.toml", "a")
