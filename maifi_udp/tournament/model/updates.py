"""What the engine tells its caller, as values. The edge words them as the public `events`."""

from pathlib import Path
from typing import NamedTuple, TypeAlias

from maifi_udp.tournament.events import Score
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.race import RaceState
from maifi_udp.tournament.model.records import Withdrawal
from maifi_udp.tournament.model.stages import PlannedStage


class Note(NamedTuple):
    """Like an error, it is made where the thing is found, and names any setting as such."""

    text: str | Message
    is_a_warning: bool = False


class Began(NamedTuple):
    contest: Contest
    #: The games that the file had, and at most how many are to come.
    kept: int
    left: int


class SeatOpened(NamedTuple):
    bot: str
    address: str
    secret: str


class Withdrew(NamedTuple):
    entry: Entry
    withdrawal: Withdrawal
    #: None if it was withdrawn from several stages for this cause.
    stage: PlannedStage | None
    forfeits_games: bool
    #: Its log, and the end of that.
    log: Path | None
    output: str


class OpenDuel(NamedTuple):
    """Two bots that the stop rule has yet to decide between."""

    stage: PlannedStage
    a: str
    b: str
    interval: tuple[float, float]
    games: int


class Advanced(NamedTuple):
    contest: Contest
    #: In rank order, for the bots of this run.
    scores: tuple[Score, ...]
    left: int
    #: At the pace so far. None at first.
    seconds_left: float | None
    race: RaceState | None
    #: The number of duels, and the first few that are open.
    duels: int
    open_duels: list[OpenDuel]


class Presence(NamedTuple):
    name: str
    is_ready: bool
    #: In seconds. None until it has been measured.
    round_trip: float | None


class Attendance(NamedTuple):
    """Who is in the lobby of a match."""

    entrants: tuple[Presence, ...]
    #: Those for whom it waits.
    awaited: tuple[str, ...]
    #: It waits no longer, and a round is being dealt.
    is_over: bool = False


class RoundEnded(NamedTuple):
    """A round of a match is over, and its games are in the results file."""

    contest: Contest
    game: int


class Ended(NamedTuple):
    contest: Contest
    #: The bots of this run.
    players: list[str]
    #: On the files that changed while they played.
    notes: list[Note]


Update: TypeAlias = (
    Note | Began | SeatOpened | Withdrew | Advanced | Attendance | RoundEnded | Ended
)
