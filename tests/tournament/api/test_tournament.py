"""The Python API: its settings, its results, and running it from anywhere."""

import asyncio
import inspect
import json
import pickle
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from maifi_udp import tournament
from maifi_udp.settings import declared
from maifi_udp.tournament import (
    Bot,
    BotChangedError,
    CannotRunError,
    ConflictError,
    FileInUseError,
    ResultsFileError,
    SettingError,
    Stage,
    Tournament,
    TournamentError,
    events,
    read_results,
)
from maifi_udp.tournament.config.config import Config
from tests.support.processes import DATA, ROOT, background, cli, wait_for
from tests.tournament.cups import (
    assert_all_gone,
    cup,
    games,
    noted_pids,
    query,
    rows,
    scripted,
    stored,
    summary,
)

SIMPLE = {"simple": "builtin:simple"}
HANGS = {
    "bots": {"b": scripted("2=breed-and-hang")},
    "mines": 30,
    "games": 2,
    "move_time": 100,
    "db": "cup.db",
}


def test_the_results_are_those_of_the_commands(capfd):
    handlers = list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)))
    stages = [
        Stage(name="=a", games=np.int64(6), mines=5),
        {"name": "b", "boards": DATA / "boards"},
    ]
    bots = SIMPLE | {"<b>": Bot(command=scripted("2=crash"), env={"A": "1"})}
    told = []
    results = Tournament(bots=bots, stages=stages, seed=7, db=Path("cup.db")).run(told.append)
    assert capfd.readouterr() == ("", "")
    assert handlers == list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)))
    assert [type(told[0]), type(told[-1])] == [events.Started, events.Finished]
    assert told[-2].played == told[-2].total == told[0].left == len(results.games())

    assert results.to_dict() == summary() == read_results("cup.db").to_dict()
    assert f"{results}\n" == cli("results", "cup.db").stdout
    assert ("&lt;b&gt;" in results._repr_html_(), "<b>" in results._repr_html_()) == (True, False)
    as_text = [
        {key: "" if value is None else str(value) for key, value in game.items()}
        for game in results.games()
    ]
    assert as_text == [row | {"stage": row["stage"].lstrip("'")} for row in rows()]
    flags = ("cup.db", "--bot", "simple", "--stage", "=a")
    analysis = results.analyze("simple", stage="=a")
    assert analysis.to_dict() == json.loads(cli("analyze", *flags, "--format", "json").stdout)
    assert str(analysis) == cli("analyze", *flags).stdout.rstrip("\n")
    assert "a last word" in results.log("<b>")


def test_the_command_prints_the_same_json_and_nothing_else():
    done = cli(
        "tournament", "--db", "cup.db", "--format", "json", "--games", 2, "--bot", "builtin:simple"
    )
    printed = json.loads(done.stdout)
    assert (printed, "digest of all records" in done.stderr) == (summary(), True)
    assert printed["board"] == {
        "width": 9,
        "height": 9,
        "mines": 10,
        "first_click": "safe",
        "shape": None,
    }
    assert printed["clocks"] == {"move_time": 5, "game_time": 60, "start_time": 30}
    assert printed["bots"][0]["command"] == ["builtin:simple"]
    assert printed["release"] in cli("--version").stdout


def test_without_db_nothing_is_left_and_the_results_still_have_everything(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    bots = {"b": scripted("1=crash")}
    results = Tournament(bots=bots, games=3, mines=30, require=["no-faults"]).run()
    assert list(tmp_path.rglob("*")) == [Path.cwd()]
    assert (len(results.games()), results.analyze().to_dict()["bots"][0]["games"]) == (3, 3)
    assert "a last word" in results.log("b")
    assert results.failed_checks[0].startswith('require=["no-faults"] fails for b')


@pytest.mark.parametrize("number", [1, 2, 3])
def test_results_that_were_read_outlast_their_file(number):
    shutil.copy(DATA / f"format-{number}.db", "cup.db")
    results = read_results("cup.db")
    Path("cup.db").unlink()
    assert len(results.games()) == 120
    assert pickle.loads(pickle.dumps(results)).games() == results.games()
    with pytest.raises(ResultsFileError, match="missing"):
        read_results("cup.db")


def test_a_contest_file_gives_the_games_of_the_command():
    file = ROOT / "examples" / "cup.toml"
    cup(file, "--games", 4, db="whole.db")
    Tournament.from_file(file, games=4, db="cup.db").run()
    assert games() == games("whole.db")


@pytest.mark.parametrize(
    ("keywords", "setting", "says"),
    [
        ({"move_time": -1}, "move_time", "move_time must be a number of seconds above 0"),
        ({"gmaes": 3}, "gmaes", 'did you mean "games"?'),
        ({"games": True}, "games", "a whole number"),
        ({"games": "10"}, "games", "a whole number"),
        ({"preset": "hard"}, "preset", "one of beginner"),
        ({"mines": 500}, None, "0 to 80"),
        ({"seed": "x" * 300}, None, "256 bytes"),
        ({"boards": "nowhere"}, None, "No such file"),
        ({"trust": ["here"]}, "trust", "give one like"),
        ({"baseline": "Exact"}, "baseline", "baseline 'Exact' names no bot"),
        ({"require": ["better"]}, None, "name it with baseline"),
        ({"redo": ["x"]}, "redo", 'redo=["x"] names no bot'),
        ({"bots": ["builtin:exact"]}, "bots", "a dict"),
        ({"bots": {"a": 5}}, "bots", "a command, a function or a Bot"),
        ({"bots": {"a": "builtin:best"}}, "bots", "no such built-in"),
        ({"bots": {1: "true"}}, None, "must be a string"),
        ({"bots": {"a": dict}}, "policy", "give an instance"),
        ({"bots": {}}, "bots", "is empty"),
        ({"stages": [{"name": "a", "seed": 1}]}, "seed", "unknown key"),
        ({"stages": [{"name": "a"}] * 2}, None, "is taken"),
        ({"stages": {"name": "a"}}, "stages", "a list"),
    ],
)
def test_a_wrong_setting_is_refused_at_once(keywords, setting, says):
    with pytest.raises(SettingError) as refusal:
        Tournament(**keywords)
    assert (says in str(refusal.value), refusal.value.setting) == (True, setting), refusal.value
    assert not list(Path().iterdir())


def test_an_editor_sees_every_setting_and_the_manual_every_export():
    assert declared(Config).keys() < inspect.signature(Tournament).parameters.keys()
    manual = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    section = manual.split("\n## maifi_udp.tournament\n")[1].split("\n## ")[0]
    assert set(tournament.__all__) <= set(re.findall(r"(?:### |`)(\w+)", section))
    errors = [getattr(tournament, name) for name in tournament.__all__ if name.endswith("Error")]
    assert all(issubclass(error, TournamentError) for error in errors)


def test_each_refusal_of_a_run_has_its_class_and_its_fields():
    Tournament(bots=SIMPLE, games=1, width=30, db="cup.db").run()
    Tournament(mines=200, db="cup.db")  # It fits the file's board, so it is only a conflict.
    with pytest.raises(ConflictError, match=r"\(mines was 10, now 200\)") as conflict:
        Tournament(mines=200, db="cup.db").run()
    with pytest.raises(BotChangedError, match=r'redo=\["simple"\]') as changed:
        Tournament(bots={"simple": "builtin:exact"}, db="cup.db").run()
    with pytest.raises(CannotRunError) as absent:
        Tournament(bots={"x": "no-such-program"}).run()
    assert (conflict.value.path, changed.value.bots, absent.value.bots) == (
        Path("cup.db"),
        ("simple",),
        ("x",),
    )


async def test_it_runs_in_a_thread_in_a_running_loop_and_as_a_task():
    cup = Tournament(bots=SIMPLE, games=5, seed=1)
    with ThreadPoolExecutor() as threads:
        in_a_thread, as_a_task = threads.submit(cup.run), asyncio.create_task(cup.run_async())
        each = [cup.run(), await as_a_task, in_a_thread.result()]
    first, *others = ([game["moves"] for game in results.games()] for results in each)
    assert (len(first), others) == (5, [first] * 2)


async def test_an_async_callback_is_awaited():
    queue, cup = asyncio.Queue(), Tournament(bots=SIMPLE, games=1)
    await cup.run_async(queue.put)
    assert isinstance(queue.get_nowait(), events.Started)
    with pytest.raises(SettingError, match="needs run_async"):
        cup.run(queue.put)


def test_a_runs_warnings_are_shown_with_its_results():
    assert Tournament(bots={"b": scripted()}, games=1).run().warnings == []
    results = Tournament(bots={"b": scripted()}, games=1, jobs=256).run()
    (warning,) = results.warnings
    assert warning in str(results)


def assert_it_was_left_in_order():
    assert_all_gone(noted_pids())
    assert (stored(), query("SELECT finished, length(digest) FROM runs")) == (1, [(0, 64)])


async def test_cancelling_saves_the_games_and_ends_every_process():
    before = psutil.Process().children()
    task = asyncio.create_task(Tournament(**HANGS).run_async())
    await asyncio.to_thread(wait_for, noted_pids)
    for _ in range(2):
        task.cancel()
        await asyncio.sleep(0)
    with pytest.raises(asyncio.CancelledError):
        await task
    assert psutil.Process().children() == before
    assert_it_was_left_in_order()


def test_so_does_an_exception_in_the_callback():
    with pytest.raises(ZeroDivisionError):
        Tournament(**HANGS).run(lambda event: noted_pids() and 1 / 0)
    assert_it_was_left_in_order()


def test_so_does_ctrl_c_in_a_script():
    Path("run.py").write_text(
        f"from maifi_udp.tournament import Tournament\nTournament(**{HANGS!r}).run()"
    )
    with background([sys.executable, "run.py"], stderr=subprocess.PIPE, process_group=0) as script:
        wait_for(noted_pids)
        script.send_signal(signal.SIGINT)
        assert script.communicate(timeout=20)[1].endswith("\nKeyboardInterrupt\n")
    assert_it_was_left_in_order()


def test_the_callback_may_read_and_copy_the_file_and_no_game_is_lost():
    seen = []

    def meddle(event):
        if isinstance(event, events.Progress):
            seen.append(len(read_results("cup.db").games()))
            assert seen[-1] >= event.played
            if event.played < event.total:
                shutil.copy("cup.db", "copy.db")
                sqlite3.connect("cup.db").close()
                cli("results", "cup.db")
            if seen[-1] and not Path("awake").exists():
                with pytest.raises(FileInUseError):
                    Tournament(db="cup.db").run()
                Path("awake").touch()

    bots = {"b": scripted("5=nap", "6-30=dawdle")}
    Tournament(bots=bots, games=30, mines=30, move_time=60, db="cup.db").run(meddle)
    assert (len(set(seen)) > 1, stored()) == (True, 30)


def test_a_bots_own_words_are_not_respelt():
    Path("teams/a").mkdir(parents=True)
    Path("teams/a/bot.py").write_text("raise SystemExit('usage: bad.py --seed N')")
    told = []
    results = Tournament(submissions="teams/*", sandbox=False, games=1).run(told.append)
    (withdrawn,) = (event for event in told if isinstance(event, events.Withdrawn))
    assert withdrawn.cause.endswith("it said: usage: bad.py --seed N")
    assert "usage: bad.py --seed N" in repr(results)
