from enum import StrEnum
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.sdk.errors import MaifiError
from maifi_udp.settings import Given
from maifi_udp.settings.board import BoardSettings
from maifi_udp.text.files import UnreadableFile
from maifi_udp.text.seeds import SeedError, series_seed

_SERVER = "Server"


class BotName(StrEnum):
    RANDOM = "random"
    SIMPLE = "simple"
    EXACT = "exact"
    DEEP = "deep"


@with_flags(
    BoardSettings, defaults=dict.fromkeys(("preset", "first_click", "seed"), "the server's")
)
def play(
    given: Given,
    bot: Annotated[BotName, typer.Option(help="The reference bot that plays.")] = BotName.EXACT,
    effort: Annotated[
        str | None,
        typer.Option(metavar="N", help="For deep: search about N times as long, from 0.1 to 100."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many. Default: 100, or with MAIFI_SESSION set, until none are left."
        ),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Draw the board as it goes.")] = False,
    host: Annotated[
        str | None,
        typer.Option(
            metavar="HOST", help="Default: MAIFI_HOST, or 127.0.0.1.", rich_help_panel=_SERVER
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option("--port", "-p", help="Default: MAIFI_PORT, or 8080.", rich_help_panel=_SERVER),
    ] = None,
    timeout: Annotated[
        float,
        typer.Option(
            help="Seconds to wait for a reply.",
            callback=options.positive_seconds,
            rich_help_panel=_SERVER,
        ),
    ] = 10.0,
) -> None:
    """Play a reference bot against a running server.

    With MAIFI_SESSION set, it first plays on with any game that is under way there, unless a flag
    asks for a kind of board.
    """
    from maifi_udp.bots import play_game, with_options
    from maifi_udp.cli.play_display import PlayDisplay
    from maifi_udp.sdk.client import Client

    with options.one_line_for(ValueError):
        player = with_options(bot, [] if effort is None else ["--effort", effort])
    with (
        options.one_line_for(MaifiError, SeedError, UnreadableFile),
        Client(host, port, timeout=timeout) as client,
    ):
        board = BoardSettings(**given)
        rules = board.rule_arguments()
        series = board.series()
        games = games or (None if client.session else 100)
        # After a restart its session may have a game under way, which `NewGame` would resign.
        may_pick_up = client.session is not None and not given
        with PlayDisplay(bot, games) as display:
            while display.played != games:
                seed = None if series is None else series_seed(series, display.played + 1)
                info = client.game_info() if may_pick_up else None
                may_pick_up = False
                if info is None or info.state != "inprogress":
                    info = client.new_game(**rules, seed=seed)
                if info.state == "none":
                    break
                last = play_game(client, player, info, display.show if show else None)
                display.count(last)
