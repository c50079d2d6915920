from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.tournament.errors import TournamentError


def check(
    path: Annotated[
        Path, typer.Argument(help="The folder, archive or source file that you will hand in.")
    ],
    contest: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Use this contest's commands, provided files, stages, clocks and limits. Its "
            "entries, roster, board files, mounts and seed may be missing.",
        ),
    ] = None,
    sandbox: Annotated[
        bool | None,
        typer.Option(
            "--sandbox/--no-sandbox",
            help="Default: the sandbox, where there is one, unless the contest turns it off.",
        ),
    ] = None,
) -> None:
    """Build a bot as a contest would, play a few games, and say what is wrong with it.

    It exits with 0 if the bot finished a game in every stage, and else with 1.
    """
    from maifi_udp.system import loop
    from maifi_udp.tournament.api.home_check import check_at_home

    with options.one_line_for(TournamentError):
        name = loop.run(check_at_home(path, contest, sandbox=sandbox, say=options.say_at_once))
    options.say(f"{name} would play")
