import sys
from functools import partial
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.drawing import LEGEND, draw, has_colour
from maifi_udp.tournament.errors import TournamentError


def replay(
    file: options.ResultsArgument,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Whose game.")],
    game: Annotated[int, typer.Option(min=1, help="Which game, from 1.")],
    last: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print only the last N boards.")
    ] = None,
    until: Annotated[
        int | None, typer.Option(min=1, metavar="MOVE", help="Stop after this move.")
    ] = None,
    position: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="MOVE",
            help="Print only the position before this move, as a board file with no flags.",
        ),
    ] = None,
    minefield: Annotated[
        bool,
        typer.Option("--minefield", help="Print only the mines, as a file for `serve --board`."),
    ] = False,
    run: Annotated[
        str | None,
        typer.Option(
            metavar="BOT",
            help="Deal the board again to this command or folder, and say where its play differs. "
            "It has the terminal and no clocks, so a debugger works.",
        ),
    ] = None,
) -> None:
    """Print one recorded game move by move, with the bot's output and a grade for each guess."""
    from maifi_udp.tournament.api.replaying import RecordedGame

    if (position is not None) + minefield + (last is not None or until is not None) > 1:
        raise typer.TyperException(
            "--position and --minefield each print one board file; give either alone"
        )
    if run is not None and (minefield or (position, last, until) != (None, None, None)):
        raise typer.TyperException("--run plays the whole game, and prints no board; give it alone")
    with options.one_line_for(TournamentError):
        recorded = RecordedGame(file, bot, game)
        if run is not None:
            from maifi_udp.system import loop
            from maifi_udp.tournament.api.settings import bot_from_text

            loop.run(recorded.play_again(bot_from_text(run), partial(print, flush=True)))
            return
        if minefield or position is not None:
            print("\n".join(recorded.position_before(position or 1)))
            return
        in_colour = partial(draw, colour=has_colour(sys.stdout))
        for text in recorded.story(in_colour, LEGEND, last=last, until=until):
            print(text)
