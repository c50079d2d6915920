"""Our own format: rows of `.`, `*`, `N` and `o`, which may follow their size."""

from itertools import takewhile

from maifi_udp.boardfiles.lines import Damaged, Line, take_rows
from maifi_udp.text.wording import counted

NAME = "a text grid"
_CELLS = ".*No"


def is_one(lines: list[Line]) -> bool:
    """No other format has such a row as its first line without a number."""
    first_row = next((line for line in lines if not line.numbers), None)
    return first_row is not None and not first_row.cells.strip(_CELLS)


def read(lines: list[Line]) -> list[str]:
    if not lines:
        raise Damaged("line 1: the file is empty; give it rows of . * N o")
    size = list(takewhile(lambda line: line.numbers, lines)) if is_one(lines) else []
    lines = lines[len(size) :]
    if size and lines[-1].cells == "00":  # Programming contests end their input so.
        lines.pop()
    rows = take_rows(lines[0], lines, len(lines[0].cells), len(lines), _CELLS)
    if size:
        _check_against(size, rows)
    return rows


def _check_against(size: list[Line], rows: list[str]) -> None:
    """The rows say which number is which, so any order will do."""
    width, height, mines = len(rows[0]), len(rows), "".join(rows).count("*")
    sides = [[width, height], [width]] if width == height else [[width, height]]
    given = sorted(number for line in size for number in line.numbers)
    if not any(given in (sorted(each), sorted([*each, mines])) for each in sides):
        found = f"{counted(width, 'column')}, {counted(height, 'row')} and {counted(mines, 'mine')}"
        raise size[0].damaged(f"the size does not fit its {found}; mend it, or take it out")
