"""The `maifi-udp` command. Each module parses, wires and prints one subcommand."""

import gc
import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer

from maifi_udp import __version__, core
from maifi_udp.cli.help import tidy
from maifi_udp.cli.options import complain

_GROUPS = {
    "Compare bots": ("compare", "tournament", "results", "analyze", "replay", "boards"),
    "Serve games": ("serve", "play"),
    "Enter a contest": ("init", "check", "submit"),
    "Run a contest": ("match", "league", "verify"),
}
#: Each with its group in the help.
COMMANDS = {name: group for group, names in _GROUPS.items() for name in names}


def make_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    """Each command is the function or the group of its name, in the module of its name."""
    app = typer.Typer(
        add_completion=commands is COMMANDS,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top_level)
    for name in commands:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=COMMANDS[name])
        else:
            app.command(rich_help_panel=COMMANDS[name])(command)
    return app


def make_command(commands: Iterable[str] = COMMANDS) -> Any:
    """The app as Typer builds it, with its help laid out."""
    tidy(built := typer.main.get_command(make_app(commands)))
    return built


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
    """Where Minesweeper bots play and are measured.

    To see a first verdict, run `maifi-udp tournament`. Each command has its own `--help`.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name may not fit the terminal's encoding. And under PYTHONUNBUFFERED each row of an
        # export would be a system call; whatever must show at once is flushed.
        sys.stdout.reconfigure(errors="backslashreplace", write_through=False)
    try:
        arguments = sys.argv[1:] or ["--help"]
        # Loading the other commands would take longer than some of them run.
        command = make_command(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
        gc.freeze()  # Spares every later collection, and the exit, a walk through the modules.
        status = command(arguments, prog_name="maifi-udp", standalone_mode=False)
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
