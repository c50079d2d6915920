"""A world of UC Irvine's course CS171: a size, a start, and rows of 0 and 1."""

import re

from maifi_udp.boardfiles.lines import Line, take_rows

NAME = "a CS171 world"


def is_one(lines: list[Line]) -> bool:
    return [len(line.numbers) for line in lines[:2]] == [2, 2] and lines[1].cells.isdigit()


def starts_as_one(lines: list[Line]) -> bool:
    return re.match(r"\d+(\s|$)", lines[0].text) is not None


def read(lines: list[Line]) -> list[str]:
    header, *rest = lines
    if len(header.numbers) != 2:
        raise header.damaged("it must be the numbers of rows and of columns, like 8 8")
    if not rest or len(start := rest[0].numbers) != 2:
        raise (rest or lines)[0].damaged("the start must follow the size, as two numbers like 1 1")
    (height, width), cells = header.numbers, rest[1:]
    rows = [
        row.replace("0", ".").replace("1", "*")
        for row in take_rows(header, cells, width, height, "01")
    ]
    if len(cells) > height:
        raise cells[height].damaged(f"this is one more than its {height} rows; mend the size")
    x, y = start[0] - 1, height - start[1]  # It counts from 1, at the bottom left.
    if not (0 <= x < width and 0 <= y < height) or rows[y][x] == "*":
        raise rest[0].damaged(
            "the start is off the board or on a mine; count from 1, at the bottom left"
        )
    rows[y] = rows[y][:x] + "o" + rows[y][x + 1 :]
    return rows
