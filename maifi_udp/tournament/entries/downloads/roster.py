"""A class list: who is on it, and the ids, names and teams by which each can be found."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeAlias

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.text.files import read_text
from maifi_udp.text.names import KnownNames, name_key, tidied
from maifi_udp.tournament.config.checking import MAX_NAME, checked_name, problems_in
from maifi_udp.tournament.entries.downloads.course_sites import CANVAS, site_of_a_roster
from maifi_udp.tournament.entries.downloads.spreadsheet import Row, read_table
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import MAX_SUBMISSIONS, RosterHeader, Student

#: A title or a name that speaks of a group.
OF_A_GROUP = re.compile(r"group|team", re.IGNORECASE)

_MOST_MEGABYTES = 8
_ID_TITLE = re.compile(
    r"(?i:\b|_)(?i:s?id|identifier|login|username|number)\b|[a-z]I[Dd]$|(?i:netid|user name)"
)
_EMAIL_TITLE = re.compile(r"e-?mail", re.IGNORECASE)
_NAME_TITLE = re.compile(r"((full|first|last|given|family|sur|fore|student)[ _]?)?name|student")
# Partners have the same value in these.
_SHARED_TITLE = re.compile(r"submission[ _]id|.*repository[ _]name", re.IGNORECASE)
# How a spreadsheet may hold a number, Moodle a participant's, or Brightspace any id.
_WRAPPED_ID = re.compile(r"""(?:="|'|#|Participant )?(.*?)(?:"|[.,]0+)?""", re.DOTALL)
_ROUNDED_ID = re.compile(r"\d[.,]?\d*E\+\d+")
_OF_A_SUM = re.compile(r"((class|grand|overall) )?(totals?|average|mean|median|sum):?", re.I)
_ABOUT_THE_COLUMNS = re.compile(r"points possible|manual posting|muted", re.IGNORECASE)
_IN_NO_GROUP = re.compile(r"\W*|none|n/a|no group|default group|not a member.*", re.IGNORECASE)

#: The words of an id, each as `name_key` spells it, since a file's name may join them in any way.
Key: TypeAlias = tuple[str, ...]


class Team(NamedTuple):
    name: str
    students: list[Student]


class Roster:
    """A student is known here by the line of the file on which the row stands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with problems_in():
            text = read_text(path, _MOST_MEGABYTES)
        with problems_in(f"{path}: "):
            header, *body = read_table(text, _ID_TITLE)
            self.titles = list(header.cells)
            has_no_header = any(cell.strip().isdigit() for cell in header.cells.values())
            if has_no_header and not any(map(_ID_TITLE.search, self.titles)):
                raise lacks_a_header()
            self._name_titles = [
                each for each in self.titles if _NAME_TITLE.fullmatch(each.lower())
            ]
            self.site = site_of_a_roster(self.titles)
            above = list(takewhile(self._is_about_the_columns, body))
            #: By line, the row of each student.
            self.rows = _each_once(filter(self._is_a_student, body[len(above) :]))
            if not 0 < len(self.rows) <= MAX_SUBMISSIONS:
                count = f"over {MAX_SUBMISSIONS} students" if self.rows else "no student"
                raise SettingError(f"it lists {count}; check that it is the class list")
        titles = {title: cell.strip() for title, cell in header.cells.items()}
        self.header = RosterHeader(self.site.name, [titles, *(row.cells for row in above)])
        self._indexes: dict[str, dict[Key, list[int]]] = {}

    def index(self, title: str) -> dict[Key, list[int]]:
        """The students who have each value in this column."""
        if title not in self._indexes:
            index = defaultdict(list)
            for line, row in self.rows.items():
                if key := key_of(unwrapped(row[title])):
                    index[key].append(line)
            self._indexes[title] = dict(index)
        return self._indexes[title]

    @cached_property
    def id_titles(self) -> list[str]:
        """The columns in which each student has an id of their own, the plainest first."""
        titles = [
            *(title for title in self.titles if title.lower() == "id"),
            *filter(_ID_TITLE.search, self.titles),
            *filter(_EMAIL_TITLE.search, self.titles),
        ]
        return [
            title
            for title in dict.fromkeys(titles)
            if not (is_shared(title) or OF_A_GROUP.search(title)) and self.is_distinct(title)
        ]

    @property
    def usual_id_title(self) -> str:
        """The column of ids, where no download helps to choose one."""
        called_id = (title for title in self.titles if title.lower() == "id")
        for title in (*called_id, *self.id_titles, *self.titles):
            if not is_part_of_a_name(title):  # Another student may share that.
                return title
        raise SettingError(f"{self.path}: it has only names; add a column of ids, and call it 'id'")

    def is_distinct(self, title: str) -> bool:
        return {len(lines) for lines in self.index(title).values()} == {1}

    def name_of(self, line: int) -> str:
        return " ".join(filter(None, (self.rows[line][title] for title in self._name_titles)))

    def called(self, name: str) -> list[int]:
        """The students who have this name, in either order and with any spacing or accents."""
        return self._by_name.get(squeezed(name), [])

    def students(self, id_title: str) -> dict[int, Student]:
        """By line. One who has no id in this column goes by another id, or else by name."""
        titles = self.id_titles if is_shared(id_title) else [id_title, *self.id_titles]
        students: dict[int, Student] = {}
        taken = set()
        for line, row in self.rows.items():
            with problems_in(f"{self.path}: line {line}: "):
                own = unwrapped(row[id_title])
                if _ROUNDED_ID.fullmatch(own):
                    raise SettingError(
                        f"a spreadsheet has rounded the id {own}; format ids as text"
                    )
                if (
                    not is_shared(id_title)
                    and self.index(id_title).get(key_of(own), [line])[0] < line
                ):
                    raise _there_twice(own, id_title)
                ids = [
                    *(unwrapped(row[title]) for title in titles),
                    tidied(self.name_of(line))[:MAX_NAME],
                ]
                free = (each for each in ids if key_of(each) and key_of(each) not in taken)
                students[line] = Student(checked_name(next(free, f"line {line}")), row, line)
                taken.add(key_of(students[line].id))
        return students

    def team_names(self, team_column: str | None) -> dict[int, str]:
        """By line, the team of each student who has one."""
        if team_column is None:
            return {}
        title = KnownNames(self.titles).spelling_of(team_column)
        if title not in self.titles:
            problem = f"{self.path} has no column {team_column!r}; {suggest(title, self.titles)}"
            raise SettingError(problem, setting="team_column")
        names: dict[int, str] = {}
        for lines in self.index(title).values():
            name = unwrapped(self.rows[lines[0]][title])
            if not _IN_NO_GROUP.fullmatch(name):
                # A bare number could be taken for a student's id.
                names |= dict.fromkeys(lines, f"{title} {name}" if name.isdigit() else name)
        return names

    def teams(self, team_column: str | None) -> list[Team]:
        """The teams of that column, and each other student alone."""
        names = self.team_names(team_column)
        members = defaultdict(list)
        for line, student in self.students(self.usual_id_title).items():
            members[names.get(line, student.id)].append(student)
        return [Team(*each) for each in members.items()]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for line in self.rows:
            words = self.name_of(line).replace(",", " ").split()
            for name in {squeezed("".join(words[n:] + words[:n])) for n in range(len(words))} - {
                ""
            }:
                found[name].append(line)
        return dict(found)

    def _is_a_student(self, row: Row) -> bool:
        cells = [cell.strip() for cell in row.cells.values() if key_of(cell)]
        texts = [cell for cell in cells if re.search(r"[^\W\d_]", cell)]
        name = key_of(" ".join(row.cells[title] for title in self._name_titles))
        is_a_sum = len(texts) == 1 and _OF_A_SUM.fullmatch(cells[0])
        # These let a teacher see the course as a student does, in Canvas and in Blackboard.
        is_made_up = sorted(name) == ["student", "test"] or any(
            cell.lower().endswith("_previewuser") for cell in texts
        )
        return bool(cells) and not (is_a_sum or is_made_up or _has_a_heading(row))

    def _is_about_the_columns(self, row: Row) -> bool:
        """Canvas puts such rows between its header and its students, in the teacher's language."""
        return _has_a_heading(row) or (self.site is CANVAS and row.cells.get("ID", "-") == "")


def key_of(text: str) -> Key:
    return tuple(map(name_key, re.findall(r"[^\W_]+", name_key(text))))


def squeezed(name: str) -> str:
    """A name as Canvas puts it in a file's: only its letters and digits, and with no accent."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def unwrapped(cell: str) -> str:
    return _WRAPPED_ID.fullmatch(cell.strip())[1]  # type: ignore[index]


def is_shared(title: str) -> bool:
    return _SHARED_TITLE.fullmatch(title) is not None


def may_hold_ids(title: str) -> bool:
    return _ID_TITLE.search(title) is not None


def is_part_of_a_name(title: str) -> bool:
    found = _NAME_TITLE.fullmatch(title.lower())
    return found is not None and found[2] not in (None, "full", "student")


def lacks_a_header() -> SettingError:
    return SettingError("its first row is a student's; put a header above it, such as id,name")


def _there_twice(value: str, title: str) -> SettingError:
    if may_hold_ids(title) and not OF_A_GROUP.search(title):
        return SettingError(f"the id {value} is there twice; keep one of its rows")
    return SettingError(
        f"the entries are named after the column {title!r}, which has {value} twice; "
        f'if those students are a team, add team_column = "{title}"'
    )


def _has_a_heading(row: Row) -> bool:
    return any(_ABOUT_THE_COLUMNS.fullmatch(tidied(cell)) for cell in row.cells.values())


def _each_once(rows: Iterable[Row]) -> dict[int, dict[str, str]]:
    distinct: dict[tuple[str, ...], Row] = {}
    for line, cells in rows:
        cells = {title: cell.strip() for title, cell in cells.items()}
        distinct.setdefault(tuple(cells.values()), Row(line, cells))
    return dict(distinct.values())
