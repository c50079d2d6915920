import os
from pathlib import Path

import pytest

from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.downloads.inbox import Inbox
from maifi_udp.tournament.entries.downloads.roster import Roster
from maifi_udp.tournament.errors import SettingError
from tests.tournament.entries.handing_in import save, staging_area_for, zipped

CLEAN = 'Name,ID,Section\n"Müller, Zoë",0123,1\nAnn Lee,456,2\n'
NAMES = ["mullerzoe_123_456_bot-2.zip", "Ann Lee_456_assignsubmission_file_"]


def read(content, names=NAMES):
    return Roster(save("roster.csv", content), names)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        "Name\tID\tSection\r\nMüller, Zoë\t0123\t1\r\nAnn Lee\t456\t2".encode("utf-16"),
        "sep=;\nName;ID;Section\nMüller, Zoë;0123;1\nAnn Lee;456;2\n;;\n",
        "Autumn term,,\nCourse:,AI\n\n" + CLEAN.replace("\n", ",,\n") + "Ann Lee,456,2",
        CLEAN.replace("\n", "\n  Points Possible,,\n", 1).replace(",", " , ", 2),
    ],
    ids=range(8),
)
def test_a_roster_is_read_as_spreadsheets_save_it(content):
    assert read(content).students == [
        ("0123", {"Name": "Müller, Zoë", "ID": "0123", "Section": "1"}),
        ("456", {"Name": "Ann Lee", "ID": "456", "Section": "2"}),
    ]


def test_a_roster_in_utf_8_is_never_taken_for_another_encoding():
    assert read("id,§\n×1,“", []).students == [("×1", {"id": "×1", "§": "“"})]


@pytest.mark.parametrize(
    ("content", "name", "ids"),
    [
        (CLEAN, NAMES[0], ["0123", "456"]),
        (CLEAN, "x_1234.zip", []),
        ("id\nzoë\nzoe", "Zoe\u0308_bot.zip", ["zoë"]),
        ("Identifier,Full name\nParticipant 456,Ann Lee", NAMES[1], ["456"]),
        ('id\n456.0\n\'77\n="88"', "456 77 88", ["456", "77", "88"]),
        ("id,login\n1,lee\n2,ann.lee", "hw-Ann.Lee.zip", ["ann.lee"]),
    ],
)
def test_an_id_is_a_whole_word_of_a_name(content, name, ids):
    assert [student.id for student in read(content, [name]).named_in(name)] == ids


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "it lists no student"),
        ("Zoë,123\nAnn,456", "put a header above it"),
        ("a,b\nx,y", "call the column of ids 'id'"),
        (CLEAN + "Other,123,1", "line 4: the id 123 is there twice"),
        (CLEAN + "Other,1.23457E+11,1", "line 4: a spreadsheet has rounded"),
        ('id,name\n123,"A\n456,B\n', "a quotation mark is not closed"),
        ("First name,Last name\nAnn,Lee", "call the column of ids 'id'"),
        (b"PK\3\4", "save it as CSV"),
    ],
)
def test_a_roster_that_cannot_be_read_names_the_cure(content, says):
    with pytest.raises(SettingError, match=f"roster.csv: .*{says}"):
        read(content)


def judged(ages, **settings):
    """How each bot was handed in, given the age of each file."""
    for name, age in ages.items():
        code = "import solver" if "main" in name else "x"
        content = (
            zipped({"x.pdf" if "report" in name else "bot.py": "x"}) if ".zip" in name else code
        )
        os.utime(save(Path("teams", name), content), (1e9 - age, 1e9 - age))
    spec = Config(submissions="teams/*", **settings)
    with staging_area_for(spec) as staging:
        return {each.name: staging.receive(each).submission for each in Inbox(spec, []).hand_ins}


def test_of_two_entries_the_later_plays_unless_it_is_no_bot():
    save("roster.csv", "id\n1\n2\n3\n4")
    ages = {"1_b.zip": 9, "1_a.zip": 0, "2_bot-9.zip": 0, "2_bot-10.zip": 1, "x.zip": 0}
    found = judged(ages | {"3.py": 9, "3.pdf": 0, "3_report.zip": 0}, roster="roster.csv")
    assert {name: each.source for name, each in found.items()} == {
        "1": "1_a.zip",
        "2": "2_bot-10.zip",
        "3": "3.py",
        "4": None,
        "x": "x.zip",
    }
    assert found["1"].remarks == ["is judged by 1_a.zip, and not by 1_b.zip"]
    assert "3_report.zip (it has no bot.toml, and no program" in found["3"].remarks[0]


@pytest.mark.parametrize(("roster", "name"), [("roster.csv", "7"), (None, "lee_7")])
def test_the_files_of_one_upload_to_canvas_are_one_entry(roster, name):
    save("roster.csv", "id\n7")
    files = ["lee_7_93_weights.csv", "lee_7_92_solver-1.py", "lee_7_91_main-1.py"]
    found = judged(dict.fromkeys(files, 0) | {"lee_7_80_old.py": 99}, roster=roster)
    assert found[name].source == " + ".join(files)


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
