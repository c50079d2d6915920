"""Every error of a tournament. Each message names a cause and its cure.

TournamentError
├── SettingError
├── BotError
│   ├── CannotRunError
│   └── BotChangedError
├── ResultsFileError
│   ├── ConflictError
│   ├── FileInUseError
│   └── DamagedFileError
├── MachineError
└── InternalError
"""

from collections.abc import Iterable
from pathlib import Path

from maifi_udp.tournament.messages import Message


class TournamentError(Exception):
    """Any error of a tournament. Each argument is a line that names a cause and its cure."""

    def __init__(self, *lines: str | Message) -> None:
        super().__init__(*map(str, lines))
        self.lines = lines

    def __str__(self) -> str:
        return "\n".join(self.args)


class SettingError(TournamentError):
    """What was asked for cannot be played. `setting` is the key at fault, if it is a single one."""

    def __init__(self, *lines: str | Message, setting: str | None = None) -> None:
        super().__init__(*lines)
        self.setting = setting


class BotError(TournamentError):
    """The bots that `bots` names keep the run from starting."""

    def __init__(self, *lines: str | Message, bots: Iterable[str] = ()) -> None:
        super().__init__(*lines)
        self.bots = tuple(bots)


class CannotRunError(BotError):
    """A bot's program is missing or cannot start."""


class BotChangedError(BotError):
    """A bot is no longer the version that played its games in the results file."""


class ResultsFileError(TournamentError):
    """The results file at `path` cannot be used."""

    def __init__(self, *lines: str | Message, path: Path | None = None) -> None:
        super().__init__(*lines)
        self.path = path


class ConflictError(ResultsFileError):
    """The file was made with other settings."""


class FileInUseError(ResultsFileError):
    """Another runner, or another program, is writing to the file."""


class DamagedFileError(ResultsFileError):
    """The file does not hold what a runner wrote."""


class MachineError(TournamentError):
    """The machine failed, as by a full disk. No bot is charged, and the same run resumes."""


class InternalError(TournamentError):
    """The fault lies in maifi-udp itself."""
