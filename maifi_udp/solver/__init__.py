"""Counts the layouts of mines that fit a board. It sees only what a player sees.

The compiled code counts a frontier's layouts in 64 bits. On boards much larger than expert that
often overflows, and the plain code then counts the position.
"""

from typing import TYPE_CHECKING

from maifi_udp.core import twin
from maifi_udp.solver.counting import (
    Odds,
    Position,
    Risks,
    Supposition,
    mine_probabilities,
    plainly_safe,
)
from maifi_udp.solver.regions import TooComplex

__all__ = [
    "Odds",
    "Position",
    "Risks",
    "Supposition",
    "TooComplex",
    "mine_probabilities",
    "plainly_safe",
]

if not TYPE_CHECKING:
    Position = twin(Position)
    Risks = twin(Risks)
    Supposition = twin(Supposition)
    mine_probabilities = twin(mine_probabilities)
    plainly_safe = twin(plainly_safe)
