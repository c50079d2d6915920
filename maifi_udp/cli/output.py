"""Where a command's export goes: to the standard output, or to the file that `--output` names."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, TextIO

import typer

from maifi_udp.cli import options
from maifi_udp.system.replacing import replacing
from maifi_udp.system.tree import open_private

OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        metavar="FILE",
        help="Write to this file, which is safer than `>`: Windows PowerShell corrupts a "
        "spreadsheet.",
    ),
]


def format_by_suffix(output: Path | None, formats: Collection[str]) -> str:
    """The format that the file's name asks for, when the user has named none."""
    suffix = output.suffix.lower().lstrip(".") if output else ""
    if suffix == "csv" and "marks" in formats:
        raise typer.TyperException("several formats are CSV; add --format csv, marks or gradebook")
    return suffix if suffix in formats else "table"


@contextmanager
def writing_to(path: Path | None, *, is_for_people: bool) -> Iterator[TextIO]:
    """A file is its owner's alone, as the results are. After a failure it is as it was."""
    if path is None:
        if not is_for_people:
            options.export_as_utf8()
        yield sys.stdout
        return
    from maifi_udp.tournament.api.reading import is_marked_as_ours

    if path.is_file() and is_marked_as_ours(path):
        raise typer.TyperException(f"{path} holds results; give --output another file")
    try:
        with ExitStack() as stack:
            is_a_device = path.exists() and not path.is_file()
            new = path if is_a_device else stack.enter_context(replacing(path))
            yield stack.enter_context(
                open(
                    os.fspath(new),
                    "w",
                    encoding="utf-8",
                    errors="backslashreplace",
                    newline="\n",
                    opener=open_private,
                )
            )
    except OSError as error:
        problem = f"cannot write {path}: {error.strerror}"
        raise typer.TyperException(f"{problem}; close it, or give --output another file") from None
