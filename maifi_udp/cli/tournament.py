import os
import shlex
import sys
import time
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.game.errors import RulesError
from maifi_udp.seeds import SeedError
from maifi_udp.textfile import UnreadableFile
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.setup import config as configs

_CLOCKS, _SCALE, _REMOTE = "Clocks", "Scale", "Remote entrants"


def tournament(
    file: Annotated[
        Path | None, typer.Argument(help="A TOML file of settings and bots; flags override it.")
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COMMAND",
            help="A bot, or `builtin:exact`, `builtin:simple` or `builtin:random`. Repeatable.",
        ),
    ] = None,
    games: Annotated[int | None, typer.Option(help="Games for each bot. Default: 1000.")] = None,
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The results file to make or to resume.")
    ] = None,
    redo: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Drop this bot's games, and replay.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Serve a live report on loopback while it runs.")
    ] = False,
    preset: options.PresetOption = None,
    width: options.WidthOption = None,
    height: options.HeightOption = None,
    mines: options.MinesOption = None,
    first_click: options.FirstClickOption = None,
    board: options.BoardOption = None,
    seed: options.SeedOption = None,
    move_time: Annotated[
        float | None,
        typer.Option(help="Seconds to open the next cell. Default: 5.", rich_help_panel=_CLOCKS),
    ] = None,
    game_time: Annotated[
        float | None, typer.Option(help="Seconds for a game. Default: 60.", rich_help_panel=_CLOCKS)
    ] = None,
    start_time: Annotated[
        float | None,
        typer.Option(help="Seconds to start up. Default: 30.", rich_help_panel=_CLOCKS),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(help="Bots running at once. Default: one per core.", rich_help_panel=_SCALE),
    ] = None,
    shard_games: Annotated[
        int | None,
        typer.Option(help="Games in one unit of work. Default: 200.", rich_help_panel=_SCALE),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="tcp://HOST:PORT", help="A Dask scheduler.", rich_help_panel=_SCALE),
    ] = None,
    remote: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A seat for a bot that runs elsewhere.", rich_help_panel=_REMOTE
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(help="Where their seats listen. Default: 127.0.0.1.", rich_help_panel=_REMOTE),
    ] = None,
    deadline: Annotated[
        float | None,
        typer.Option(help="Seconds until their unplayed games forfeit.", rich_help_panel=_REMOTE),
    ] = None,
    independent_boards: Annotated[
        bool,
        typer.Option(
            "--independent-boards", help="Give each bot boards of its own.", rich_help_panel=_REMOTE
        ),
    ] = False,
    trust: options.TrustOption = None,
) -> None:
    """Play bots on the same boards, and say which is better. With no bots: the built-in ones."""
    if os.name != "posix":
        raise typer.TyperException("running bots needs a POSIX system; on Windows, use WSL")
    from maifi_udp.cli.tournament_run import run
    from maifi_udp.tournament.setup.plan import make_plan

    with options.one_line_for(TournamentError, RulesError, SeedError, UnreadableFile):
        config, in_file = configs.read_toml(file) if file else (configs.Config(), [])
        flags = configs.from_flags(
            preset=preset,
            width=width,
            height=height,
            mines=mines,
            first_click=first_click,
            board=board,
            seed=seed,
            games=games,
            jobs=jobs,
            move_time=move_time,
            game_time=game_time,
            start_time=start_time,
            shard_games=shard_games,
            independent_boards=independent_boards or None,
            db=db,
            cluster=cluster,
            host=host,
            trust=trust or None,
            deadline=deadline,
            watch=watch or None,
        )
        config = config.overridden_by(flags)
        in_flags = [
            *map(configs.parse_bot_flag, bot or ()),
            *map(configs.remote_entrant, remote or ()),
        ]
        configs.check_distinct(in_flags)
        entrants = list({entrant.name: entrant for entrant in [*in_file, *in_flags]}.values())

        path = Path(config.db) if config.db else _unused_path()
        plan = make_plan(path, config, entrants, redo or [])
        finished = run(path, config, plan)
    if not finished:
        resume = _resume_command(sys.argv[1:] + ([] if config.db else ["--db", str(path)]))
        print(f"stopped; the games so far are kept. To resume:\n{resume}")
        raise typer.Exit(130)


def _unused_path() -> Path:
    stem = time.strftime("cup-%Y%m%d-%H%M%S")
    paths = (Path(f"{stem}.db" if copy == 1 else f"{stem}-{copy}.db") for copy in count(1))
    return next(path for path in paths if not path.exists())


def _resume_command(arguments: list[str]) -> str:
    """The same command without `--redo`, which would drop the new games too."""
    kept = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if "--redo" not in (before, word.partition("=")[0])
    ]
    return shlex.join(["maifi-udp", *kept])
