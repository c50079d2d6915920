"""What a run tells its caller. Each event prints as the lines that the command line shows."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Event:
    #: One or more lines, which are safe to print on a terminal.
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
    bot: str
    cause: str


class Score(NamedTuple):
    bot: str
    games: int
    wins: int
    points: float
    #: Its mean, from 0 to 1.
    score: float


@dataclass(frozen=True)
class Progress(Event):
    """It comes a few times a second, once the games that it counts are in the file."""

    played: int
    #: None under the stop rule, where nobody knows how far there is to go.
    total: int | None
    #: In rank order.
    scores: tuple[Score, ...]


@dataclass(frozen=True)
class Finished(Event):
    """The run has played all that it could, and has sealed the file with this digest."""

    digest: str
