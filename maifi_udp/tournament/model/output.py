"""The end of what a bot or a build has printed."""

from itertools import groupby
from typing import TypeAlias

from maifi_udp.text.wording import printable

TAIL_BYTES = 2000
_TAIL_LINES = 12

#: What a bot printed during one game: each part, after the number of moves that it had made.
Prints: TypeAlias = list[tuple[int, bytes]]


def output_tail(output: bytes) -> str:
    """The last lines of a bot's output, which are safe to print on a terminal."""
    lines = output[-TAIL_BYTES:].decode(errors="replace").strip("\r\n").splitlines()
    return "\n".join(printable(line.expandtabs()) for line in lines[-_TAIL_LINES:])


def lines_by_move(prints: Prints) -> dict[int, list[str]]:
    """A bot's lines by the number of moves made before them, safe to print on a terminal."""
    lines = {}
    for moves, parts in groupby(prints, lambda part: part[0]):
        text = b"".join(text for _, text in parts).decode(errors="replace")
        lines[moves] = [printable(line.expandtabs()) for line in text.splitlines()]
    return lines
