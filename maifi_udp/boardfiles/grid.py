"""Our own format: rows of `.`, `*`, `N` and `o`."""

from maifi_udp.boardfiles.lines import Damaged, Line, take_rows

NAME = "a text grid"


def read(lines: list[Line]) -> list[str]:
    if not lines:
        raise Damaged("line 1: the file is empty; give it rows of . * N o")
    return take_rows(lines[0], lines, len(lines[0].text), len(lines), ".*No")
