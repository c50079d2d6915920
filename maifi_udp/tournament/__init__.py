"""Tournaments: any bots, the same boards, and a verdict with its error bar."""

from importlib import import_module
from typing import TYPE_CHECKING

from maifi_udp.tournament.errors import (
    BotChangedError,
    BotError,
    CannotRunError,
    ConflictError,
    DamagedFileError,
    FileInUseError,
    InternalError,
    MachineError,
    ResultsFileError,
    SettingError,
    TournamentError,
)

if TYPE_CHECKING:
    from maifi_udp.tournament import events
    from maifi_udp.tournament.api.results import Analysis, Results, read_results
    from maifi_udp.tournament.api.tournament import Tournament
    from maifi_udp.tournament.config.bots import Bot
    from maifi_udp.tournament.config.stages import Stage

__all__ = [
    "Analysis",
    "Bot",
    "BotChangedError",
    "BotError",
    "CannotRunError",
    "ConflictError",
    "DamagedFileError",
    "FileInUseError",
    "InternalError",
    "MachineError",
    "Results",
    "ResultsFileError",
    "SettingError",
    "Stage",
    "Tournament",
    "TournamentError",
    "events",
    "read_results",
]

# Most names load on first use, so that the process which holds a seat starts quickly.
_HOMES = {"Bot": "config.bots", "Stage": "config.stages", "Tournament": "api.tournament"}

if not TYPE_CHECKING:  # Type checkers would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "events":
            return import_module(f"{__name__}.events")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api.results')}"), name)

    def __dir__() -> list[str]:
        return __all__
