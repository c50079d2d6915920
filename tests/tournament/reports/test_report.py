"""What a report holds. `tests/web` checks how its page shows that."""

import json
import re
from pathlib import Path

import pytest

from maifi_udp.tournament import Tournament, events
from maifi_udp.tournament.reports.remarks import each_once
from maifi_udp.tournament.reports.report import Report
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary import losses
from maifi_udp.tournament.summary.summary import Summary
from tests.tournament.cups import SUPPORT, cup, hand_in, python, query, scripted, write_class


def data(only=None):
    with open_results(Path("cup.db")) as file:
        return json.loads(Report(only).data(Summary(file.load(), file)))


def test_every_loss_is_graded_or_else_the_grades_are_called_a_sample(monkeypatch):
    cup("--games", 40, "--mines", 30, "--seed", 1, "--bot", "builtin:random")
    ((_, rows),) = data()["losses"]
    assert sum(row["games"] for row in rows) == 40
    assert "hit a mine" not in [row["deed"] for row in rows]

    for budget in ("_MOST_CELLS_GRADED", "_CELLS_IN_A_SAMPLE"):
        monkeypatch.setattr(losses, budget, 10 * (81 + losses._CELLS_FOR_ANY_GAME))
    ((_, (*_, rest)),) = data()["losses"]
    assert (rest["deed"], rest["games"]) == ("hit a mine", 30)
    assert "a sample: 10 of its 40" in rest["why"]


def test_an_unfinished_run_has_no_seed_and_no_final_rank():
    cup("--games", 4, "--seed", "hush", "--bot", "builtin:exact", "--bot", "builtin:random")
    assert (data()["seed"], data("exact")["complete"]) == ("hush", True)
    query("DELETE FROM games WHERE bot = 2 AND game > 2")
    assert "hush" not in json.dumps(data())
    assert "undecided until the last game" in data()["verdicts"][0]["text"]
    own = data("exact")
    assert not own["complete"]
    assert own["tables"][0]["progress"] == "4 games played, but other bots have more to play"


def test_each_crash_keeps_its_own_traceback_and_two_bugs_get_a_row_each():
    code = (SUPPORT / "scripted_bot.py").read_text()
    start, loop = code.split('\n    if order == "swap":', 1)
    bug = "\n    reveal(0, 0)\n    {}[info['game']] if info['game'] % 2 else 1 / 0"
    Path("bot.py").write_text(f'{start}{bug}\n    if order == "swap":{loop}')
    cup("--games", 5, "--mines", 40, "--bot", "a=" + python("-S", "bot.py"))
    Path("cup.db.logs/1-a.log").unlink()
    assert b"KeyError" not in Path("cup.db").read_bytes()
    ((_, rows),) = data()["losses"]
    assert [(row["numbers"], row["output"][-1]) for row in rows] == [
        ("1, 3, 5", "KeyError: 1"),
        ("2, 4", "ZeroDivisionError: division by zero"),
    ]


def test_crashes_in_quick_succession_each_keep_their_own_output():
    cup("--games", 6, "--bot", "a=" + scripted("1-6=crash"))
    pieces = Path("cup.db.logs/1-a.log").read_text().split("--- it exited with status 1 ---")
    assert [piece.count("a last word") for piece in pieces] == [1] * 6 + [0]


def test_a_crash_has_its_output_but_not_while_a_remote_entrant_could_learn_from_it():
    cup("--games", 3, "--bot", "a=" + scripted("2=crash"))
    (crash,) = (row for row in data()["losses"][0][1] if row["deed"] == "crashed")
    assert "a last word" in crash["output"]
    cup("--bot", "a=" + scripted("2=crash"), "--remote", "late", "--deadline", 0.01)
    assert "a last word" in json.dumps(data())
    query("DELETE FROM games WHERE bot = 2")
    assert "a last word" not in json.dumps(data())


def test_an_entry_that_never_played_has_its_traceback_or_its_builds_error():
    hand_in("typo", **{"bot.py": "print("})
    hand_in("unbuilt", "build = 'echo no such header; false'")
    write_class("games = 2")
    cup("cup.toml")
    printed = {name: "\n".join(row["output"]) for name, (row,) in data()["losses"]}
    assert re.search(r"print\(.*SyntaxError", printed["typo"], re.DOTALL)
    assert data("typo")["tables"][0]["bots"][0]["summary"].startswith("typo forfeits every game: ")
    assert "no such header" in printed["unbuilt"]


def test_a_lead_for_speed_is_on_the_scale_of_the_score():
    cup("--games", 20, "--score", "speed", "--bot", "builtin:exact", "--bot", "builtin:random")
    summary = data()["tables"][0]["summary"]
    score, lead = re.search(r"score of (0\.\d{3}), .* by (0\.\d{3}) in score", summary).groups()
    assert 0 < float(lead) <= float(score)


def test_a_remark_on_many_bots_is_made_once():
    remarks = {"a": ["is late", "crashed"], "b": ["is late"]}
    assert list(each_once(remarks)) == ["each of a, b is late", "a crashed"]


def test_a_watched_run_leaves_its_report_even_with_no_results_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    told = []
    Tournament(bots={"a": "builtin:simple"}, games=2, watch=True).run(told.append)
    (notice,) = (each.text for each in told if isinstance(each, events.Notice))
    path = Path(re.fullmatch("the report is saved as (.*)", notice)[1])
    assert "How a played" in path.read_text()


def test_a_report_that_cannot_be_saved_costs_no_run():
    Path("cup.db.html").mkdir()
    assert "warning: cannot save" in cup("--games", 2, "--bot", "builtin:simple", "--watch")


def test_a_report_groups_thousands_and_a_terminal_does_not():
    printed = cup("--games", 1200, "--mines", 1, "--seed", 1, "--bot", "1234=builtin:simple")
    (table,) = data()["tables"]
    assert (table["progress"], table["bots"][0]["figures"][0]) == ("1,200 games", "1,200")
    assert table["summary"].startswith("1234 has ")
    assert "1200 games" in printed


@pytest.mark.parametrize("score", ["wins", "odds", "speed"])
def test_the_points_lost_add_up_to_what_the_bot_lacks(score):
    stages = "[[stage]]\nname = 'a'\npoints = 0.7\n[[stage]]\nname = 'b'\nmines = 15\npoints = 3"
    Path("cup.toml").write_text(f"games = 20\nscore = '{score}'\n{stages}")
    cup("cup.toml", "--seed", 1, "--bot", "builtin:simple", "--bot", "c=" + scripted("2=crash"))
    report = data()
    for bot in report["tables"][0]["bots"]:
        rows = dict(report["losses"])[bot["name"]]
        lacks = pytest.approx(74 - float(bot["figures"][0]), abs=1e-9)
        assert sum(float(row["points"]) for row in rows) == lacks
        assert float(bot["points_lost"]) == lacks
    deeds = {row["deed"] for row in dict(report["losses"])["simple"]}
    assert ("won, for less than full points" in deeds) == (score != "wins")


def test_only_a_stage_of_board_files_has_the_note_on_them():
    Path("board").write_text("*.\n..")
    stages = "[[stage]]\nname = 'files'\nboards = 'board'\n[[stage]]\nname = 'drawn'\ngames = 3"
    Path("cup.toml").write_text(stages)
    cup("cup.toml", "--bot", "builtin:simple", "--bot", "builtin:random")
    notes = {table["stage"]: len(table["before_verdicts"]) for table in data()["tables"]}
    assert notes == {None: 1, "files": 1, "drawn": 0}


def test_times_that_cannot_be_compared_are_not_plotted_together():
    web = python(SUPPORT.parents[1] / "clients" / "http_client.py")
    Path("cup.toml").write_text(f"[[bot]]\nname = 'web'\nlink = 'http'\ncommand = {web!r}")
    local = ("--bot", "builtin:exact", "--bot", "builtin:simple")
    cup("cup.toml", *local, "--games", 20, "--mines", 3, "--seed", 1)
    (table,) = data()["tables"]
    assert {bot["name"] for bot in table["bots"] if bot["time"]} == {"exact", "simple"}
    assert [line.rpartition(": ")[2] for line in table["untimed"]] == ["web."]


@pytest.mark.parametrize("flags", [(), ("--baseline", "b[kind=simple]")])
def test_a_sweeps_leads_are_those_of_the_verdicts(flags):
    sweep = ("--bot", "b=builtin:{kind}", "--vary", "kind=random,exact,simple")
    cup(*sweep, "--games", 60, "--seed", 1, *flags)
    (plot,) = data()["sweeps"]
    rows = {row["name"]: row for row in plot["rows"]}
    assert [name for name, row in rows.items() if row["is_best"]] == ["kind=exact"]
    verdicts = (each for each in data()["verdicts"] if "b[kind=exact]" in (each["a"], each["b"]))
    (*_, (_, lead, low, high)) = next(verdicts)["history"]
    row, sign = (rows["kind=exact"], 1) if flags else (rows["kind=simple"], -1)
    expected = [sign * lead, *sorted([sign * low, sign * high])]
    assert [row["value"], *row["ci95"]] == pytest.approx(expected, abs=1e-5)
