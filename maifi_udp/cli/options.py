"""Checks that several commands share, and the way in which a command fails."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.transport.trust import LOOPBACK, Network, parse_network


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


ResultsArgument = Annotated[Path, typer.Argument(help="A results file.", show_default=False)]
