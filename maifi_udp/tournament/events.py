"""What a run tells its caller. Each event prints as the lines that the command line shows."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Event:
    """`text` is one or more lines, which are safe to print on a terminal."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Started(Event):
    """The results file is ready. It has `kept` games already, and at most `left` are to come."""

    kept: int
    left: int


@dataclass(frozen=True)
class Notice(Event):
    """A warning, or a note on what the run is doing."""


@dataclass(frozen=True)
class Invited(Event):
    """A remote entrant's seat is open."""

    bot: str
    address: str
    secret: str


@dataclass(frozen=True)
class Watching(Event):
    """The live report is being served."""

    address: str


@dataclass(frozen=True)
class Withdrawn(Event):
    """A bot forfeits the rest of a stage."""

    bot: str
    cause: str


class Score(NamedTuple):
    """One bot so far. `score` is its mean, from 0 to 1."""

    bot: str
    games: int
    wins: int
    points: float
    score: float


@dataclass(frozen=True)
class Progress(Event):
    """It comes a few times a second, once the games that it counts are in the file.

    A slow caller gets only the latest. `total` is None under a stop rule, where nobody knows how
    far there is to go, and `scores` is in rank order.
    """

    played: int
    total: int | None
    scores: tuple[Score, ...]


@dataclass(frozen=True)
class Finished(Event):
    """The run has played all that it could, and has sealed the file with this digest."""

    digest: str
