"""Real processes that misbehave."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from maifi_udp.system import usable_cores
from tests.support.processes import cli, program, wait_for
from tests.tournament.cups import (
    SUPPORT,
    assert_all_gone,
    cup,
    noted_pids,
    outcomes,
    python,
    rows,
    scripted,
    started_cup,
    summary,
)

# So dense that the first click never wins.
QUICK = ("--seed", "faults", "--mines", 30, "--move-time", 0.7)


def test_each_fault_costs_one_game_and_the_bot_goes_on():
    orders = {
        "crash": ("crash", "status 1"),
        "segfault": ("crash", "signal 11"),
        "hang": ("timeout", "no cell opened for 0.7 s"),
        "spin": ("timeout", "action_replies = false"),
        "freeze": ("timeout", "no cell opened"),
        "resign": ("resigned", ""),
        "exit": ("played", ""),
        "linger": ("played", ""),
        "fire-and-exit": ("played", ""),
        "swap": ("timeout", "out_of_bounds"),
        "fair": ("played", ""),
    }
    cup(
        *QUICK,
        "--games",
        11,
        "--bot",
        "b=" + scripted(*(f"{n}={o}" for n, o in enumerate(orders, 1))),
    )
    assert outcomes("b") == [outcome for outcome, _ in orders.values()]
    for row, (_, note) in zip(rows(), orders.values(), strict=True):
        assert note in row["note"]
    assert "a last word" in Path("cup.db.logs/1-b.log").read_text()
    cli("verify", "cup.db")


def test_the_game_clock():
    cup(
        *QUICK,
        "--move-time",
        50,
        "--game-time",
        0.5,
        "--games",
        2,
        "--bot",
        "b=" + scripted("1=hang"),
    )
    assert outcomes("b") == ["timeout", "played"]
    assert rows()[0]["think_ms"] == "500.0"


def test_start_up_costs_no_game_time_and_a_bot_may_play_one_game_per_run():
    cup(*QUICK, "--games", 4, "--bot", f"b=sh -c 'sleep 0.9; exec \"$@\"' - {scripted('1-4=exit')}")
    assert outcomes("b") == ["played"] * 4


@pytest.mark.parametrize(
    ("command", "says"),
    [
        (python("-c", "print('\\x1b[2J[red]oops'); exit(2)"), "| \\x1b[2J[red]oops"),
        ("sleep 100", "asked for no game in 0.3 s, and nothing arrived on MAIFI_PORT"),
        ("./not-a-program", "could not start"),
    ],
    ids=["exits", "silent", "unrunnable"],
)
def test_a_bot_that_never_plays_is_withdrawn_and_the_others_finish(command, says):
    Path("not-a-program").write_bytes(b"\0")
    Path("not-a-program").chmod(0o755)
    start_time = 0.3 if command.startswith("sleep") else 30
    flags = ("--games", 6, "--shard-games", 4, "--start-time", start_time, "--bot", f"b={command}")
    output = cup(*flags, *(["--bot", "builtin:simple"] if start_time == 30 else []))
    assert "b is withdrawn: 3 launches in a row opened no cell" in output
    assert says in output
    assert outcomes("b") == ["forfeit"] * 6
    assert outcomes("simple") == ["played"] * (6 if start_time == 30 else 0)


def test_ten_faults_in_a_row_withdraw_a_bot_across_shards():
    flags = ("--games", 20, "--shard-games", 4, "--jobs", 2, "--bot", "b=" + scripted("3-12=crash"))
    assert "withdrawn" in cup(*QUICK, *flags)
    assert outcomes("b") == ["played"] * 2 + ["crash"] * 10 + ["forfeit"] * 8


def test_a_flood_of_output_is_capped_and_blocks_nobody():
    cup("--seed", 1, "--games", 3, "--bot", "b=" + scripted("1-3=shout"))
    assert outcomes("b") == ["played"] * 3
    sizes = [file.stat().st_size for file in Path("cup.db.logs").glob("1-b.log*")]
    assert 0 < sum(sizes) <= 2 << 20


def test_a_client_is_told_not_to_poll_when_no_core_is_spare():
    cup("--games", 1, "--jobs", usable_cores(), "--bot", "b=" + scripted("1=snoop"))
    assert "'MAIFI_NO_POLL': '1'" in Path("cup.db.logs/1-b.log").read_text()


def test_no_seed_reaches_a_bot():
    cup("--seed", "hush-hush", "--games", 1, "--bot", "b=" + scripted("1=snoop"))
    log = Path("cup.db.logs/1-b.log").read_text()
    assert "MAIFI_PORT" in log
    assert "hush-hush" not in log


def test_descendants_end_with_the_bot():
    cup(*QUICK, "--games", 2, "--bot", "b=" + scripted("1=breed-and-hang", "2=breed"))
    assert outcomes("b") == ["timeout", "played"]
    assert_all_gone(noted_pids())


@pytest.mark.parametrize(
    "wrapper",
    ["", python("-c", "import os, sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])")],
    ids=["plain", "own group"],
)
@pytest.mark.parametrize("victim", ["runner", "shard"])
def test_nothing_outlives_a_sigkill(victim, wrapper):
    bot = f"b={wrapper} {scripted('1=breed-and-hang')}"
    with started_cup("--mines", 30, "--games", 1, "--move-time", 100, "--bot", bot) as runner:
        pids = wait_for(noted_pids)
        os.kill(runner.pid if victim == "runner" else int(pids[2]), signal.SIGKILL)
        assert_all_gone(pids)


def test_paths_with_spaces():
    Path("my bots").mkdir()
    shutil.copy(SUPPORT / "scripted_bot.py", "my bots/the bot.py")
    cup("--games", 2, "--bot", python("my bots/the bot.py"), db="my results?.db")
    assert [row["bot"] for row in rows("my results?.db")] == ["the bot"] * 2


def test_a_death_between_games_is_counted_with_its_cause():
    output = cup(*QUICK, "--games", 4, "--bot", "b=" + scripted("1-2=die", "3=crash", "4=exit"))
    assert outcomes("b") == ["played", "played", "crash", "played"]
    assert "b was launched again twice: it was killed by signal 9" in output
    assert "b did not exit cleanly once: it exited with status 7 after its last game" in output
    (bot,) = summary()["bots"]
    assert bot["relaunches"] == 3
    assert bot["relaunch_causes"] == {
        "it was killed by signal 9 (Killed, as when memory runs out) between games": 2,
        "it exited with status 1": 1,
    }
    assert "launched again once: it exited" in cli("results", "cup.db", "--format", "html").stdout


def test_the_exports_give_the_cause_of_a_withdrawal():
    cup("--games", 2, "--bot", "b=false")
    (bot,) = summary()["bots"]
    assert (bot["withdrawn_at"], bot["relaunches"]) == (1, 2)
    assert "it exited with status 1" in bot["withdrawal_cause"]
    assert {row["note"] for row in rows()} == {"withdrawn: " + bot["withdrawal_cause"]}


def test_cpu_time_and_peak_memory_are_the_bots_own():
    wrapped = f"big=sh -c '\"$@\"; :' - {scripted('1=hoard')}"
    cup(*QUICK, "--move-time", 30, "--games", 1, "--bot", wrapped, "--bot", "small=" + scripted())
    big, small = sorted(summary()["bots"], key=lambda bot: bot["name"])
    assert 100e6 < big["peak_memory_bytes"] < 130e6
    assert 1e6 < small["peak_memory_bytes"] < 20e6  # Less than its parent, the seat.
    assert 0 < small["cpu_seconds"] < 0.2 < big["cpu_seconds"]


def test_what_a_c_bot_prints_before_it_hangs_reaches_the_log():
    source = (
        '#include <stdio.h>\n#include <unistd.h>\nint main() { printf("a %d\\n", 1); pause(); }'
    )
    subprocess.run(
        [program("cc"), "-x", "c", "-o", "bot", "-"], input=source, text=True, check=True
    )
    assert "| a 1" in cup("--games", 1, "--start-time", 0.2, "--bot", "./bot")
    assert Path("cup.db.logs/1-bot.log").read_bytes().count(b"a 1\n") == 3
