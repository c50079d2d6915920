"""The settings that choose a board, which `serve`, `play` and `tournament` share."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from maifi_udp.boardfiles import read_board
from maifi_udp.game.rules import PRESETS, FirstClick, Preset
from maifi_udp.settings import Choice, Flag, PathName
from maifi_udp.text.seeds import checked_seed

_PANEL = "Board"
_SIZES = ", ".join(
    "{} is {}×{} with {} mines".format(name, *size) for name, size in PRESETS.items()
)


class XAxis(StrEnum):
    COLUMN = "column"
    ROW = "row"


@dataclass(frozen=True, kw_only=True)
class RuleSettings:
    preset: Annotated[
        Choice[Preset] | None, Flag(f"The size: {_SIZES}.", _PANEL, default="beginner")
    ] = None
    width: Annotated[int | None, Flag("Columns; overrides the preset.", _PANEL)] = None
    height: Annotated[int | None, Flag("Rows; overrides the preset.", _PANEL)] = None
    mines: Annotated[int | None, Flag("Mines; overrides the preset.", _PANEL)] = None
    first_click: Annotated[
        Choice[FirstClick] | None,
        Flag(
            "Keep mines from the first cell, from its neighbours too, or from none.",
            _PANEL,
            default="safe",
        ),
    ] = None
    board: Annotated[
        PathName | None,
        Flag(
            "A board file with a shape. `serve` and `play` also take a minefield.",
            _PANEL,
            "FILE",
        ),
    ] = None

    def rule_arguments(self) -> dict[str, Any]:
        """For `resolve` or `new_game`, with the board file read. Raises `UnreadableFile`."""
        grid = read_board(None if self.board is None else Path(self.board))
        names = ("preset", "width", "height", "mines", "first_click")
        return {name: getattr(self, name) for name in names} | grid._asdict()


Seed = Annotated[
    str | int | None,
    Flag(
        "Repeatable boards: game n has the seed SEED/n.", _PANEL, "SEED", default="drawn at random"
    ),
]


@dataclass(frozen=True, kw_only=True)
class BoardSettings(RuleSettings):
    seed: Seed = None

    def series(self) -> str | None:
        """The seed as text. Raises `SeedError`."""
        return None if self.seed is None else checked_seed(self.seed)
