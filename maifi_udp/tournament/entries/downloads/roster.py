"""Reads a class list as spreadsheets save it, and finds its ids in the names of files."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median_high
from typing import NamedTuple, TypeAlias

from maifi_udp.text.files import read_text
from maifi_udp.text.names import name_key
from maifi_udp.tournament.config.checking import checked_name, problems_in
from maifi_udp.tournament.errors import SettingError

_ID_HEADER = re.compile(
    r"(?i:\b|_)(?i:id|identifier|login|username|number)\b|[a-z]I[Dd]$|(?i:netid)"
)
_PART_OF_A_NAME = re.compile(r"(first|last|given|family|sur|fore)[ _]?name", re.IGNORECASE)
# How a spreadsheet may hold a number, or Moodle a participant's.
_WRAPPED_ID = re.compile(r"""(?:="|'|Participant )?(.*?)(?:"|[.,]0+)?""", re.DOTALL)
_ROUNDED_ID = re.compile(r"\d[.,]?\d*E\+\d+")
_MOST_WORDS_IN_AN_ID = 8

_Key: TypeAlias = tuple[str, ...]


class Student(NamedTuple):
    id: str
    #: By the name of each column.
    row: dict[str, str]


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def id_in(self, column: int) -> str:
        return _WRAPPED_ID.fullmatch(self.cell(column))[1]  # type: ignore[index]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Roster:
    def __init__(self, path: Path, file_names: Sequence[str]) -> None:
        """The names of what was handed in help to tell which column holds the ids."""
        with problems_in():
            text = read_text(path)
        self._by_key: dict[_Key, Student] = {}
        with problems_in(f"{path}: "):
            header, *rows = _from_its_header(_rows_of(text))
            column = _column_of_ids(header, rows, {key for n in file_names for key in _keys_in(n)})
            titles = _titles(header, rows)
            self.id_column = header.cell(column)
            for row in rows:
                with problems_in(f"line {row.line}: "):
                    cells = {title: row.cell(place) for place, title in titles.items()}
                    self._add(Student(row.id_in(column), cells))

    @property
    def students(self) -> list[Student]:
        return list(self._by_key.values())

    def named_in(self, file_name: str) -> list[Student]:
        """From the left, since course sites put the student first."""
        keys = dict.fromkeys(key for key in _keys_in(file_name) if key in self._by_key)
        wider = {key[start:stop] for key in keys for start, stop in _spans(len(key))[1:]}
        return [self._by_key[key] for key in keys if key not in wider]

    def _add(self, student: Student) -> None:
        if _ROUNDED_ID.fullmatch(student.id):
            raise SettingError(f"a spreadsheet has rounded the id {student.id}; format ids as text")
        if key := _key_of(student.id):  # A row with none is a note, such as Canvas's points.
            checked_name(student.id)
            if self._by_key.setdefault(key, student) != student:
                raise SettingError(f"the id {student.id} is there twice; keep one of its rows")


def _rows_of(text: str) -> list[_Row]:
    if re.search("[\0-\x08]", text):  # As in a spreadsheet's own format.
        raise SettingError("it is not CSV text; save it as CSV UTF-8")

    def split_at(delimiter: str) -> list[_Row]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = (_Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
        return [row for row in rows if row.filled]

    def evenness(rows: list[_Row]) -> tuple[int, int]:
        """Under a wrong delimiter, only some of the rows fall apart."""
        return sum(len(row.cells) > 1 for row in rows), sum(len(row.cells) for row in rows)

    try:
        rows = max(map(split_at, ",;\t|"), key=evenness)
    except csv.Error as error:
        raise SettingError(f"{error}; save it as CSV again") from None
    if text.count('"') % 2 and any("\n" in cell for row in rows for cell in row.cells):
        raise SettingError("a quotation mark is not closed, and swallows a line; close it")
    return rows


def _from_its_header(rows: list[_Row]) -> list[_Row]:
    """A title may stand above it."""
    if len(rows) < 2:
        raise SettingError("it lists no student; give it a header, and a row for each")
    usual = min(median_high(row.filled for row in rows), max(row.filled for row in rows[:10]))
    full = [place for place, row in enumerate(rows[:10]) if row.filled >= usual]
    with_ids = (place for place in full if any(map(_ID_HEADER.search, rows[place].cells)))
    return rows[next(with_ids, full[0]) :]


def _column_of_ids(header: _Row, rows: list[_Row], handed_in: set[_Key]) -> int:
    def sort_key(column: int) -> tuple[bool, bool, bool, int]:
        title = header.cell(column)
        found = {_key_of(row.id_in(column)) for row in rows} & handed_in
        if _PART_OF_A_NAME.search(title):  # Another student may share it.
            found.clear()
        return bool(found), title.lower() == "id", bool(_ID_HEADER.search(title)), len(found)

    column = max(range(len(header.cells)), key=sort_key)
    is_data = _key_of(header.id_in(column)) in handed_in or any(map(str.isdigit, header.cells))
    if is_data and not any(map(_ID_HEADER.search, header.cells)):
        raise SettingError("its first row is a student's; put a header above it, such as id,name")
    if handed_in and not any(sort_key(column)):
        raise SettingError("no entry's name holds any of its ids; call the column of ids 'id'")
    return column


def _titles(header: _Row, rows: list[_Row]) -> dict[int, str]:
    """By place, for each column that is not empty. No two are alike."""
    titles: dict[int, str] = {}
    for place, title in enumerate(header.cells):
        if title or any(row.cell(place) for row in rows):
            is_taken = not title or title in titles.values()
            titles[place] = f"{title} (column {place + 1})".strip() if is_taken else title
    return titles


def _key_of(text: str) -> _Key:
    """The key of each of its words, since a file's name may join them in any way."""
    return tuple(map(name_key, re.findall(r"[^\W_]+", name_key(text))))


def _keys_in(file_name: str) -> Iterator[_Key]:
    words = _key_of(file_name)
    return (words[start:stop] for start, stop in _spans(len(words)))


def _spans(words: int) -> list[tuple[int, int]]:
    """From the left, and the longest first."""
    return [
        (start, stop)
        for start in range(words)
        for stop in range(min(words, start + _MOST_WORDS_IN_AN_ID), start, -1)
    ]
