"""What a search says of a guess."""

from typing import NamedTuple, TypeAlias

Cell: TypeAlias = tuple[int, int]


class Solution(NamedTuple):
    """Perfect play opens this cell, and wins this many of the layouts."""

    cell: Cell
    wins: int
    layouts: int


class Prospect(NamedTuple):
    cell: Cell
    risk: float
    #: An estimate, which includes the risk.
    win_chance: float
    #: Whether the cell can show more than one number.
    is_living: bool


class Glance(NamedTuple):
    """A position as the judge sees it."""

    #: 32-bit floats.
    features: bytes
    #: That of the most promising move, which is 1 if some cell is safe and tells anything.
    safety: float
    win_chance: float
