"""A class, from its hand-ins to its marks."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.support.processes import DATA, MAIFI, ROOT, cli, program, refused
from tests.tournament.cups import (
    causes,
    cup,
    games,
    hand_in,
    outcomes,
    query,
    rows,
    summary,
    write_class,
)
from tests.tournament.entries.handing_in import BOT, save, tarred, zipped

STAGES = ("mines = 2", "games = 3", "[[stage]]", "name = 'a'", "[[stage]]", "name = 'b'")


def marks():
    text = cli("results", "cup.db", "--format", "marks").stdout
    return {row["bot"]: row for row in csv.DictReader(io.StringIO(text))}


def test_a_course_sites_download_gives_marks_for_the_whole_roster():
    script = {
        "bot.toml": 'command = "./run.sh"\r\n',
        "run.sh": "\ufeff#!/bin/sh\r\npython3 -S b.py\r\n",
    }
    entries = {
        "mullerzoe_001_901_bot.zip": zipped({"hw/Bot.py": BOT}),
        "leeann_2_902_agent-1.py": BOT,
        "Cy Oak_3_assignsubmission_file_": {"bot.tgz": tarred(script | {"b.py": BOT})},
        "dee_4_904_bot.py": "import no_such",
        "eve_5_905_bot.zip": zipped({"bot.py": "\nimport no_such"}),
        "fay_6_906_report.pdf": "",
        "stranger.py": BOT,
    }
    save("teams", entries)
    names = ["Zoë Müller", "=Ann()", "<r>Cy</r>", "Dee", "Eve", "Fay", "Gus"]
    students = (f"{number:03};{name};x" for number, name in enumerate(names, 1))
    save("roster.csv", "\r\n".join(["ID;Name;total", *students]).encode("cp1252"))
    write_class("roster = 'roster.csv'", *STAGES)
    output = cup("cup.toml")

    assert "4 of 8 submissions played" in output
    assert "004 (Dee), 005 (Eve): " in output
    assert "007 (Gus): nothing was handed in" in output
    assert "stranger has no id of the roster" in output
    assert [output.count(each) for each in ("No module named", "mended", "separated")] == [1, 1, 0]
    found = marks()
    assert [name for name in sorted(found) if not found[name]["withdrawal"]] == [
        *("001", "002", "003", "stranger")
    ]
    assert found["004"]["withdrawal"].endswith("ModuleNotFoundError: No module named 'no_such'")
    assert (found["001"]["Name"], found["001"]["total (roster)"]) == ("Zoë Müller", "x")

    book = subprocess.check_output([*MAIFI, "results", "cup.db", "--format", "xlsx"])
    header, *body = openpyxl.load_workbook(io.BytesIO(book)).active.rows
    assert [cell.value for cell in header] == list(found["001"])
    sheet = {row[0].value: row for row in body}
    assert [sheet[f"00{n}"][2].value.strip() for n in range(1, 8)] == names
    assert {cell.data_type for cell in sheet["002"][:4]} == {"s"}
    assert sheet["001"][6].value == float(found["001"]["total"])


@pytest.mark.parametrize("flags", [["--accept-changes"], ["--redo", "a"]], ids=" ".join)
@pytest.mark.parametrize(
    ("files", "says", "was_run"),
    [
        ({"bot.py": "raise SystemExit('a typo')"}, "it said: a typo", True),
        ({"bot.toml": "build = 'echo a typo; false'"}, "its build failed", True),
        ({"bot.toml": "a typo"}, "not valid TOML", False),
    ],
    ids=["start", "build", "read"],
)
def test_a_broken_resubmission_leaves_the_earlier_one_in_its_place(flags, files, says, was_run):
    hand_in("a", "build = 'cp bot.py made'\ncommand = 'python3 -S made'")
    write_class(*STAGES)
    cup("cup.toml")
    before = games()
    hand_in("a", **files)
    assert says in cup("cup.toml", *flags)
    assert games() == before

    assert "a keeps its earlier version" in cup("cup.toml", "--games", 4)
    assert outcomes("a") == ["played"] * 8
    cli("results", "cup.db", "--feedback", "out")
    assert says in Path("out/a/report.html").read_text()
    log = Path("out/a/refused.log")
    assert ("a typo" in log.read_text()) if was_run else not log.exists()


def test_a_student_keeps_one_row_when_a_spreadsheet_has_saved_the_roster_again():
    save("teams/lee_0042_1_bot.py", BOT)
    save("roster.csv", "id,name\n0042,Ann Lee")
    write_class("roster = 'roster.csv'", *STAGES)
    cup("cup.toml")
    before = marks()["0042"]
    save("roster.csv", "id,name\n42,Ann Lee")
    assert "0 to play" in cup("cup.toml")
    assert marks() == {"0042": before | {"id": "42"}}
    cup("cup.toml", "--redo", "42")
    assert [len(bot["earlier_versions"]) for bot in summary()["bots"]] == [1]
    cli("replay", "cup.db", "--bot", "42", "--game", 1)


def test_each_changed_entry_plays_as_a_new_version():
    for name in "abc":
        hand_in(name)
    write_class(*STAGES)
    cup("cup.toml")
    before = {bot["name"]: bot["version"] for bot in summary()["bots"]}
    hand_in("a", "build = 'echo built; cp bot.py made'\ncommand = 'python3 -S made'")
    shutil.rmtree("teams/b")
    save("teams/b.zip", zipped({"b/bot.py": BOT, "b/._bot.py": ""}))
    assert "--accept-changes" in refused("tournament", "cup.toml")
    assert "6 to play" in cup("cup.toml", "--accept-changes")
    for bot in summary()["bots"]:
        is_new = bot["version"] != before[bot["name"]]
        assert (is_new, len(bot["earlier_versions"])) == (bot["name"] == "a",) * 2
    assert Path("cup.db.logs/1-a.build.log").read_text().count("built") == 1
    assert "0 to play" in cup("cup.toml")


@pytest.mark.parametrize(
    "name", ["node_modules/solver/index.js", "openings.md", "book.log", ".cache/weights"]
)
def test_an_entrys_version_covers_every_file_that_it_runs_with(name):
    save(hand_in("a") / name, "broken")
    write_class("games = 1")
    cup("cup.toml")
    save(f"teams/a/{name}", "mended")
    assert f"(file {name})" in refused("tournament", "cup.toml")
    cup("cup.toml", "--accept-changes")
    (bot,) = summary()["bots"]
    assert [each["version"] != bot["version"] for each in bot["earlier_versions"]] == [True]


def test_a_link_that_leads_elsewhere_than_before_is_a_change():
    (link := hand_in("a") / "library").symlink_to("/usr/lib")
    write_class("games = 1")
    cup("cup.toml")
    link.unlink()
    link.symlink_to("/usr/share")
    assert "(file library)" in refused("tournament", "cup.toml")


@pytest.mark.parametrize("has_its_copy", [True, False])
def test_a_class_that_release_1_5_played_resumes_and_notices_a_changed_package(has_its_copy):
    save(hand_in("a") / "node_modules/solver.js", "broken")
    write_class("games = 1")
    cup("cup.toml")
    as_in_1_5 = """json_remove(files, '$.has_every_file', '$.own."node_modules/solver.js"')"""
    query(f"UPDATE bots SET files = {as_in_1_5}")
    if has_its_copy:
        save("teams/a/node_modules/solver.js", "mended")
        assert "node_modules/solver.js" in refused("tournament", "cup.toml")
        save("teams/a/node_modules/solver.js", "broken")
    else:
        shutil.rmtree("cup.db.builds")
    assert "0 to play" in cup("cup.toml")
    save("teams/a/node_modules/solver.js", "mended")
    assert "node_modules/solver.js" in refused("tournament", "cup.toml")


def test_a_changed_bot_of_the_organisers_own_is_tried_too():
    save("mine/bot.py", BOT)
    flags = ("--games", 2, "--bot", "a=python3 -S mine/bot.py", "--accept-changes")
    cup(*flags)
    save("mine/bot.py", "")
    assert "its new version finished no game" in refused("tournament", "--db", "cup.db", *flags)
    assert outcomes("a") == ["played"] * 2
    save("mine/bot.py", BOT + "#")
    assert "played afresh once" in cup(*flags)


def test_redo_erases_no_stage_that_it_does_not_play():
    hand_in("a")
    write_class(*STAGES)
    cup("cup.toml")
    before = games()
    write_class(*STAGES[:-2])
    assert "the stage 'b' has been played" in refused("tournament", "cup.toml", "--redo", "a")
    assert games() == before


def test_a_team_tries_the_contest_file_at_home_with_results_of_its_own():
    hand_in("a")
    write_class("mounts = ['/nowhere']", "roster = 'private.csv'", "games = 1", sandbox=True)
    cli("tournament", "cup.toml", "--no-sandbox", env={"PATH": ""})
    assert (causes("cup.no-sandbox.db"), Path("cup.db").exists()) == ({"a": None}, False)


AGENT = """
from Action import Action
from AI import AI

class MyAI(AI):
    def __init__(self, *arguments):
        print("told", *arguments)
        self.moves = iter([Action(AI.Action[move], x, y) for move, x, y in {}])

    def getAction(self, number):
        print("told", number)
        return next(self.moves)
"""


def test_an_agent_of_cs171_is_told_what_its_own_shell_would_tell_it():
    shutil.copytree(ROOT / "examples" / "cs171" / "harness", "harness")
    save("world.txt", "3 4\n1 1\n1 0 1 0\n0 0 0 0\n0 0 0 1")
    walk = [("UNCOVER", 0, 1), ("FLAG", 0, 2), ("UNFLAG", 0, 2), ("UNCOVER", 1, 2)]
    agents = {
        "winner": [*walk, *(("UNCOVER", *cell) for cell in [(2, 0), (2, 1), (3, 1), (3, 2)])],
        "leaver": [*walk, ("LEAVE", 0, 0)],
        "idler": [("LEAVE", 0, 0)],
        "strayer": [("UNCOVER", 9, 9)],
    }
    for name, moves in agents.items():
        save(f"teams/{name}/src", {"MyAI.py": AGENT.format(moves), "AI.py": "broken"})
    keys = "submissions = 'teams/*'\nprovide = 'harness/'\nboards = 'world.txt'\n"
    save("cup.toml", keys + "command = '{python} harness.py'")
    cup("cup.toml")
    found = {row["bot"]: row["outcome"] for row in rows()}
    assert found == {"winner": "won", "leaver": "resigned", "idler": "mine", "strayer": "crash"}
    assert "(9, 9), which is off the board" in marks()["strayer"]["withdrawal"]
    told = Path("cup.db.logs/2-leaver.log").read_text().split("told ")[1:]
    assert list(map(str.strip, told)) == ["3 4 3 0 0", "0", "1", "-1", "-1", "2"]


@pytest.mark.parametrize(
    ("language", "tool"),
    [
        ("python", "python3"),
        ("c", "cc"),
        ("cpp", "c++"),
        ("java", "javac"),
        ("javascript", "node"),
        ("rust", "rustc"),
    ],
)
def test_a_starter_plays_in_the_sandbox_with_and_without_its_bot_toml(language, tool):
    for each in (tool, "bwrap"):
        program(each)
    cli("init", "bot", "--language", language)
    assert "is there already" in refused("init", "bot", "--language", language)
    save("cup.toml", "sandbox = true\nmemory = '512MB'")
    assert cli("check", "bot", "--contest", "cup.toml", "--sandbox").stdout.endswith(
        "bot would play\n"
    )
    (source,) = (file for file in Path("bot").iterdir() if file.suffix not in (".md", ".toml"))
    assert "of 3 games" in cli("check", source, "--sandbox").stdout


def test_a_cargo_project_builds_in_the_sandbox():
    for each in ("cargo", "bwrap"):
        program(each)
    manifest = "[package]\nname = 'sweeper'\nversion = '0.1.0'\nedition = '2021'"
    code = (ROOT / "clients" / "udp_client.rs").read_text()
    cli(
        "check",
        save("a.zip", zipped({"a/Cargo.toml": manifest, "a/src/main.rs": code})),
        "--sandbox",
    )


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.py", "print('hello')", "it said: hello"),
        ("a.py", "import time; time.sleep(99)", "it must play at MAIFI_HOST"),
        ("a.py", "import sys; sys.argv += ['1-3=crash']\n" + BOT, "it said: a last word"),
        ("a.c", "int main() {\n return x + y; }", "it said: a.c:2:9: error"),
        ("a.js", "require('./gone')", "it said: Error: Cannot find module './gone'"),
        ("a.docx", "", "hand in one of those"),
    ],
    ids=lambda value: value[:12],
)
def test_check_says_what_is_wrong_and_needs_no_secret(name, content, says):
    program({"a.c": "cc", "a.js": "node"}.get(name, "python3"))
    keys = "submissions = 'teams/*'\nroster = 'private.csv'\nstart_time = 2\nmounts = ['gone']\n"
    save("cup.toml", keys + "[[stage]]\nname = 'worlds'\nboards = 'secret/'")
    line = refused("check", save(name, content), "--contest", "cup.toml")
    assert line.startswith("maifi-udp: a would not play: ")
    assert says in line
    assert sorted(path.name for path in Path().iterdir()) == [name, "cup.toml"]


def test_a_program_left_over_from_a_mac_is_built_again():
    program("make")
    files = {
        "Makefile": "bot: source\r\n\tcp source bot\r\n",
        "source": "#!/usr/bin/env python3\n" + BOT,
    }
    files |= {"bot": b"\xcf\xfa\xed\xfe", "bot.toml": "build = 'make'\ncommand = './bot'"}
    cli("check", save("a.zip", zipped(files)))


@pytest.mark.parametrize(
    ("case", "played", "missing"),
    [
        ("brightspace-older-attempt", ["alee01", "bkim02", "cdiaz03"], []),
        ("canvas-numbered-data", ["3143"], ["3144", "3145"]),
        ("classroom-unlinked-student", ["ann-lee", "cy"], ["9002"]),
        ("gradescope-pair", ["9001", "9002"], []),
        ("moodle-two-files", ["4501", "4502"], []),
    ],
)
def test_a_download_that_once_gave_wrong_marks(case, played, missing):
    shutil.copytree(DATA / "cases/classes" / case, ".", dirs_exist_ok=True)
    cup("class.toml")
    totals = {name: row["total"] for name, row in marks().items()}
    assert totals == dict.fromkeys(played, "10") | dict.fromkeys(missing, "0")


def test_a_roster_that_matches_no_entry_stops_the_run():
    shutil.copytree(DATA / "cases/classes/moodle-gradebook-export", ".", dirs_exist_ok=True)
    assert "grading worksheet" in refused("tournament", "class.toml")
    assert not Path("class.db").exists()


def test_each_student_keeps_one_row_and_a_bot_its_games_as_a_class_changes():
    def roster(*lines):
        save("roster.csv", "\n".join(["id,login,Group", *lines]))

    def totals():
        text = cli("results", "cup.db", "--format", "marks").stdout
        return sorted((row["id"], row["total"]) for row in csv.DictReader(io.StringIO(text)))

    hand_in("1004")
    hand_in("1005")
    roster("1003,ann,Red", "1004,bo,Red", "1005,cy,Red", "1006,di,")
    write_class("roster = 'roster.csv'", "seed = 1", *STAGES)
    cup("cup.toml")
    won = marks()["1004"]["total"]
    assert won != "0"

    Path("teams/1004").rename("teams/1003_1004")
    roster("1003,ann,Red", "1004,bo,Red", "1005,cy,Red")
    together = [("1003", won), ("1004", won), ("1005", won)]
    assert ("0 to play" in cup("cup.toml"), totals()) == (True, together)
    cli("replay", "cup.db", "--bot", "1003", "--game", 1)

    Path("teams/1003_1004").rename("gone")
    assert ("0 to play" in cup("cup.toml"), totals()) == (True, together)

    Path("gone").rename("teams/ann_bo")
    Path("teams/1005").rename("teams/cy")
    assert ("0 to play" in cup("cup.toml"), totals()) == (True, together)
    cup("cup.toml", "--team-column", "Group")
    assert totals() == together
    cli("results", "cup.db", "--feedback", "out")
    assert len({(each / "games.csv").read_text() for each in Path("out").iterdir()}) == 1
