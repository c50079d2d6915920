import pytest

from maifi_udp.tournament.entries.downloads.roster import Roster
from maifi_udp.tournament.errors import SettingError
from tests.tournament.entries.handing_in import save

CLEAN = 'Name,ID,Section\n"Müller, Zoë",0123,1\nAnn Lee,456,2\n'


def read(content, team_column=None):
    return Roster(save("roster.csv", content)).teams(team_column)


def students(content):
    return [(student.id, student.row) for team in read(content) for student in team.students]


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
        CLEAN.replace("\n", "\n,,Manual Posting\n", 1) + '"Student, Test",999,1',
        CLEAN + "Total,,3\n,Average,1.5",
    ],
    ids=range(10),
)
def test_a_roster_is_read_as_spreadsheets_save_it(content):
    assert students(content) == [
        ("0123", {"Name": "Müller, Zoë", "ID": "0123", "Section": "1"}),
        ("456", {"Name": "Ann Lee", "ID": "456", "Section": "2"}),
    ]


def test_a_roster_in_utf_8_is_never_taken_for_another_encoding():
    assert students("id,§\n×1,“") == [("×1", {"id": "×1", "§": "“"})]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ('id\n456.0\n\'77\n="88"\n#99\nParticipant 5', ["456", "77", "88", "99", "5"]),
        ("id,email,name\n1,a@x.org,A\n,b@x.org,B\n,,C D", ["1", "b@x.org", "C D"]),
        ("Student,ID,Section\n Mögliche Punkte,,\nAnn,1,A", ["1"]),
        ("id,name\n,Points\xa0Possible\n,Bo\xa0Kim", ["Bo Kim"]),
        ("Username,Last Access\nlee,\nprof_previewuser,", ["lee"]),
    ],
)
def test_every_student_has_an_id(content, ids):
    assert [name for name, _ in students(content)] == ids


def test_a_column_makes_teams_only_if_it_is_named():
    roster = "id,Group\n1,Red\n2,7\n3,red\n4,\n5,Default group\n6,Default group"
    teams = {name: [each.id for each in own] for name, own in read(roster, "group")}
    assert teams == {"Red": ["1", "3"], "Group 7": ["2"], "4": ["4"], "5": ["5"], "6": ["6"]}
    assert len(read(roster)) == 6
    with pytest.raises(SettingError, match="Group") as caught:
        read(roster, "Groop")
    assert caught.value.setting == "team_column"


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "it lists no student"),
        ("id,x\nTotal,5", "it lists no student"),
        ("Zoë,123\nAnn,456", "put a header above it"),
        (CLEAN + "Other,123,1", "line 4: the id 123 is there twice"),
        (CLEAN + "Other,1.23457E+11,1", "line 4: a spreadsheet has rounded"),
        ('id,name\n123,"A\n456,B\n', "a quotation mark is not closed"),
        (b"PK\3\4", "save it as CSV"),
        ("id\n" + "\n".join(map(str, range(5001))), "over 5000 students"),
    ],
    ids=range(8),
)
def test_a_roster_that_cannot_be_read_names_the_cure(content, says):
    with pytest.raises(SettingError, match=f"roster.csv: .*{says}"):
        read(content)
