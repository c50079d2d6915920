"""RAWVF, the text form of a recorded human game. Only its board is read."""

import re
from itertools import takewhile

from maifi_udp.boardfiles.lines import Line, take_rows
from maifi_udp.text.wording import counted

NAME = "a RAWVF file"


def is_one(lines: list[Line]) -> bool:
    return any(re.match(r"(?i)(board|width|rawvf_version)\s*:", line.text) for line in lines)


def read(lines: list[Line]) -> list[str]:
    header = list(takewhile(lambda line: _key(line) != "board", lines))
    if len(header) == len(lines):
        raise lines[-1].damaged("no line says Board:; export the game again")
    board, *rest = lines[len(header) :]
    width, height, mines = (_number(name, header, board) for name in ("Width", "Height", "Mines"))
    grid = list(takewhile(lambda line: ":" not in line.text, rest))
    rows = [row.replace("0", ".") for row in take_rows(board, grid, width, height, "*0")]
    if len(grid) > height:
        raise grid[height].damaged(f"this is one more than its {height} rows; mend its Height")
    if (found := "".join(rows).count("*")) != mines:
        raise board.damaged(
            f"the board has {counted(found, 'mine')}, and Mines says {mines}; mend one or the other"
        )
    return rows


def _key(line: Line) -> str:
    return line.text.partition(":")[0].strip().lower()


def _number(name: str, header: list[Line], board: Line) -> int:
    line = next((line for line in header if _key(line) == name.lower()), None)
    if line is None:
        raise board.damaged(f"no line before this one gives the {name}; add one")
    if not re.fullmatch(r"[0-9]{1,9}", value := line.text.partition(":")[2].strip()):
        raise line.damaged(f"{name} must be a whole number")
    return int(value)
