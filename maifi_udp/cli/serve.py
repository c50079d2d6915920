import os
from contextlib import ExitStack
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import MAX_SIDE, resolve
from maifi_udp.protocol.patience import DEFAULT_POLL_SECONDS
from maifi_udp.server.logs import log_to_stderr
from maifi_udp.service.server import GameService, Settings
from maifi_udp.service.table import Limits
from maifi_udp.settings import Given, applied
from maifi_udp.settings.board import BoardSettings, XAxis
from maifi_udp.settings.network import TrustSettings, trust_in
from maifi_udp.text.files import UnreadableFile
from maifi_udp.text.seeds import SeedError
from maifi_udp.transport.bind import BindError

_NETWORK = "Network"
_PLAY = "Play"
_LIMITS = "Limits"


class Game(StrEnum):
    MINESWEEPER = "minesweeper"
    SUDOKU = "sudoku"


@with_flags(TrustSettings, BoardSettings)
def serve(
    given: Given,
    game: Annotated[Game, typer.Option(help="The game to serve.")] = Game.MINESWEEPER,
    host: Annotated[
        str,
        typer.Option(
            "--host",
            "--ip",
            "-i",
            metavar="HOST",
            help="An IPv4 or IPv6 address, or a name. `localhost` and `::` listen on both.",
            rich_help_panel=_NETWORK,
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int,
        typer.Option(
            "--port",
            "-p",
            min=0,
            max=65535,
            help="For UDP and HTTP; 0 picks a free one.",
            rich_help_panel=_NETWORK,
        ),
    ] = 8080,
    http_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Put HTTP on another port.", rich_help_panel=_NETWORK),
    ] = None,
    no_http: Annotated[
        bool, typer.Option("--no-http", help="Serve UDP alone.", rich_help_panel=_NETWORK)
    ] = False,
    no_watch: Annotated[
        bool, typer.Option("--no-watch", help="Turn the web page off.", rich_help_panel=_NETWORK)
    ] = False,
    busy_poll_us: Annotated[
        int,
        typer.Option(
            min=0,
            max=1_000_000,
            help="Microseconds to poll for the next request before sleeping; 0 never polls.",
            rich_help_panel=_NETWORK,
        ),
    ] = round(DEFAULT_POLL_SECONDS * 1e6),
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Give each session this many games, and then the state none.",
            rich_help_panel=_PLAY,
        ),
    ] = None,
    x_axis: Annotated[
        XAxis, typer.Option(help="What x counts.", rich_help_panel=_PLAY)
    ] = XAxis.COLUMN,
    no_auto_deal: Annotated[
        bool, typer.Option("--no-auto-deal", help="Deal only on NewGame.", rich_help_panel=_PLAY)
    ] = False,
    no_action_replies: Annotated[
        bool,
        typer.Option(
            "--no-action-replies",
            help="Over UDP, do not answer an accepted action that has no id.",
            rich_help_panel=_PLAY,
        ),
    ] = False,
    idle_timeout: Annotated[
        float,
        typer.Option(
            help="Seconds until an idle session is dropped.",
            callback=options.positive_seconds,
            rich_help_panel=_LIMITS,
        ),
    ] = Limits.idle_timeout,
    max_sessions: Annotated[
        int, typer.Option(min=1, help="Sessions held at once.", rich_help_panel=_LIMITS)
    ] = Limits.max_sessions,
    max_cells: Annotated[
        int, typer.Option(min=1, help="Cells, summed over all boards.", rich_help_panel=_LIMITS)
    ] = Limits.max_cells,
    max_side: Annotated[
        int,
        typer.Option(min=1, max=MAX_SIDE, help="A board's longest side.", rich_help_panel=_LIMITS),
    ] = MAX_SIDE,
    state: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the sessions in this file, across restarts."),
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Log each new session, error and finished game.")
    ] = False,
    no_threading: Annotated[
        bool, typer.Option("--no-threading", help="No effect; MinesweeperAPI has this flag.")
    ] = False,
) -> None:
    """Serve games over UDP and HTTP, until Ctrl-C."""
    from maifi_udp.server.host import HostedGame, Listen, run

    if no_http and http_port is not None:
        raise typer.TyperException("--http-port conflicts with --no-http; leave one out")
    try:
        trust = trust_in(given.get("trust"))
    except ValueError as error:
        raise typer.TyperException(f"--trust: {error}") from None
    listen = Listen(
        host=host.strip("[]"),
        port=port,
        http=not no_http,
        http_port=http_port,
        trust=trust,
        # On a single core, polling only keeps the client from running.
        poll_seconds=busy_poll_us / 1e6 if os.cpu_count() != 1 else 0.0,
    )

    board = applied(given, BoardSettings())
    hosted: HostedGame
    log_to_stderr(verbose=verbose)
    on_exit = ExitStack()
    if game is Game.SUDOKU:
        from maifi_udp.server.sudoku import HostedSudoku

        if board != BoardSettings() or games is not None or state is not None:
            raise typer.TyperException(
                "--games, --state and the board flags are for Minesweeper; "
                "a Sudoku client sends its own in NewSudoku"
            )
        hosted = HostedSudoku(watch=not no_watch)
    else:
        from maifi_udp.server.minesweeper import HostedMinesweeper

        with options.one_line_for(RulesError, SeedError, UnreadableFile):
            series = board.series()
            rules = resolve(**board.rule_arguments(), seeded=series is not None, max_side=max_side)
        if (cells := rules.outline.width * rules.outline.height) > max_cells:
            raise typer.TyperException(f"one board has {cells} cells; raise --max-cells")
        settings = Settings(
            rules=rules,
            series=series,
            games=games,
            x_is_row=x_axis is XAxis.ROW,
            auto_deal=not no_auto_deal,
            max_side=max_side,
            limits=Limits(
                idle_timeout=idle_timeout, max_sessions=max_sessions, max_cells=max_cells
            ),
        )
        if state is None:
            service = GameService(settings, listen.trust.untrusted_source)
        else:
            from maifi_udp.server.state.file import StateError
            from maifi_udp.server.state.service import DurableService

            with options.one_line_for(StateError):
                service = DurableService(
                    settings, listen.trust.untrusted_source, state, perf_counter()
                )
            on_exit.callback(service.shut_down)
            listen = replace(listen, cookie_key=service.cookie_key)
        hosted = HostedMinesweeper(
            service, action_replies=not no_action_replies, watch=not no_watch
        )

    with on_exit, options.one_line_for(BindError):
        run(hosted, listen, announce=lambda text: print(text, flush=True))
