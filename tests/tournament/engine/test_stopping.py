import re
import signal
from pathlib import Path

import pytest

from maifi_udp import Client
from maifi_udp.bots import RandomBot, play_game
from tests.support.processes import cli, refused, wait_for
from tests.support.terminal import on_a_terminal
from tests.tournament.cups import contest, cup, query, scripted, started_cup, stored, summary

UNTIL_DECIDED = ("--until-decided", "--seed", 1, "--shard-games", 25)
EXACT, SIMPLE, RANDOM = (("--bot", f"builtin:{name}") for name in ("exact", "simple", "random"))


def played(db="cup.db"):
    return {bot["name"]: bot["games"] for bot in summary(db)["bots"]}


def verdicts(db="cup.db"):
    return {(p["a"], p["b"]): (p["verdict"], p["decided_at"]) for p in summary(db)["pairs"]}


def test_each_bot_stops_at_its_last_verdict():
    output = cup(*UNTIL_DECIDED, "--jobs", 2)
    assert "up to 1000000 games" in output
    assert "exact beats simple by 0.5 to 19.6 points (95% interval; decided at game 180)" in output
    assert played() == {"exact": 180, "simple": 180, "random": 20}
    assert query("SELECT a, b, verdict, decided_at FROM decisions WHERE a = 2") == [
        (2, 3, "b", 180)
    ]
    assert "all 380 games match" in cli("verify", "cup.db").stdout
    assert "kept 380 games from the file; 0 to play" in cup()

    query("DELETE FROM games WHERE game > 100")
    query("UPDATE bots SET stopped_at = 100 WHERE stopped_at > 100")
    assert "changed after the run" in cli("verify", "cup.db", status=1).stdout


def test_it_survives_resuming():
    bots = ("--bot", "a=" + scripted(), "--bot", "b=" + scripted("60=nap"), "--shard-games", 100)
    with started_cup("--until-decided", "--margin", 5, "--seed", 1, *bots, "--jobs", 2) as runner:
        wait_for(lambda: stored() > 300)  # Far past the verdict to come, but for b's gap.
        runner.send_signal(signal.SIGKILL)
        runner.wait(20)
    assert "b has played" in cli("results", "cup.db").stdout
    assert verdicts() in ({pair: ("undecided", None)} for pair in (("a", "b"), ("b", "a")))
    Path("awake").touch()
    assert "within 5 points of each other" in cup(*bots)
    assert played() == {"a": 140, "b": 140}
    assert verdicts() == {("a", "b"): ("within_margin", 140)}


def test_a_baseline_and_a_bot_that_forfeits():
    output = cup(*UNTIL_DECIDED, *EXACT, *SIMPLE, "--bot", "no=false", "--baseline", "simple")
    assert verdicts() == {("exact", "simple"): ("a", 180), ("no", "simple"): ("b", 20)}
    assert played() == {"exact": 180, "simple": 180, "no": 20}
    assert "no forfeits from game 1" in output
    assert Path("cup.db").stat().st_size < 500_000


def test_a_fault_after_the_verdict_changes_no_figure_but_is_not_forgotten():
    bots = ("--bot", "slow=" + scripted("1=nap"), "--bot", "z=" + scripted("12-99=crash"))
    checks = ("--baseline", "slow", "--require", "no-faults", "--margin", 50)
    with started_cup(*UNTIL_DECIDED, *bots, *checks, "--games", 25, "--jobs", 2) as runner:
        wait_for(lambda: stored() > 12)
        Path("awake").touch()
        assert runner.wait(30) == 3
    z = next(bot for bot in summary()["bots"] if bot["name"] == "z")
    assert (z["games"], z["withdrawn_at"], z["relaunches"], z["outcomes"]["crash"]) == (
        10,
        None,
        0,
        0,
    )
    assert (
        "after its verdict: crash in game 12" in cli("results", "cup.db", *checks, status=3).stderr
    )


def test_all_wins_needs_every_board_of_a_folder():
    Path("worlds").mkdir()
    for number in range(12):
        Path(f"worlds/{number}.txt").write_text("..*")
    flags = ("--boards", "worlds", "--bot", "a=" + scripted(), "--bot", "b=" + scripted())
    cup(*flags, "--until-decided", "--margin", 50)
    done = cli("results", "cup.db", "--require", "all-wins", status=3)
    assert "stopped after 10 of the 12 boards" in done.stderr
    cup(*flags, "--require", "all-wins")
    assert played() == {"a": 12, "b": 12}


def test_the_cap_can_be_raised_and_no_earlier_game_is_dropped():
    cup("--seed", 1, "--games", 45, *EXACT, *SIMPLE, *RANDOM)
    assert "the cap was reached first" in cup("--until-decided", "--games", 55)
    assert played() == {"exact": 55, "simple": 55, "random": 45}
    assert "it has played 55" in refused("tournament", "--db", "cup.db", "--games", 50)
    cup("--games", 5000)
    assert played() == {"exact": 180, "simple": 180, "random": 45}
    cup("--margin", 50)
    assert played() == {"exact": 180, "simple": 180, "random": 45}
    assert verdicts()["exact", "simple"][0] == "within_margin"
    Path("cup.toml").write_text("until_decided = false")
    assert "--until-decided was on" in refused("tournament", "cup.toml", "--db", "cup.db")


def test_a_bot_does_not_play_on_against_a_rival_that_is_absent():
    cup("--seed", 1, "--games", 30, "--bot", "old=" + scripted())
    output = cup("--until-decided", "--bot", "new=" + scripted())
    assert played() == {"new": 30, "old": 30}
    assert "to finish, add --bot for old" in output


def test_a_remote_entrant_is_told_when_it_is_decided():
    with contest("--until-decided", *EXACT, "--remote", "ann") as (runner, invitations):
        port, secret = invitations["ann"]
        with Client(port=port, session=secret) as client:
            shown = 0
            while (info := client.new_game()).state != "none":
                play_game(client, RandomBot, info)
                shown += 1
        assert runner.wait(20) == 0
    assert played()["ann"] == shown
    assert verdicts()["exact", "ann"][0] == "a"


def test_the_display_shows_the_interval():
    screen = on_a_terminal("tournament", *UNTIL_DECIDED, *EXACT, *SIMPLE)
    assert "0 of 1 comparison decided" in screen
    assert re.search(r"exact less simple: -[\d.]+ to \+[\d.]+ points as of game \d+", screen)


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (("--until-decided", *EXACT), "needs two bots"),
        (("--baseline", "Exact"), 'names no bot; did you mean "exact"'),
        (("--margin", "nan"), "a number of points from 0 to 50"),
        (("--require", "better"), "name it with --baseline"),
        (("--require", "all-wins", "--baseline", "exact", *EXACT), "other than the baseline"),
        (("--require", "best"), "'better', 'not-worse'"),
    ],
)
def test_what_cannot_work_is_refused_before_any_game(flags, says):
    assert says in refused("tournament", *flags)
    assert not list(Path().iterdir())
