"""Writes the figures of a run into the manual's page on performance.

The page has a pair of comments for each benchmark, such as `<!-- udp -->` and `<!-- /udp -->`, and
that benchmark's table goes between them. Its first table, which has no comments, holds the rows
that a reader should see first. A row that is named there is written there, and nowhere else.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_HEADING = "| | Measured | Target |\n|---|---|---|\n"
_FIRST_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)


class Row(NamedTuple):
    name: str
    measured: str
    target: str = ""
    is_missed: bool = False

    def as_markdown(self) -> str:
        measured = f"{self.measured}, **missed**" if self.is_missed else self.measured
        return f"| {self.name} | {measured} | {self.target} |\n"


def with_rows(page: str, benchmark: str, rows: Sequence[Row]) -> str:
    """The page, with these rows in place of the benchmark's last ones."""
    opening = _FIRST_TABLE.search(page)
    lines = {line.split("|")[1].strip(): line for line in opening[0].splitlines(keepends=True)}
    rest = [row for row in rows if row.name not in lines]
    lines |= {row.name: row.as_markdown() for row in rows if row.name in lines}
    page = page[: opening.start()] + "".join(lines.values()) + page[opening.end() :]

    start, end = f"<!-- {benchmark} -->", f"<!-- /{benchmark} -->"
    table = _HEADING + "".join(row.as_markdown() for row in rest)
    return f"{page[: page.index(start)]}{start}\n\n{table}\n{page[page.index(end) :]}"
