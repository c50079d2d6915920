"""Reads a table of CSV as spreadsheets and course sites save it."""

import csv
import io
import re
from statistics import median_high
from typing import NamedTuple

from maifi_udp.tournament.errors import SettingError

_MOST_ROWS_ABOVE_THE_HEADER = 10


class Row(NamedTuple):
    line: int
    #: By the title of each column. Their spaces are kept.
    cells: dict[str, str]


class _Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def read_table(text: str, header_mark: re.Pattern[str]) -> list[Row]:
    """The header, and the rows below it. A title above the header lacks the `header_mark`."""
    header, *body = _from_the_header(_lines_of(text), header_mark)
    titles = _titles(header, body)
    return [
        Row(line.number, {title: line.cell(place) for place, title in titles.items()})
        for line in (header, *body)
    ]


def _lines_of(text: str) -> list[_Line]:
    if re.search("[\0-\x08]", text):  # As in a spreadsheet's own format.
        raise SettingError("it is not CSV text; save it as CSV UTF-8")

    def split_at(delimiter: str) -> list[_Line]:
        # Canvas indents "Points Possible", and people type a space before a quoted cell.
        has_spaced_quotes = re.search(rf'{re.escape(delimiter)} +"[^",;\t\n]', text) is not None
        reader = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=has_spaced_quotes
        )
        lines = (_Line(reader.line_num, cells) for cells in reader)
        return [line for line in lines if line.filled]

    def evenness(lines: list[_Line]) -> tuple[int, int]:
        """Under a wrong delimiter, only some of the rows fall apart."""
        return sum(len(line.cells) > 1 for line in lines), sum(len(line.cells) for line in lines)

    try:
        lines = max(map(split_at, ",;\t|"), key=evenness)
    except csv.Error as error:
        raise SettingError(f"{error}; save it as CSV again") from None
    if text.count('"') % 2 and any("\n" in cell for line in lines for cell in line.cells):
        raise SettingError("a quotation mark is not closed, and swallows a line; close it")
    return lines


def _from_the_header(lines: list[_Line], mark: re.Pattern[str]) -> list[_Line]:
    if len(lines) < 2:
        raise SettingError("it lists no student; give it a header, and a row for each")
    first = lines[:_MOST_ROWS_ABOVE_THE_HEADER]
    usual = min(median_high(line.filled for line in lines), max(line.filled for line in first))
    full = [place for place, line in enumerate(first) if line.filled >= usual]
    marked = (place for place in full if any(map(mark.search, lines[place].cells)))
    return lines[next(marked, full[0]) :]


def _titles(header: _Line, body: list[_Line]) -> dict[int, str]:
    """By place, for each column that is not empty. No two are alike."""
    titles: dict[int, str] = {}
    for place, title in enumerate(map(str.strip, header.cells)):
        if title or any(line.cell(place).strip() for line in body):
            is_taken = not title or title in titles.values()
            titles[place] = f"{title} (column {place + 1})".strip() if is_taken else title
    return titles
