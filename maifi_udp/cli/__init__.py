"""The `maifi-udp` command. Each module parses, wires and prints one subcommand."""

import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from maifi_udp import __version__, core
from maifi_udp.cli.options import complain

COMMANDS = (
    *("serve", "play", "tournament", "results", "analyze", "replay", "verify", "boards"),
    *("init", "check", "league", "submit"),
)


def make_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    """Each command is the function or the group of its name, in the module of its name."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top_level)
    for name in commands:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"maifi-udp {__version__}\n{core.description()}")
        raise typer.Exit


def _top_level(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            help="Print the version, and which core runs.",
            callback=_print_version,
            is_eager=True,
        ),
    ] = False,
) -> None:
    """Where Minesweeper bots play and are measured. Try `maifi-udp tournament`."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name may not fit the terminal's encoding. And under PYTHONUNBUFFERED each row of an
        # export would be a system call; whatever must show at once is flushed.
        sys.stdout.reconfigure(errors="backslashreplace", write_through=False)
    try:
        arguments = sys.argv[1:] or ["--help"]
        # Loading the other commands would take longer than some of them run.
        app = make_app(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
        status = app(arguments, prog_name="maifi-udp", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        complain(error.format_message())
        status = error.exit_code
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # That one is normal, as in `| head`.
            complain(str(error))
        # Else Python would try to flush again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    sys.exit(status)
