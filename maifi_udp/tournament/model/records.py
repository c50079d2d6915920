"""What is kept of a game and of a launch. All of it is part of the results format.

`trail` has the moves that changed the board, in order. Each is the unsigned LEB128 of `3 * (y *
width + x) + action`, where reveal is 0, flag 1 and unflag 2, and x is always the column. `requests`
has two such numbers for each request with a move in it: how many of the moves it made, and its time
in microseconds.
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from maifi_udp.protocol.messages import ACTIONS
from maifi_udp.tournament.model.faults import Fault, FaultKind


class Outcome(StrEnum):
    WON = "won"
    MINE = "mine"
    RESIGNED = "resigned"
    TIMEOUT = "timeout"
    CRASH = "crash"
    FORFEIT = "forfeit"


FAULTS = frozenset({Outcome.TIMEOUT, Outcome.CRASH})


def is_a_fault(outcome: str, kind: str | None) -> bool:
    """Whether a game that ended so is a step towards withdrawal."""
    return outcome in FAULTS and kind != FaultKind.LATE


class GameRecord(Struct, tag=True, array_like=True, gc=False):
    game: int
    outcome: Outcome
    #: How many moves changed the board.
    moves: int = 0
    #: From the deal to the end.
    think_us: int = 0
    slowest_move_us: int = 0
    #: The launch that met this fault never opened a cell.
    opened_nothing: bool = False
    note: str | None = None
    trail: bytes = b""
    #: Which request made which moves. None if that was not recorded.
    requests: bytes | None = b""
    #: Under `odds` alone: its score, and the move that really ended it, if it went on past that.
    odds: float | None = None
    fatal_move: int | None = None
    #: The kind of fault that the note tells of. After a mine, it came as the bot played on.
    fault: FaultKind | None = None

    @property
    def real_moves(self) -> int:
        return self.fatal_move or self.moves

    def as_it_really_ended(self) -> "GameRecord":
        """A seat tells how the game ended that the bot saw. The real one was lost before that."""
        if self.fatal_move is None:
            return self
        note = self.note and f"{self.outcome} while playing on: {self.note}"
        if is_a_fault(self.outcome, self.fault):
            note = f"later, a {note or self.outcome}"
        return replace(self, outcome=Outcome.MINE, note=note)


class Ending(StrEnum):
    #: It exited with status 0 after its last game.
    FINISHED = "finished"
    #: A timeout or a crash.
    FAULT = "fault"
    #: It exited with another status, or was killed, after its last game.
    FAILED_AT_END = "failed_at_end"
    #: It had games left, and exited or was killed with none under way. Or it never started.
    EXITED = "exited"
    #: It had games left, and asked for none in time.
    IDLE = "idle"
    #: It had to be stopped after its last game.
    OVERSTAYED = "overstayed"
    #: The run stopped, or no longer needed it.
    INTERRUPTED = "interrupted"


NO_LONGER_NEEDED = "it was no longer needed"


class Timing(StrEnum):
    """How a bot was timed. Two bots' times can be compared only if they were timed alike."""

    #: By its turns, less its waits for a core.
    TURNS = "turns"
    #: By its turns too, but with the seat's work on HTTP in each turn.
    HTTP = "http"
    #: By wall time, on a system that does not tell of waits.
    WALL = "wall"
    CLUSTER = "cluster"
    REMOTE = "remote"
    #: By its turns in a match, with the network in them and nothing given back.
    MATCH = "match"
    #: By a release before 1.4, which is rough below 10 ms.
    EARLIER = "earlier"


class LaunchRecord(Struct, tag=True, array_like=True, gc=False):
    """One run of a bot's command."""

    first_game: int
    #: How many games ended in it.
    games: int
    ending: Ending
    cause: str
    #: Another launch had to take over its remaining games.
    relaunched: bool = False
    #: The CPU time of all the bot's processes. None where it could not be measured.
    cpu_us: int | None = None
    peak_bytes: int | None = None
    #: The part of `cpu_us` from its first game to its last.
    play_cpu_us: int | None = None
    timing: Timing | None = None


class Withdrawal(Struct, tag=True, array_like=True):
    """Every game of its stage is forfeit from this number on."""

    first_forfeit: int
    fault: Fault
    #: It could not be built or started. It keeps what it has played, and the next run tries again.
    is_provisional: bool = False

    @property
    def cause(self) -> str:
        return self.fault.note


class Network(Struct, frozen=True):
    """How a remote entrant's link has been."""

    #: Its round trip is at most this. None until it has had a turn.
    quickest_turn_us: int | None = None
    #: The requests that came again, because a reply was lost or late, or as spare copies.
    repeated_requests: int = 0


class KnownFiles(Struct, kw_only=True):
    """The files that a bot played with. Each value is a hash of the file's content."""

    #: By path from the bot's folder. A change to one of them makes it another bot.
    own: dict[str, str] = {}
    #: Files that it may or may not use. These and the next are keyed by a hash of the path,
    #: since a results file gets published.
    neighbours: dict[str, str] = {}
    #: What it wrote while playing, as it left it.
    written: dict[str, str] = {}
    shares_folder: bool = False
    #: The run in which it last played, until what it wrote there has been noted.
    open_run: int | None = None
    #: `own` has every file of a submission. Up to 1.5, documents and packages were left out.
    has_every_file: bool = False
    #: Only the files that its command names were recorded, so the rest are taken as they are.
    has_only_named_files: bool = False


class Move(NamedTuple):
    action: str
    x: int
    y: int


class TimedRequest(NamedTuple):
    """A request that changed the board."""

    moves: int
    #: On the bot's clock, since the last such request or the deal.
    micros: int


def unpack_trail(trail: bytes, width: int) -> Iterator[Move]:
    """A move is `3 * (y * width + x) + action`, which takes two bytes on an expert board."""
    for number in _unpack(trail):
        place, action = divmod(number, 3)
        yield Move(ACTIONS[action], place % width, place // width)


def unpack_requests(packed: bytes) -> Iterator[TimedRequest]:
    numbers = _unpack(packed)
    return map(TimedRequest, numbers, numbers)


def _unpack(packed: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in packed:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0
