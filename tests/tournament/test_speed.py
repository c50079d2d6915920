"""Racing, blitz and the times in the results, with real bots."""

import json
import os
import shutil
import subprocess
import sys
from datetime import timedelta
from math import log
from pathlib import Path

import pytest

from maifi_udp.tournament import SettingError, Tournament
from tests.support.processes import DATA, ROOT, cli, program, refused, unavailable
from tests.tournament.cups import cup, outcomes, python, query, rows, scripted, summary

LAUNCHED = "SELECT name FROM launches JOIN bots ON bot = bots.id ORDER BY launches.id"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    def build(source):
        out = tmp_path_factory.mktemp("built") / "bot"
        flags = ("-O2", "-Wall", "-Werror", "-pthread")
        subprocess.run([program("cc"), *flags, "-o", out, ROOT / source], check=True)
        return out

    return build


@pytest.fixture
def linux():
    if sys.platform != "linux":
        unavailable("only Linux has this clock")


def test_a_bot_that_sleeps_loses_a_race_and_every_output_says_so():
    bots = ("--bot", "quick=" + scripted(), "--bot", "slow=" + scripted("1-60=dawdle"))
    flags = ("--score", "speed", "--games", 60, "--mines", 1, "--game-time", "1s", "--seed", 1)
    output = cup(*flags, *bots, "--baseline", "slow", "--require", "faster", "--require", "better")
    assert "quick beats slow" in output
    assert "of slow's time" in output
    result = summary()
    (quick, slow), (pair,) = result["bots"], result["pairs"]
    assert (result["score"], quick["name"], quick["wins"]) == ("speed", "quick", slow["wins"])
    scores = [
        float(row["odds"]) * min(1, log(1000 / float(row["think_ms"])) / log(1e5))
        for row in rows()
        if row["bot"] == "slow"
    ]
    assert slow["score"] == pytest.approx(sum(scores) / 60)
    assert slow["score_ci95"][0] < slow["score"] < slow["score_ci95"][1]
    assert pair["time_ratio_ci95"][0] < pair["time_ratio"] < pair["time_ratio_ci95"][1] < 1
    assert 0 < quick["move_time_us"]["p50"] <= quick["time_us"]["p50"] <= quick["time_us"]["p99"]
    assert slow["move_time_us"]["p99"] > 10 * quick["move_time_us"]["p50"]
    failure = cli("results", "cup.db", "--baseline", "quick", "--require", "not-slower", status=3)
    assert "must lie below 1.05" in failure.stderr
    assert "--score was speed, now wins" in refused(
        "tournament", "--db", "cup.db", "--score", "wins"
    )


@pytest.mark.parametrize("sandbox", [(), ("--sandbox",)], ids=["outside", "in a sandbox"])
def test_a_bot_is_told_its_limits_and_is_tied_to_a_core_only_in_a_race(linux, sandbox):
    program("bwrap")
    Path("cup.toml").write_text(
        "games = 1\n[[stage]]\nname = 'plain'\n"
        "[[stage]]\nname = 'race'\nscore = 'speed'\nmove_time = '2 ms'\ngame_time = '50us'\n"
        "[[stage]]\nname = 'again'"
    )
    show = "echo told $MAIFI_MOVE_TIME $MAIFI_GAME_TIME $(nproc); exec $0 -m maifi_udp.bots simple"
    cup("cup.toml", "--jobs", 1, *sandbox, "--bot", f"a=sh -c '{show}' {sys.executable}")
    lines = next(Path("cup.db.logs").iterdir()).read_text().splitlines()
    free = f"told 5 60 {len(os.sched_getaffinity(0))}"
    assert [line for line in lines if "told" in line] == [free, "told 0.002 0.00005 1", free]


def test_in_blitz_late_answers_cost_no_launch_and_no_withdrawal():
    bot = "a=" + scripted("1-12=think")
    cup("--games", 14, "--mines", 30, "--seed", 2, "--move-time", "50ms", "--bot", bot)
    assert outcomes("a") == ["timeout"] * 12 + ["played"] * 2
    assert query("SELECT games, ending FROM launches") == [(14, "finished")]
    assert rows()[0]["note"] == "too late: no cell opened for 50 ms"
    assert "all 14 games match" in cli("verify", "cup.db").stdout
    cup("--games", 15, "--bot", bot)
    assert outcomes("a")[12:] == ["played"] * 3


def test_a_late_move_over_http_is_told_that_it_lost():
    bot = "a=" + python(ROOT / "clients" / "http_client.py", "--games", 99)
    output = cup("--link", "http", "--games", 12, "--move-time", "1us", "--bot", bot)
    assert "blitz at 1 µs a move" in output
    assert outcomes("a") == ["timeout"] * 12
    assert query("SELECT games, ending FROM launches") == [(12, "finished")]


def test_a_check_of_time_gives_built_in_bots_a_launch_for_each_shard():
    flags = ("--games", 20, "--shard-games", 10, "--mines", 1, "--baseline", "a")
    bots = ("--bot", "a=builtin:simple", "--bot", "b=builtin:simple")
    # The clock may call either copy faster by chance, but neither can win more games.
    cup(*flags, *bots, "--require", "faster", "--require", "better", status=3)
    assert query("SELECT count(*) FROM launches") == [(4,)]


def test_a_timed_run_is_cut_into_enough_launches_in_a_balanced_order():
    bots = ("--bot", "a=" + scripted(), "--bot", "b=" + scripted())
    cup("--score", "speed", "--games", 32, "--jobs", 1, *bots)
    order = "".join(name for (name,) in query(LAUNCHED))
    assert (order[:8], len(order), order[::2].count("a")) == ("abbabaab", 32, 8)


def test_a_finished_file_plays_on_for_a_new_check_and_keeps_waiting_without_it():
    flags = ("--bot", "a=builtin:simple", "--bot", "b=builtin:random", "--baseline", "b")
    cup(*flags, "--until-decided", "--mines", 2, "--seed", 1, "--shard-games", 25, "--games", 200)
    before = summary()["bots"][0]["games"]
    cup(*flags, "--require", "not-slower", status=None)
    after = summary()
    assert before < after["bots"][0]["games"]
    assert "; 0 to play" in cup(*flags)
    assert summary()["pairs"] == after["pairs"]


def test_a_race_takes_the_luck_out_but_an_older_file_keeps_its_scores():
    flags = ("--bot", "builtin:exact", "--mines", 18, "--games", 32, "--seed", 1)
    cup(*flags, "--score", "speed")
    cup(*flags, "--score", "odds", db="odds.db")
    columns = "SELECT outcome, odds, fatal_move, trail FROM games ORDER BY game"
    assert query(columns) == query(columns, "odds.db")
    assert any(outcome == "mine" and odds for outcome, odds, *_ in query(columns))
    assert summary()["luck_removed"]
    cli("verify", "cup.db")

    shutil.copy(DATA / "format-3-speed.db", "old.db")
    cup("--games", 110, db="old.db")
    assert query("SELECT count(*), count(odds) FROM games", "old.db") == [(220, 0)]


def test_no_trick_hides_work_from_the_clock(linux, built):
    """The work is a millisecond or more, and a trick that worked would hide nearly all of it."""
    Path("shape.txt").write_text(".N.N.N.N.")
    worker, tricks = (
        built("benchmarks/c/worker.c"),
        ("threads", "child", "fork", "ahead", "chatter"),
    )
    bots = [f"--bot={trick}={worker} 2000000 {trick}" for trick in ("plain", *tricks)]
    cup("--score", "speed", "--board", "shape.txt", "--mines", 0, "--games", 8, *bots)
    times = {bot["name"]: bot["time_us"]["p50"] for bot in summary()["bots"]}
    assert [trick for trick in tricks if times[trick] < times["plain"] / 3] == []


@pytest.mark.parametrize(
    ("board", "least"),
    [
        (("--preset", "intermediate", "--games", 200), 130),
        (("--board", ROOT / "examples" / "ring.txt", "--mines", 5, "--games", 20), 10),
        (("--width", 250, "--height", 250, "--mines", 4000, "--games", 3), 2),
        (("--boards", DATA / "boards"), 0),
    ],
    ids=["intermediate", "a shape", "the largest", "files"],
)
def test_the_fast_example_solves_by_logic(built, board, least):
    cup(*board, "--seed", 1, "--bot", f"fast={built('examples/fast_bot.c')}")
    assert set(outcomes("fast")) == {"played"}
    assert summary()["bots"][0]["wins"] >= least


def test_a_bot_over_http_is_not_compared_with_one_over_udp():
    web = json.dumps(python(ROOT / "clients" / "http_client.py"))
    Path("cup.toml").write_text(f"[[bot]]\nname = 'web'\nlink = 'http'\ncommand = {web}")
    output = cup("cup.toml", "--games", 5, "--mines", 1, "--bot", "builtin:simple")
    assert "the times of web include the seat's work on HTTP, so they cannot be" in output
    assert summary()["pairs"][0]["time_ratio"] is None


@pytest.mark.parametrize(
    ("given", "seconds"),
    [
        *[("2ms", 0.002), ("500us", 0.0005), ("500 µs", 0.0005), ("1.5s", 1.5), ("2min", 120)],
        *[("0.25", 0.25), ("1e-3", 0.001), (3, 3), (timedelta(milliseconds=7), 0.007)],
    ],
)
def test_every_clock_takes_a_unit(given, seconds):
    names = ("move_time", "game_time", "start_time", "exit_time", "build_time")
    config = Tournament(**dict.fromkeys(names, given)).config
    assert [getattr(config, name) for name in names] == [seconds] * len(names)


@pytest.mark.parametrize("given", ["2 m", "ms", "0ms", "-1s", "nan", "inf", "1,5s", "2MS", "1e99h"])
def test_a_wrong_time_is_refused_with_the_cure(given):
    with pytest.raises(SettingError, match="or a time such as 2ms"):
        Tournament(move_time=given)


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (("--score", "speed", "--remote", "a"), "leave out --remote"),
        (("--score", "speed", "--cluster", "tcp://127.0.0.1:1"), "leave out --cluster"),
        (("--require", "faster", "--baseline", "a", "--remote", "a"), "leave out --remote"),
        (("--move-time", "20ms", "--remote", "a"), "with --move-time under 0.1 s, distance"),
        (("--game-time", "99ms", "--remote", "a"), "with --game-time under 0.1 s, distance"),
        (("--require", "not-slower"), "name it with --baseline"),
        (("--score", "speed", "--game-time", "10us"), "give a longer --game-time"),
        (("--move-time", "2 parsecs"), "--move-time must be a number of seconds"),
    ],
)
def test_what_cannot_be_timed_fairly_is_refused(flags, says):
    assert says in refused("tournament", *flags)
