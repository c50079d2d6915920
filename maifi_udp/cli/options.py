"""Checks that several commands share, and the way in which a command fails."""

import io
import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.system.shell import as_a_command
from maifi_udp.text.wording import printable
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.messages import Message, Option, spelt


def positive_seconds(value: float | None) -> float | None:
    if value is not None and not (value > 0 and math.isfinite(value)):
        raise typer.BadParameter("give a number of seconds above 0")
    return value


@contextmanager
def one_line_for(*expected: type[Exception]) -> Iterator[None]:
    """Turn these errors, whose messages are written for users, into a line each and status 1."""
    try:
        yield
    except expected as error:
        *earlier, last = _lines_of(error)
        for line in earlier:
            complain(line)
        raise typer.TyperException(last) from None


def as_flag(option: Option) -> str:
    """How the command line gives a setting."""
    word = option.name.replace("_", "-")
    if isinstance(option.value, str):
        return as_a_command([f"--{word}", option.value])
    return f"--no-{word}" if option.value is False else f"--{word}"


def _lines_of(error: Exception) -> list[str]:
    lines = error.lines if isinstance(error, TournamentError) else [str(error)]
    return [spelt(line, as_flag) for line in lines]


def exit_if_unmet(failures: Iterable[Message]) -> None:
    """Takes the lines of `--require`. Status 3 tells a failed check from a failed command."""
    if lines := list(failures):
        sys.stdout.flush()
        for line in lines:
            complain(line.spelt(as_flag))
        raise typer.Exit(3)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"cannot make the folder {folder}: {error.strerror}; give another"
        raise typer.TyperException(problem) from None


def say(*lines: str, aside: bool = False) -> None:
    """For lines that may hold a user's text. An aside goes to standard error."""
    for line in lines:
        print(printable(line), file=sys.stderr if aside else sys.stdout)


def export_as_utf8() -> None:
    """A file that another program reads must not depend on a code page, or get other line ends."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def say_at_once(line: str) -> None:
    print(printable(line), flush=True)


def complain(problem: str) -> None:
    print("maifi-udp:", printable(" ".join(problem.splitlines())), file=sys.stderr)


ResultsArgument = Annotated[Path, typer.Argument(help="A results file.", show_default=False)]
StageOption = Annotated[str | None, typer.Option(metavar="NAME", help="Only this stage's games.")]
