"""What went wrong with a bot. Code goes by a fault's kind, and never by the words of its note."""

from enum import StrEnum

from msgspec import Struct


class FaultKind(StrEnum):
    """What went wrong. The values are part of the results format."""

    MOVE_TIME = "move_time"
    GAME_TIME = "game_time"
    #: A late answer in blitz. It loses the game, but is ordinary, and no step towards withdrawal.
    LATE = "late"
    #: Its process ended.
    EXITED = "exited"
    #: It passed a limit on its memory, disk or processes.
    LIMIT = "limit"
    #: No request arrived at its seat.
    SILENT = "silent"
    #: It sent requests, but asked for no board in time.
    IDLE = "idle"
    BUILD = "build"
    #: Its program is missing, or what was handed in makes no bot.
    CANNOT_RUN = "cannot_run"
    #: Nothing was handed in.
    NO_ENTRY = "no_entry"
    #: A remote entrant had not finished when the run's deadline passed.
    DEADLINE = "deadline"
    #: The results file is too old to say.
    UNKNOWN = "unknown"


TIMEOUTS = frozenset({FaultKind.MOVE_TIME, FaultKind.GAME_TIME, FaultKind.LATE})


class Fault(Struct, frozen=True):
    kind: FaultKind
    #: For people. A digest covers it, so it is stored as it is.
    note: str
    #: None if no game was under way.
    game: int | None = None
    #: The last lines that the bot, or its build, printed before it. A results file gets
    #: published, so they are kept with the logs.
    output: str = ""
