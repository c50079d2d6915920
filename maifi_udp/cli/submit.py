from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.tournament.errors import TournamentError


def submit(
    path: Annotated[Path, typer.Argument(help="Your bot's folder, archive or source file.")],
    to: Annotated[str, typer.Option(metavar="URL", help="The league's address.")],
    token: Annotated[
        str,
        typer.Option(
            envvar="MAIFI_TOKEN",
            show_default=False,
            help="Your team's token. Default: MAIFI_TOKEN.",
            show_envvar=False,
        ),
    ] = "",
) -> None:
    """Upload a bot to a league, and follow it until it has been scored.

    It exits with 0 if the version was accepted.
    """
    import asyncio

    from maifi_udp.league import submitting

    if not token.strip():
        raise typer.TyperException("your team's token is missing; set MAIFI_TOKEN, or give --token")
    with options.one_line_for(TournamentError):
        asyncio.run(submitting.submit(path, to, token.strip(), options.say_at_once))
