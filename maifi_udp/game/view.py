"""A read-only copy of what the player sees, for everything that is not a MAIFI reply."""

from typing import NamedTuple


class BoardView(NamedTuple):
    state: str
    #: The player has not opened a cell yet.
    untouched: bool
    width: int
    height: int
    mines: int
    layout: list[str]
    #: The (x, y) of the mine that was opened.
    hit: tuple[int, int] | None
