from enum import StrEnum
from typing import Annotated

import typer

from maifi_udp.boardfiles import read_board
from maifi_udp.cli import options
from maifi_udp.sdk.errors import MaifiError
from maifi_udp.seeds import SeedError, checked_seed, series_seed
from maifi_udp.textfile import UnreadableFile

_SERVER = "Server"


class BotName(StrEnum):
    RANDOM = "random"
    SIMPLE = "simple"
    EXACT = "exact"


def play(
    bot: Annotated[BotName, typer.Option(help="The reference bot that plays.")] = BotName.EXACT,
    games: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many. Default: 100, or with MAIFI_SESSION set, until none are left."
        ),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Draw the board as it goes.")] = False,
    host: Annotated[
        str | None, typer.Option(help="Default: MAIFI_HOST, or 127.0.0.1.", rich_help_panel=_SERVER)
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
    preset: options.PresetOption = None,
    width: options.WidthOption = None,
    height: options.HeightOption = None,
    mines: options.MinesOption = None,
    first_click: options.FirstClickOption = None,
    board: options.BoardOption = None,
    seed: options.SeedOption = None,
) -> None:
    """Play a reference bot against a running server. Board flags left out take the server's."""
    from maifi_udp.bots import BOTS, play_game
    from maifi_udp.cli.play_display import PlayDisplay
    from maifi_udp.sdk.client import Client

    with (
        options.one_line_for(MaifiError, SeedError, UnreadableFile),
        Client(host, port, timeout=timeout) as client,
    ):
        grid = read_board(board)
        games = games or (None if client.session else 100)
        with PlayDisplay(bot, games) as display:
            while display.played != games:
                info = client.new_game(
                    preset,
                    width=width,
                    height=height,
                    mines=mines,
                    first_click=first_click,
                    seed=None
                    if seed is None
                    else series_seed(checked_seed(seed), display.played + 1),
                    shape=grid.shape,
                    minefield=grid.minefield,
                )
                if info.state == "none":
                    break
                last = play_game(client, BOTS[bot], info, display.show if show else None)
                display.count(last)
