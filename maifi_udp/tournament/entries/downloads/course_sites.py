"""How each course site names what was handed in, lists its class, and takes marks back."""

import re
from collections.abc import Collection
from typing import NamedTuple


class CourseSite(NamedTuple):
    name: str
    #: How it names a student's file or folder. All the groups are optional:
    #:
    #: - `id` is the student's, and `ends_in_id` has that after the name of the assignment;
    #: - `person` is the name of the student, or of the group;
    #: - `date` and `serial` each tell a later upload from an earlier one;
    #: - `file` is the name that the student gave it.
    uploads: str
    #: The title of a column that only its rosters have.
    roster_mark: str
    #: The title of the column whose ids its uploads hold.
    id_column: str
    #: What it calls a roster that has that column, and where a teacher finds it.
    export: str
    #: Whether a download tells one attempt's files from another's.
    keeps_attempts_apart: bool = True

    #: The title of an assignment's column in its gradebook, with the group `name` in it.
    #: By default no title is known to be one.
    grade_column: str = "(?!)"
    #: The title for a column that the roster lacks. None if only the site can add one.
    new_column: str | None = "{}"
    #: Its import needs a column of each of these titles.
    needed_columns: tuple[str, ...] = ()
    #: The title and the text of a column that must come last.
    last_column: tuple[str, str] | None = None


CANVAS = CourseSite(
    name="Canvas",
    # leeann_3143_207797_bot.py, or leeann_LATE_3143_link.html
    uploads=r"(?P<person>.*?)(?:_late)?_(?P<id>\d+)_(?:(?P<serial>\d+)_|(?=(?:text|link)\.html$))"
    r"(?P<file>.+)",
    roster_mark="SIS Login ID|SIS User ID|canvas_user_id",
    id_column="ID|canvas_user_id",
    export="gradebook, from Grades > Export",
    keeps_attempts_apart=False,
    grade_column=r"(?P<name>.+) \(\d+\)",
    new_column=None,
    needed_columns=("ID", "Section"),
)
MOODLE = CourseSite(
    name="Moodle",
    # Ann Lee_4501_assignsubmission_file, which is a folder or is followed by _bot.py
    uploads=r"(?P<person>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    roster_mark="Maximum Grade|Last downloaded from this course",
    id_column="Identifier",
    export="grading worksheet, whose column Identifier has those numbers: turn on Offline grading "
    "worksheet in the assignment's settings, and then choose Download grading worksheet",
    grade_column=r"Assignment: (?P<name>.+) \(\w+\)",
)
BRIGHTSPACE = CourseSite(
    name="Brightspace",
    # 50101-70001 - alee01 Ann Lee - Oct 1, 2026 900 PM, as a folder or followed by - bot.py
    uploads=r"(?P<id>\d+)-\d+ - (?P<person>.+?) - (?P<date>(?:(?! - ).)*\b20\d\d\b.*?)"
    r"(?: - (?P<file>.+))?",
    roster_mark="OrgDefinedId|End-of-Line Indicator",
    id_column="Username|OrgDefinedId",
    export="grades, from Grades > Export, with both key fields and the students' names",
    grade_column=r"(?P<name>.+) Points Grade(?: <.*>)?",
    new_column="{} Points Grade",
    needed_columns=("OrgDefinedId|Username",),
    last_column=("End-of-Line Indicator", "#"),
)
BLACKBOARD = CourseSite(
    name="Blackboard",
    # Bots_alee01_attempt_2026-10-01-21-00-00_bot.py, and a receipt with .txt in place of _bot.py
    uploads=r"(?P<ends_in_id>.+?)_attempt_(?P<date>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))",
    roster_mark=r"Last Access|.* \|\d+",
    id_column="Username",
    export="Grade Center, from Work Offline > Download",
    grade_column=r"(?P<name>.+?) (?:\[.*\] )?\|\d+",
    needed_columns=("Username",),
)
GRADESCOPE = CourseSite(
    name="Gradescope",
    # submission_2200001, beside submission_metadata.yml
    uploads=r"submission_(?P<id>(?P<serial>\d+))",
    roster_mark="Submission ID",
    id_column="Submission ID",
    export="grades, from Review Grades > Download Grades, as they were at the download",
)
CLASSROOM = CourseSite(
    name="GitHub Classroom",
    # minesweeper-ann-lee. Any folder may be called so, so this counts only beside its roster.
    uploads=r"(?P<ends_in_id>.+)",
    roster_mark="github_username",
    id_column="github_username",
    export="roster as it is now, from Students > Download",
)
#: A name is tried in this order, in which the more particular forms come first.
COURSE_SITES = (BLACKBOARD, MOODLE, BRIGHTSPACE, GRADESCOPE, CANVAS, CLASSROOM)
#: What stands in for a site whose roster is a teacher's own.
NO_SITE = CourseSite("", "", "", "", "", keeps_attempts_apart=False)


def site_called(name: str) -> CourseSite:
    return next((site for site in COURSE_SITES if site.name == name), NO_SITE)


def site_of_a_roster(titles: Collection[str]) -> CourseSite:
    if {"Student", "ID", "Section"} <= set(titles):  # A teacher may not be shown the SIS columns.
        return CANVAS
    marked = (site for site in COURSE_SITES if column_like(site.roster_mark, titles))
    return next(marked, NO_SITE)


def column_like(pattern: str, titles: Collection[str]) -> str | None:
    return next((title for title in titles if re.fullmatch(pattern, title, re.IGNORECASE)), None)
