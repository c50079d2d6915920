import csv
import io
import json
import shutil
import signal
from pathlib import Path

import pytest

from maifi_udp import Client
from maifi_udp.bots import ExactBot, play_game
from maifi_udp.tournament import Tournament
from tests.support.processes import DATA, cli, refused, wait_for
from tests.support.terminal import on_a_terminal
from tests.tournament.cups import (
    cup,
    games,
    outcomes,
    query,
    rows,
    scripted,
    started_cup,
    summary,
)

STAGES = """
seed = 1
mines = 3
shard_games = 8
[[stage]]
name = "easy"
games = {easy}
[[stage]]
name = "=files"
boards = "worlds"
points = 2.5
[[stage]]
name = "hard"
preset = "intermediate"
games = 12
move_time = 0.3
points = 3
"""
EXACT = ("--bot", "builtin:exact")


def write(easy=10, more=""):
    shutil.copytree(DATA / "boards", "worlds", dirs_exist_ok=True)
    Path("cup.toml").write_text(STAGES.format(easy=easy) + more)
    return len(list(Path("worlds").iterdir()))


def test_one_table_by_points_and_verdicts_for_each_stage():
    files = write()
    output = cli("tournament", "cup.toml", *EXACT, "--bot", "builtin:random").stdout
    results = summary()  # The results file is named after the contest's.
    easy, from_files, hard = results["stages"]
    assert [stage["games"] for stage in results["stages"]] == [10, files, 12]
    assert (
        "hard: 12 games of 16x16 with 40 mines, first click safe; 3 points for each win" in output
    )
    assert "easy: 10 games of 9x9 with 3 mines" in output
    assert "hard: exact beats random" in output
    wins = [stage["bots"][0]["wins"] for stage in (easy, from_files, hard)]
    best = results["bots"][0]
    assert best["points"] == wins[0] + 2.5 * wins[1] + 3 * wins[2]
    assert (best["wins"], best["games"]) == (sum(wins), 22 + files)

    own = [row for row in rows() if row["bot"] == "exact"]
    assert [int(row["game"]) for row in own] == list(range(1, 23 + files))
    assert [row["stage"] for row in own] == ["easy"] * 10 + ["'=files"] * files + ["hard"] * 12
    marks = list(csv.reader(io.StringIO(cli("results", "cup.db", "--format", "marks").stdout)))
    assert marks[0] == ["bot", "easy", "'=files", "hard", "total", "withdrawal"]
    assert list(map(float, marks[1][1:5])) == [wins[0], 2.5 * wins[1], 3 * wins[2], best["points"]]

    alone = json.loads(cli("results", "cup.db", "--stage", "hard", "--format", "json").stdout)
    assert (alone["bots"], alone["pairs"]) == (hard["bots"], hard["pairs"])
    graded = json.loads(cli("analyze", "cup.db", "--stage", "hard", "--format", "json").stdout)
    assert (graded["bots"][0]["games"], graded["bots"][0]["wins"]) == (12, wins[2])
    assert "(hard): 16x16" in cli("replay", "cup.db", "--bot", "exact", "--game", 22 + files).stdout
    assert "games match" in cli("verify", "cup.db").stdout
    assert 'did you mean "hard"' in refused("results", "cup.db", "--stage", "Hard")


def test_a_withdrawal_costs_one_stage_and_an_extension_keeps_the_numbers():
    files = write(easy=12)
    last = 24 + files
    bot = ("--bot", "z=" + scripted("1-10=swap"), "--move-time", 0.1)
    cup("cup.toml", *bot)
    before = games()
    assert outcomes("z") == ["timeout"] * 10 + ["forfeit"] * 2 + ["played"] * (12 + files)

    shutil.copy(next(Path("worlds").iterdir()), "worlds/late.txt")
    Path("cup.toml").write_text(STAGES.format(easy=15) + "[[stage]]\nname = 'new'\ngames = 2")
    assert "z forfeits the stage 'easy' from game 11: 10 faults" in cup("cup.toml", *bot)
    assert games()[:last] == before
    assert outcomes("z")[last:] == ["forfeit"] * 3 + ["played"] * 3
    assert summary()["stages"][0]["game_numbers"] == [[1, 12], [last + 1, last + 3]]
    assert "games match" in cli("verify", "cup.db").stdout

    cup("--bot", "z=builtin:simple", "--redo", "z")  # The file knows its stages.
    assert outcomes("z") == ["played"] * (last + 6)


def test_a_killed_run_resumes_across_stages():
    last = 22 + write()
    bot = ("--bot", "z=" + scripted(f"{last - 11}=nap"), "--move-time", 20)
    with started_cup("cup.toml", *bot) as runner:
        wait_for(lambda: Path("napping").exists() and query("SELECT count(*) FROM games")[0][0])
        runner.send_signal(signal.SIGKILL)
    Path("awake").touch()
    assert "kept" in cup("cup.toml", *bot)
    cup("cup.toml", *bot, "--jobs", 1, db="whole.db")
    assert games() == games("whole.db")


def test_a_remote_entrant_plays_every_stage():
    Path("cup.toml").write_text(
        "games = 1\n[[stage]]\nname = 'a'\nwidth = 5\n[[stage]]\nname = 'b'\nwidth = 7"
    )
    with started_cup("cup.toml", "--remote", "ann") as runner:
        _, address, secret = next(line for line in runner.stdout if "udp://" in line).split()
        with Client(port=int(address.rpartition(":")[2]), session=secret) as client:
            widths = []
            while (info := client.new_game()).state != "none":
                widths.append(info.width)
                play_game(client, ExactBot, info)
        assert widths == [5, 7]


def test_a_late_bot_can_play_boards_that_nobody_has_seen():
    cup("--games", 6, *EXACT)
    late = ("--bot", "late=builtin:exact")
    assert "add --fresh-boards --redo late" in cup(*late)
    assert [game[1:] for game in games()[:6]] == [game[1:] for game in games()[6:]]
    output = cup(*late, "--redo", "late", "--fresh-boards")
    assert "late played fresh boards" in output
    assert "no secret" not in output
    assert [game[3] for game in games()[:6]] != [game[3] for game in games()[6:]]
    assert "all 12 games match" in cli("verify", "cup.db").stdout


@pytest.mark.parametrize(
    ("text", "flags", "says"),
    [
        ("[[stage]]\ngames = 1", (), "number 1: name is missing"),
        ("[[stage]]\nname = 'a'\n[[stage]]\nname = 'a'", (), "the name 'a' of a stage is taken"),
        ("[[stage]]\nname = 'a'\nseed = 1", (), "move it above the first [[stage]]"),
        ("[[stage]]\nname = 'a'\npoints = -1", (), "points must be a number from 0"),
        ("[[stage]]\nname = 'a'\nmines = 99", (), "the stage 'a': mines must be"),
        ("[stage]\nname = 'a'", (), "each start with [[stage]]"),
        ("[[stage]]\nname = 'a'", ("--preset", "expert"), "give preset in its [[stage]]"),
    ],
)
def test_a_mistake_is_one_line(text, flags, says):
    Path("cup.toml").write_text(text)
    assert says in refused("tournament", "cup.toml", *flags)


def test_a_stage_that_was_played_stays_as_it_was():
    def run(text):
        Path("cup.toml").write_text(text)
        return cli("tournament", "cup.toml", "--db", "cup.db", *EXACT, status=None).stderr

    stage = "[[stage]]\nname = 'a'\ngames = 2\n"
    assert not run(stage)
    assert "in the stage 'a', mines was 10, now 4" in run(stage + "mines = 4")
    assert "has 2 games" in run(stage.replace("2", "1"))
    assert "keep its [[stage]]" in run(stage.replace("'a'", "'b'"))
    assert not run(stage + "points = 7")
    assert summary()["stages"][0]["points"] == 7


def test_a_check_and_the_live_table_weigh_each_game_by_its_points():
    Path("cup.toml").write_text(
        "width = 2\nheight = 2\nmines = 1\n[[stage]]\nname = 'cheap'\ngames = 150\n"
        "[[stage]]\nname = 'dear'\ngames = 45\npoints = 50"
    )
    bots = (
        "--bot",
        "many=" + scripted("151-195=resign"),
        "--bot",
        "few=" + scripted("1-150=resign"),
    )
    screen = on_a_terminal("tournament", "cup.toml", "--seed", 1, *bots)
    many, few = sorted(summary()["bots"], key=lambda bot: bot["points"])
    assert (many["name"], many["wins"] > few["wins"]) == ("many", True)
    last_frame = screen[: screen.rindex("390 of 390 games played")]
    assert last_frame.rindex("few") < last_frame.rindex("many")
    done = cli("results", "cup.db", "--baseline", "few", "--require", "better", status=3)
    assert "better fails for many: few beats many" in done.stderr
    assert "each game weighed by its points: few beats many" in done.stdout
    cli("results", "cup.db", "--baseline", "many", "--require", "better")


def test_ten_faults_at_the_end_of_a_stage_forfeit_nothing():
    Path("cup.toml").write_text(
        "mines = 30\ngames = 10\n[[stage]]\nname = 'a'\n[[stage]]\nname = 'b'"
    )
    output = cup("cup.toml", "--bot", "z=" + scripted("1-10=crash"))
    assert "z ended the stage 'a' with 10 faults in a row" in output
    assert "forfeit" not in output + cli("results", "cup.db", "--format", "marks").stdout
    assert summary()["bots"][0]["withdrawn_at"] is None


def test_a_stage_that_is_added_takes_no_boards_from_the_first():
    Path("one.txt").write_text("*..\n...\n..o\n")
    stages = [{"name": "files", "boards": "one.txt"}, {"name": "drawn", "games": 2}]
    settings = {"bots": {"a": "builtin:exact"}, "db": "cup.db"}
    Tournament(stages=stages[:1], **settings).run()
    games = Tournament(stages=stages, **settings).run().games()
    assert [game["stage"] for game in games] == ["files", "drawn", "drawn"]
