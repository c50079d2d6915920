"""RAWVF, the text form of a recorded human game. Only its board is read."""

import re
from itertools import takewhile

from maifi_udp.boardfiles.lines import Line, take_rows
from maifi_udp.text.wording import counted

NAME = "a RAWVF file"
# A further key, such as `Events:`, or an event, which has a time and a word.
_AFTER_THE_BOARD = re.compile(r":|^-?[0-9][0-9.,]*\s+[a-z]{2}", re.IGNORECASE)


def is_one(lines: list[Line]) -> bool:
    return any(re.match(r"(?i)(board|width|rawvf_version)\s*:", line.text) for line in lines)


def read(lines: list[Line]) -> list[str]:
    header = list(takewhile(lambda line: _key(line) != "board", lines))
    if len(header) == len(lines):
        raise lines[-1].damaged("no line says Board:; export the game again")
    board, *rest = lines[len(header) :]
    width, height = (_number(name, header, board) for name in ("Width", "Height"))
    grid = list(takewhile(lambda line: not _AFTER_THE_BOARD.search(line.text), rest))
    rows = [row.replace("0", ".") for row in take_rows(board, grid, width, height, "*0")]
    if len(grid) > height:
        raise grid[height].damaged(f"this is one more than its {height} rows; mend its Height")
    found = "".join(rows).count("*")
    if "mines" in map(_key, header) and (mines := _number("Mines", header, board)) != found:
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
