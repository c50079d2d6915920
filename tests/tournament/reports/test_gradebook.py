"""Marks, as a teacher takes them back to the course site and publishes them."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

from maifi_udp.tournament.model.stages import Marking
from tests.support.processes import DATA, cli, refused
from tests.tournament.cups import cup, hand_in, query, summary, write_class
from tests.tournament.entries.handing_in import BOT, save

STAGE = ("[[stage]]", "name = 'easy'", "mines = 1", "games = 4", "marks = 10")


def played(roster, *entries, stages=STAGE):
    save("teams", dict.fromkeys(entries, BOT))
    save("roster.csv", roster)
    write_class("roster = 'roster.csv'", "seed = 1", "start_time = 5", *stages)
    cup("cup.toml", "--bot", "builtin:exact")


def gradebook(column):
    done = cli("results", "cup.db", "--format", "gradebook", "--column", column, "--output", "g")
    return Path("g").read_bytes().decode().replace("\r\n", "\n"), done.stderr


def report_in(folder):
    page = Path(folder, "report.html").read_text()
    return json.loads(re.search('id="data">(.*?)</script>', page)[1])


@pytest.mark.parametrize(("score", "marks"), [(0, 0), (0.1, 4), (0.5, 20), (0.9, 20)])
def test_a_score_earns_its_share_of_the_marks(score, marks):
    assert Marking(20, 0.5).marks_for(score) == pytest.approx(marks)


SITES = {
    "Canvas": (
        "Student,ID,Section,Quiz (7),Bots (7001),Current Score\n"
        ",,,,Manual Posting,\n"
        "    Points Possible,,,5.00,10.00,(read only)\n"
        '"Kim, Bo",3144,AI,EX,,\n"Lee, Ann",3143,AI,-1,3,\n"Student, Test",3999,AI,,,\n',
        ["leeann_3143_1_bot.py", "gone_3000_2_bot.py"],
        "Student,ID,Section,Quiz (7),Bots (7001),Current Score\n"
        ",,,,Manual Posting,\n"
        "    Points Possible,,,5.00,10.00,(read only)\n"
        '"Kim, Bo",3144,AI,EX,0,\n"Lee, Ann",3143,AI,-1,10,\n',
    ),
    "Moodle": (
        '\ufeffIdentifier;"Full name";Maximum Grade;Last\nParticipant 1;Zoë;10,00;-\n'
        "Participant 2;=Bo();10,00;-\nTotal;;20",
        ["Zoë_1_assignsubmission_file_bot.py"],
        'Identifier,Full name,Maximum Grade,Last,Bots\nParticipant 1,Zoë,"10,00",-,10\n'
        'Participant 2,\'=Bo(),"10,00",-,0\n',
    ),
    "Brightspace": (
        "OrgDefinedId,Username,End-of-Line Indicator\n#01,#ann,#\n#02,#bo,#",
        ["5-7 - ann Ann Lee - Oct 1, 2026 900 PM - bot.py"],
        "OrgDefinedId,Username,Bots Points Grade,End-of-Line Indicator\n"
        "#01,#ann,10,#\n#02,#bo,0,#\n",
    ),
    "Brightspace, with the column": (
        "OrgDefinedId,Username,Bots Points Grade <Numeric MaxPoints:10>\n#01,#ann,",
        ["5-7 - ann Ann Lee - Oct 1, 2026 900 PM - bot.py"],
        "OrgDefinedId,Username,Bots Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
        "#01,#ann,10,#\n",
    ),
    "Blackboard": (
        "Username\tBots [Total Pts: 10 Score] |55\r\nann\tNeeds Grading\r\nbo\t".encode("utf-16"),
        ["Bots_ann_attempt_2026-10-01-21-00-00_bot.py"],
        "Username,Bots [Total Pts: 10 Score] |55\nann,10\nbo,0\n",
    ),
    "a team": ('id\n="0103"\n104\n105', ["105_103.py"], "id,Bots\n0103,10\n104,0\n105,10\n"),
}


@pytest.mark.parametrize("site", SITES)
def test_the_roster_comes_back_with_its_column_filled(site):
    roster, entries, expected = SITES[site]
    played(roster, *entries)
    written, warnings = gradebook("Bots")
    assert (written, "worth" in warnings) == (expected, False)


def test_a_gradebook_that_the_site_would_misread_is_refused():
    played(*SITES["Canvas"][:1], *SITES["Canvas"][1])
    flags = "results", "cup.db", "--format", "gradebook", "--output", save("g", "as it was")
    assert "it has Quiz, Bots" in refused(*flags, "--column", "Bot")
    assert "holds no grades" in refused(*flags, "--column", "ID")
    assert "give both" in refused(*flags)
    assert Path("g").read_text() == "as it was"
    written, warnings = gradebook("quiz")
    assert ("3144,AI,EX," in written, "worth 5" in warnings) == (True, True)
    assert "replaces the grade that the roster has for 3143" in gradebook("Bots")[1]
    query("DELETE FROM games WHERE game = 4")
    assert "finish the contest" in refused(*flags, "--column", "Bots")


def test_a_student_who_has_left_is_no_longer_in_the_gradebook():
    played("id\n101\n102\n103", "101.py", "x_102.py")
    played("id\n101")
    assert {bot["name"] for bot in summary()["bots"]} == {"101", "102", "exact"}
    assert gradebook("A")[0] == "id,A\n101,10\n"


def test_marks_can_be_changed_with_no_new_game_and_feedback_shows_their_sum():
    stages = [*STAGE, "[[stage]]", "name = 'hard'", "mines = 3", "games = 30"]
    played("id\n101", "101.py", stages=stages)
    assert gradebook("A")[0] == "id,A\n101,10\n"
    write_class("roster = 'roster.csv'", *stages, "marks = 20", "full_marks_at = 0.9")
    assert "0 to play" in cup("cup.toml")

    wins = next(bot["wins"] for bot in summary()["stages"][1]["bots"] if bot["name"] == "101")
    earned = round(20 * wins / 30 / 0.9, 2)
    assert 0 < earned < 20
    text = cli("results", "cup.db", "--format", "marks", "--feedback", "out").stdout
    row = next(row for row in csv.DictReader(io.StringIO(text)) if row["bot"] == "101")
    assert [float(row[each]) for each in ("easy", "hard", "total")] == [10, earned, 10 + earned]
    assert gradebook("A")[0] == f"id,A\n101,{row['total']}\n"
    shown = report_in("out/101")["tables"][0]["bots"][0]["marks"]
    assert shown[-1] == f"In all: 10 + {earned:g} = {row['total']} of 30 marks."


def test_every_format_can_go_to_a_file():
    shutil.copy(DATA / "format-4-class.db", "cup.db")
    for command, kind in [
        *(("results", kind) for kind in ("table", "json", "csv", "html", "marks")),
        *(("analyze", kind) for kind in ("table", "json", "csv")),
    ]:
        assert not cli(command, "cup.db", "--format", kind, "--output", "out").stdout.strip()
        assert Path("out").read_text() == cli(command, "cup.db", "--format", kind).stdout
    cli("results", "cup.db", "--output", "marks.xlsx")
    assert openpyxl.load_workbook("marks.xlsx").active["A1"].value == "bot"
    assert "holds results" in refused("results", "cup.db", "--output", "cup.db")
    assert "--format" in refused("results", "cup.db", "--output", "marks.csv")
    assert "cannot write" in refused("results", "cup.db", "--output", "nowhere/a.json")


def test_a_public_copy_names_nobody_and_feedback_tells_each_alias():
    hand_in("zebulon_70001")
    hand_in("x_70002", "command = 'python3 zebulon.py'")
    hand_in("x_70003", "build = 'echo zebulon; false'")
    save("roster.csv", "id,zebulon\n70001,Zebulon\n70002,Z\n70003,Z\n70004,Z")
    write_class("roster = 'roster.csv'", *STAGE)
    cup("cup.toml", "--baseline", "70001", "--redo", "70001")
    cup("cup.toml", "--redo", "70001")
    said = cli("results", "cup.db", "--feedback", "out", "--public", "copy.db").stdout

    assert not re.search(rb"(?i)zebulon|7000[1-4]", Path("copy.db").read_bytes())
    assert sorted(path.name for path in Path().glob("*copy*")) == ["copy.db"]
    cli("verify", "copy.db", "--digest", said.split()[-1])
    aliases = {each.name: report_in(each)["alias"] for each in Path("out").iterdir()}
    public = {bot["name"]: (bot["rank"], bot["marks"]) for bot in summary("copy.db")["bots"]}
    assert public == {aliases[b["name"]]: (b["rank"], b["marks"]) for b in summary()["bots"]}
    assert query("SELECT name FROM bots ORDER BY id", "copy.db") == [(a,) for a in sorted(public)]

    cup("cup.toml")
    cli("results", "cup.db", "--public", "copy.db")
    assert {bot["name"] for bot in summary("copy.db")["bots"]} == public.keys()
    assert "there already" in refused("results", "copy.db", "--public", "cup.db")
    query("UPDATE games SET think_us = 1")
    assert "was edited" in refused("results", "cup.db", "--public", "other.db")


@pytest.mark.parametrize("fixture", sorted(DATA.glob("format-*.db")), ids=lambda path: path.stem)
def test_the_public_copy_of_every_format_has_the_same_figures(fixture):
    def figures(db):
        keys = "rank", "points", "games", "wins", "score", "outcomes", "withdrawn_at"
        return sorted(json.dumps([bot[key] for key in keys]) for bot in summary(db)["bots"])

    cli("results", fixture, "--public", "copy.db")
    cli("verify", "copy.db")
    assert figures("copy.db") == figures(fixture)
