"""Downloads as the course sites deliver them, as far as a bot for each student."""

import os
from datetime import datetime
from pathlib import Path

import pytest

from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.downloads.inbox import Inbox
from maifi_udp.tournament.entries.downloads.uploads import seconds_of
from maifi_udp.tournament.errors import SettingError
from tests.tournament.entries.handing_in import save, staging_area_for, zipped

BOT = "import maifi_udp"
CANVAS = """Student,ID,SIS User ID,Section,Group
"Lee, Ann",3143,9001,AI,Red
"Kim, Bo",3144,9002,AI,Red
"Díaz, Cy",3145,9003,AI,Blue"""
MOODLE = """Identifier,Full name,Group,Maximum Grade
Participant 41,Ann Lee,Red,10
Participant 42,Bo Kim,Red,10
Participant 43,Cy Diaz,Blue,10"""
BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator
#11,#alee,Lee,Ann,#
#12,#ann,Kim,Bo,#"""
BLACKBOARD = "Last Name,First Name,Username,Student ID\nLee,Ann,a_lee,1\nLee,Bo,lee,2"
GRADESCOPE = "Name,SID,Email,Submission ID\nAnn,1,a@x.org,77\nBo,2,b@x.org,77\nCy,3,c@x.org,"
CLASSROOM = "identifier,github_username,name\n9001,ann-lee,\n9002,lee,\n9003,,"
PLAIN = "id,name,Group\n1003,Ann Lee,Red\n1004,Bo Kim,Red\n1005,Cy Diaz,Blue"
SUBMITTERS = """---
submission_77:
  :submitters:
  - :name: Ann
    :sid: '9001'
  - :sid: '9003'
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2026-10-01 09:00:00.0 Z
"""


def marked(roster, files, **settings):
    """By the ids of each team that has a bot, the files that it plays with.

    A file's content may come with its age in seconds.
    """
    for name, content in files.items():
        content, age = content if isinstance(content, tuple) else (content, 0)
        os.utime(save(Path("teams", name), content), (1.7e9 - age, 1.7e9 - age))
    config = Config(submissions="teams/*", roster=roster and save("r.csv", roster), **settings)
    found = {}
    with staging_area_for(config) as staging:
        for hand_in in Inbox(config, []).hand_ins:
            bot = staging.receive(hand_in)
            ids = " ".join(student.id for student in bot.submission.students) or bot.name
            if bot.submission.source:
                assert not hasattr(bot, "flaw"), bot.flaw
                found[ids] = {path.name: path.read_text("latin-1") for path in bot.folder.iterdir()}
    return found


def at(date, person="50-7 - alee Ann Lee"):
    return f"{person} - {date}"


NEW, OLD = {"bot.py": BOT}, {"bot.py": BOT + " # old"}
PAIR = {"main.py": "import solver", "solver.py": BOT}
BLACKBOARDS = "HW_2_a_lee_attempt_2026-10-01-21-00-00"
DOWNLOADS = {
    "Canvas, handed in again": (
        CANVAS,
        {
            "leeann_LATE_3143_91_main-1.py": ("import solver; open('w.txt')", 99),
            "leeann_LATE_3143_92_solver-1.py": BOT,
            "leeann_LATE_3143_93_w-1.txt": "w",
        },
        {"3143": {"main.py": "import solver; open('w.txt')", "solver.py": BOT, "w.txt": "w"}},
    ),
    "Canvas, with numbered data": (
        CANVAS,
        {"lee_3143_1_bot.py": BOT, "lee_3143_2_x-1.csv": "1", "lee_3143_3_x-2.csv": "2"},
        {"3143": NEW | {"x-1.csv": "1", "x-2.csv": "2"}},
    ),
    "Canvas, with numbered data that was handed in again": (
        CANVAS,
        {"lee_3143_1_bot-1.py": BOT, "lee_3143_2_x-1-1.csv": "1", "lee_3143_3_x-2-1.csv": "2"},
        {"3143": NEW | {"x-1.csv": "1", "x-2.csv": "2"}},
    ),
    "Canvas, downloaded twice": (
        CANVAS,
        {
            "lee_3143_99_bot.py": OLD["bot.py"],
            "lee_3143_100_bot-1.py": BOT,
            "kim_3144_99_z.zip": zipped(OLD),
            "kim_3144_100_a.zip": zipped(NEW),
            "diaz_3145_98_main.py": (BOT, 999),
            "diaz_3145_101_agent.py": BOT,
        },
        {"3143": NEW, "3144": NEW, "3145": {"agent.py": BOT}},
    ),
    "Canvas, whose serial is another student's id": (
        CANVAS,
        {"leeann_3143_3144_bot.py": BOT},
        {"3143": NEW},
    ),
    "Canvas, with a zip beside its data and a report": (
        CANVAS,
        {
            "lee_3143_1_a.zip": zipped(NEW),
            "lee_3143_2_w.bin": "w",
            "lee_3143_3_r.pdf": "",
            "lee_3143_link.html": "",
        },
        {"3143": NEW | {"w.bin": "w"}},
    ),
    "Canvas, with partners in the file's own name": (
        CANVAS,
        {"leeann_3143_1_9001_9002.zip": zipped(NEW), "kimbo_3144_2_report.pdf": ""},
        {"3143 3144": NEW},
    ),
    "Canvas, with no roster": (
        None,
        {"lee_7_1_main.py": "import solver", "lee_7_2_solver.py": BOT},
        {"lee_7": PAIR},
    ),
    "Moodle, flat": (
        MOODLE,
        {
            "Ann Lee_41_assignsubmission_file_main.py": ("import solver", 9999),
            "Ann Lee_41_assignsubmission_file_solver.py": BOT,
            "Ann Lee_41_assignsubmission_file_42-1.csv": "",
        },
        {"41": PAIR | {"42-1.csv": ""}},
    ),
    "Moodle, in folders": (
        MOODLE,
        {
            "Ann Lee_41_assignsubmission_file_": NEW,
            "Ann Lee_41_assignsubmission_onlinetext_": {"onlinetext.html": "hi"},
            "Red-Bo Kim_42_assignsubmission_file": {"a.zip": zipped(NEW)},
        },
        {"41": NEW, "42": NEW},
    ),
    "Brightspace, in folders": (
        BRIGHTSPACE,
        {at("Sep 30, 2026 900 PM"): OLD, at("Oct 1, 2026 1205 AM"): (NEW, 99), "index.html": ""},
        {"alee": NEW},
    ),
    "Brightspace, flat, and by name alone": (
        BRIGHTSPACE,
        {
            at("Oct 1, 2026 1130 AM - bot.py", "50-7 - Ann Lee"): BOT,
            at("Oct 1, 2026 405 PM - main.py", "50-7 - Ann Lee"): "import solver",
            at("Oct 1, 2026 405 PM - solver.py", "50-7 - Ann Lee"): BOT,
            at("Oct 2, 2026 405 PM - my - report.pdf", "50-7 - Ann Lee"): "",
        },
        {"alee": PAIR},
    ),
    "Blackboard": (
        BLACKBOARD,
        {
            "HW_2_a_lee_attempt_2026-09-30-21-00-00_bot.py": OLD["bot.py"],
            f"{BLACKBOARDS}_bot.py": BOT,
            f"{BLACKBOARDS}_my20data.txt": "x",
            f"{BLACKBOARDS}.txt": "Files:\n\tOriginal filename: my data.txt\n"
            f"\tFilename: {BLACKBOARDS}_my20data.txt",
            "HW_2_stranger_attempt_2026-09-30-21-00-00.txt": "",
            "HW_2_lee_attempt_2026-09-30-21-00-00_a.zip": zipped(NEW),
        },
        {"a_lee": NEW | {"my data.txt": "x"}, "lee": NEW},
    ),
    "Gradescope, in the folder of its export": (
        GRADESCOPE,
        {"assignment_5_export": {"submission_77": NEW, "submission_metadata.yml": "---"}},
        {"1 2": NEW},
    ),
    "Gradescope, with Canvas's roster": (
        CANVAS,
        {"submission_77": NEW, "submission_metadata.yml": SUBMITTERS},
        {"9001 9003": NEW},
    ),
    "Classroom": (
        CLASSROOM,
        {"hw-1-submissions": {"hw-1-ann-lee": NEW, "hw-1-lee": OLD, "9003": NEW}},
        {"ann-lee": NEW, "lee": OLD, "9003": NEW},
    ),
    "Canvas, handed in again under another name": (
        CANVAS,
        {"lee_3143_7000_bot.py": BOT, "lee_3143_9000_agent.py": BOT},
        {"3143": {"agent.py": BOT}},
    ),
    "Canvas, with a later zip of helpers": (
        CANVAS,
        {"lee_3143_1_bot.py": BOT, "lee_3143_2_results.zip": zipped({"graphs.py": "x"})},
        {"3143": NEW},
    ),
    "Moodle, in German": (
        "ID,Name\nTeilnehmer/in41,Ann Lee\nTeilnehmer/in42,Bo Kim",
        {"Ann Lee_41_assignsubmission_file": NEW},
        {"Teilnehmer/in41": NEW},
    ),
    "Brightspace, with a file that came later": (
        BRIGHTSPACE,
        {
            at("Oct 1, 2026 900 PM - main.py"): "import solver",
            at("Oct 1, 2026 901 PM - solver.py"): OLD["bot.py"],
            at("Oct 1, 2026 930 PM - solver.py"): BOT,
            at("Oct 1, 2026 900 PM - solver.py", "51-7 - Bo Kim"): BOT,
            at("Oct 1, 2026 930 PM - main.py", "51-7 - Bo Kim"): "import solver",
        },
        {"alee": PAIR, "ann": PAIR},
    ),
    "Gradescope, with a student who has no id": (
        "SID,Email\n9001,a@x.org\n,b@x.org\n9003,",
        {
            "submission_77": NEW,
            "submission_metadata.yml": SUBMITTERS.replace(
                ":name: Ann", ":name: Ann\n  - :email: b@x.org\n  - :x: y"
            ),
        },
        {"b@x.org 9001 9003": NEW},
    ),
    "Classroom Assistant": (
        CLASSROOM,
        {"hw-10-01-2026": {"ann-lee": NEW, "lee": OLD}},
        {"ann-lee": NEW, "lee": OLD},
    ),
    "a team": (PLAIN, {"team_1003_1004.zip": zipped(NEW)}, {"1003 1004": NEW}),
    "a team that looks like Canvas": (
        PLAIN,
        {"team_1004_1003_1005.zip": zipped(NEW)},
        {"1004 1003 1005": NEW},
    ),
    "loose files with an id": (
        PLAIN,
        {"1003_main.py": ("import solver", 99), "1003_solver.py": BOT, "1003_w.csv": "w"},
        {"1003": PAIR | {"w.csv": "w"}},
    ),
    "attempts by their files' dates": (
        PLAIN,
        {
            "1003_v2.zip": (zipped(OLD), 99),
            "1003_a.zip": zipped(NEW),
            "1004_bot.py": (BOT, 99),
            "1004_new.py": BOT,
            "1005.py": (BOT, 99),
            "1005_report.zip": zipped({"a.pdf": ""}),
        },
        {"1003": NEW, "1004": {"new.py": BOT}, "1005": {"1005.py": BOT}},
    ),
    "attempts by their names": (
        PLAIN,
        {
            "1003_bot-9.zip": zipped(OLD),
            "1003_bot-10.zip": zipped(NEW),
            "1004_2026-09-30.zip": zipped(OLD),
            "1004_2026-10-01.zip": (zipped(NEW), 99),
        },
        {"1003": NEW, "1004": NEW},
    ),
    "small ids": (
        "id\n1\n2\n3\n4",
        {"1_bot-2.zip": zipped(NEW), "2.zip": zipped(OLD), "team_3_4.zip": zipped(NEW)},
        {"1": NEW, "2": OLD, "3 4": NEW},
    ),
    "ids of several words, and a stranger": (
        "id,login\n1,lee\n2,ann.lee\n3,zoë",
        {"hw-Ann.Lee": NEW, "Zoe\u0308_bot": NEW, "x_1234": OLD},
        {"ann.lee": NEW, "zoë": NEW, "x_1234": OLD},
    ),
}


@pytest.mark.parametrize("name", DOWNLOADS)
def test_each_student_plays_the_files_of_their_latest_attempt(name):
    roster, files, expected = DOWNLOADS[name]
    by_students = {frozenset(ids.split()): own for ids, own in marked(roster, files).items()}
    assert by_students == {frozenset(ids.split()): own for ids, own in expected.items()}


@pytest.mark.parametrize(
    ("roster", "files", "ids"),
    [
        (PLAIN, {"1004": NEW}, "1003 1004"),
        (PLAIN, {"red.zip": zipped(NEW)}, "1003 1004"),
        (PLAIN, {"1003": (OLD, 99), "1004": NEW}, "1003 1004"),
        (CANVAS, {"red_3144_5_bot.py": BOT}, "3143 3144"),
        (CANVAS, {"kimbo_3144_9_bot.py": OLD["bot.py"], "leeann_3143_10_bot.py": BOT}, "3143 3144"),
        (MOODLE, {"Red_43_assignsubmission_file": NEW}, "41 42"),
        (
            MOODLE,
            {f"Red-{n}_assignsubmission_file": NEW for n in ("Ann Lee_41", "Bo Kim_42")},
            "41 42",
        ),
        ("identifier,github_username,Group\n1,a,red-1\n2,b,red-1", {"hw-red-1": NEW}, "1 2"),
    ],
    ids=range(8),
)
def test_a_team_of_the_roster_has_one_bot(roster, files, ids):
    assert marked(roster, files, team_column="Group") == {ids: NEW}


def test_a_column_of_groups_makes_no_team_by_itself():
    assert marked(PLAIN, {"1003": OLD, "1004": NEW}) == {"1003": OLD, "1004": NEW}


@pytest.mark.parametrize(
    ("roster", "files", "says"),
    [
        (PLAIN, {"team_1003_1004": NEW, "1004": OLD}, "both count for 1004"),
        (PLAIN, {"1003": NEW, "Kim, Bo": NEW}, "name of 1004, but no id"),
        (PLAIN, {"1003_a": NEW, "1003_b": OLD}, "nothing tells which is the latest"),
        (PLAIN, {"red": NEW, "blue": NEW}, 'team_column = "Group"'),
        (PLAIN, {"pair_1003_1004_bot.py": BOT}, "may be an id"),
        (PLAIN, {"a": NEW}, "call the column of ids 'id'"),
        ("First name,Last name\nAnn,Lee", {"Ann Lee": NEW}, "add a column of ids"),
        ("zoe,Zoë\nann,Ann", {"zoe": NEW}, "put a header above it"),
        ("id\n1\n2", {"1_bot-2": NEW}, "may be the entry of 2 too"),
        (CANVAS, {"leeann_3143_1_with_9002.zip": zipped(NEW)}, "may be the entry of 3144 too"),
        (CANVAS, {"foxhunters_3143_1_bot.py": BOT}, "team_column"),
        (CANVAS, {"projectgroup1_3143_1_bot.py": BOT}, "team_column"),
        (CANVAS, {"Ann Lee_41_assignsubmission_file": NEW}, "grading worksheet"),
        (MOODLE, {"leeann_3143_1_bot.py": BOT}, "Canvas's gradebook"),
        (MOODLE, {"Red_43_assignsubmission_file": NEW}, "team_column"),
        (MOODLE, {"Bo Kim_41_assignsubmission_file": NEW}, "id of 41, but the name of 42"),
        (
            MOODLE,
            {f"{n}_assignsubmission_file": NEW for n in ("Ann Lee_41", "Bo Kim_99")},
            "name of 42, but another id",
        ),
        (
            BRIGHTSPACE + "\n#13,#lee2,Lee,Ann,#",
            {at("Oct 1, 2026 900 PM", "50-7 - Ann Lee"): NEW},
            "name of each of alee, lee2",
        ),
        (
            BRIGHTSPACE,
            {at("1 mai 2026 900"): NEW, at("1 juin 2026 900"): OLD},
            "nothing tells which is the latest",
        ),
        (GRADESCOPE, {"submission_77": NEW, "submission_78": NEW}, "does not know its id"),
        (CLASSROOM, {"hw-lee": NEW, "hw-cy-lee": NEW, "hw-ann-lee": NEW}, "whose is hw-cy-lee"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_where_it_cannot_tell_whose_a_file_is_it_asks(roster, files, says):
    with pytest.raises(SettingError, match=says):
        marked(roster, files)


@pytest.mark.parametrize(
    ("date", "moment"),
    [
        ("Oct 1, 2026 1205 AM", (0, 5)),
        ("Oct 1, 2026 1205\u202fPM", (12, 5)),
        ("01 October, 2026 9_07 p.m.", (21, 7)),
        ("1 Oct 2026 2107 (1)", (21, 7)),
        ("2026-10-01 0907", (9, 7)),
        ("2026-10-01-09-07-00", (9, 7)),
    ],
)
def test_a_sites_date_is_read(date, moment):
    assert seconds_of(date) == datetime(2026, 10, 1, *moment).timestamp()


def test_no_two_entries_share_a_name():
    save(
        "teams",
        {"a": {}, "a.zip": "", "a.py": "", "exact.tar.gz": "", "b/x.zip": "", "c/x.zip": ""},
    )
    spec = Config(submissions="teams/*", bots={"exact": "builtin:exact"})
    *names, renamed = (each.name for each in Inbox(spec, []).hand_ins)
    assert (names, renamed[:6]) == (["a", "b", "c", "a.py", "a.zip"], "exact~")
    deeper = Inbox(Config(submissions="teams/*/*.zip"), []).hand_ins
    assert [each.name for each in deeper] == ["b/x.zip", "c/x.zip"]
