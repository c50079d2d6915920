"""A world of UC Irvine's course CS171: a size, a start, and rows of 0 and 1."""

import re

from maifi_udp.boardfiles.lines import Line, take_rows

NAME = "a CS171 world"
_TWO_NUMBERS = re.compile(r"(\d{1,9})\s+(\d{1,9})", re.ASCII)


def is_one(lines: list[Line]) -> bool:
    return re.match(r"\d+(\s|$)", lines[0].text) is not None


def read(lines: list[Line]) -> list[str]:
    header, *rest = lines
    if not (size := _TWO_NUMBERS.fullmatch(header.text)):
        raise header.damaged("it must be the numbers of rows and of columns, like 8 8")
    if not rest or not (start := _TWO_NUMBERS.fullmatch(rest[0].text)):
        raise (rest or lines)[0].damaged("the start must follow the size, as two numbers like 1 1")
    height, width = map(int, size.groups())
    cells = [Line(number, "".join(text.split())) for number, text in rest[1:]]
    rows = [
        row.replace("0", ".").replace("1", "*")
        for row in take_rows(header, cells, width, height, "01")
    ]
    if len(cells) > height:
        raise cells[height].damaged(f"this is one more than its {height} rows; mend the size")
    x, y = int(start[1]) - 1, height - int(start[2])  # It counts from 1, at the bottom left.
    if not (0 <= x < width and 0 <= y < height) or rows[y][x] == "*":
        raise rest[0].damaged(
            "the start is off the board or on a mine; count from 1, at the bottom left"
        )
    rows[y] = rows[y][:x] + "o" + rows[y][x + 1 :]
    return rows
