import os
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.starters import Language, files_for
from maifi_udp.system.shell import as_a_command


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    language: Annotated[
        Language, typer.Option(case_sensitive=False, help="What it is written in.")
    ] = Language.PYTHON,
) -> None:
    """Write a small bot that builds and plays, to start your own from."""
    files = files_for(language)
    for name in files:
        if os.path.lexists(folder / name):
            raise typer.TyperException(f"{folder / name} is there already; give a new folder")
    options.make_folder(folder)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    options.say(
        f"wrote {', '.join(files)} in {folder}",
        f"try it with: {as_a_command(['maifi-udp', 'check', str(folder)])}",
    )
