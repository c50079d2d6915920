"""What the readers share: numbered lines, and rows that are checked against a size."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from maifi_udp.game.rules import MAX_SIDE
from maifi_udp.text.wording import counted

#: What people and spreadsheets put between cells, or around them.
_SEPARATORS = re.compile(r"""[\s,;|"']+""")


class Damaged(ValueError):
    """Its message starts with where the damage is, and ends with the cure."""


class Line(NamedTuple):
    number: int
    text: str

    @property
    def cells(self) -> str:
        return _SEPARATORS.sub("", self.text)

    @property
    def numbers(self) -> list[int]:
        """Whatever stands between them, as in `9 9`, `9x9` or `rows=9, columns=9`."""
        return [int(digits[:18]) for digits in re.findall("[0-9]+", self.text)]

    def damaged(self, problem: str) -> Damaged:
        return Damaged(f"line {self.number}: {problem}")


def numbered(text: str) -> list[Line]:
    """The lines that are not blank, less the white space around them."""
    lines = (Line(number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    return [line for line in lines if line.cells]


def check_size(where: str, width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise Damaged(
            f"{where}: the board is {width}x{height}; each side must be from 1 to {MAX_SIDE}"
        )


def take_rows(
    header: Line, lines: Sequence[Line], width: int, height: int, alphabet: str
) -> list[str]:
    """The first `height` of the lines that follow a header."""
    check_size(f"line {header.number}", width, height)
    for row, line in enumerate(lines[:height], 1):
        if stray := line.cells.strip(alphabet):
            raise line.damaged(f"row {row} has {stray[0]!a}; use only {' '.join(alphabet)}")
        if (cells := len(line.cells)) != width:
            raise line.damaged(f"row {row} has {counted(cells, 'cell')}; give it {width}")
    if len(lines) < height:
        last = lines[-1] if lines else header
        raise last.damaged(f"the board ends after {counted(len(lines), 'row')}; give it {height}")
    return [line.cells for line in lines[:height]]
