"""The flags that several commands share, and the way in which a command fails."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.game.rules import FirstClick
from maifi_udp.transport.trust import LOOPBACK, Network, parse_network


class Preset(StrEnum):
    BEGINNER = "beginner"
    INTERMEDIATE = "intermediate"
    EXPERT = "expert"


def positive_seconds(value: float | None) -> float | None:
    if value is not None and not (value > 0 and math.isfinite(value)):
        raise typer.BadParameter("give a number of seconds above 0")
    return value


def trusted_networks(given: list[str] | None) -> list[Network]:
    try:
        return [parse_network(text) for text in given] if given else list(LOOPBACK)
    except ValueError as error:
        raise typer.TyperException(f"--trust: {error}; give one like 192.168.1.0/24") from None


@contextmanager
def one_line_for(*expected: type[Exception]) -> Iterator[None]:
    """Turn these errors, whose messages are written for users, into a line and exit status 1."""
    try:
        yield
    except expected as error:
        raise typer.TyperException(str(error)) from None


_BOARD = "Board"

PresetOption = Annotated[
    Preset | None,
    typer.Option(help="9×9 with 10 mines (default), 16×16/40 or 30×16/99.", rich_help_panel=_BOARD),
]
WidthOption = Annotated[
    int | None, typer.Option(help="Columns; overrides the preset.", rich_help_panel=_BOARD)
]
HeightOption = Annotated[
    int | None, typer.Option(help="Rows; overrides the preset.", rich_help_panel=_BOARD)
]
MinesOption = Annotated[
    int | None, typer.Option(help="Mines; overrides the preset.", rich_help_panel=_BOARD)
]
FirstClickOption = Annotated[
    FirstClick | None,
    typer.Option(
        help="Keep the first cell free (default), its neighbours too, or nothing.",
        rich_help_panel=_BOARD,
    ),
]
BoardOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A text grid: a shape of `.` and `N`, or a minefield that also has `*`.",
        rich_help_panel=_BOARD,
    ),
]
SeedOption = Annotated[
    str | None,
    typer.Option(help="Repeatable boards: game n has the seed SEED/n.", rich_help_panel=_BOARD),
]
ResultsArgument = Annotated[Path, typer.Argument(help="A results file.", show_default=False)]
TrustOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CIDR",
        help="Addresses that need no cookie, in place of loopback. Repeatable.",
        rich_help_panel="Network",
    ),
]
