import os
import shlex
import sys
import time
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.settings import Given
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.spec.bots import Bot, check_distinct, parse_bot_flag
from maifi_udp.tournament.spec.checking import checked_flags
from maifi_udp.tournament.spec.settings import Spec


@with_flags(Spec)
def tournament(
    flags: Given,
    file: Annotated[
        Path | None, typer.Argument(help="A TOML file of settings and bots; flags override it.")
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COMMAND",
            help="A bot, or `builtin:` and `deep`, `exact`, `simple` or `random`. Repeatable.",
        ),
    ] = None,
    remote: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A seat for a bot that runs elsewhere.",
            rich_help_panel="Remote entrants",
        ),
    ] = None,
) -> None:
    """Play bots on the same boards, and say which is better. With no bots: three built-in ones."""
    if os.name != "posix":
        raise typer.TyperException("running bots needs a POSIX system; on Windows, use WSL")
    from maifi_udp.cli.tournament_run import run
    from maifi_udp.tournament.engine.plan import make_plan
    from maifi_udp.tournament.spec.contest_file import read_contest

    with options.one_line_for(TournamentError):
        keywords = checked_flags(flags, Spec)
        bots = [
            *map(parse_bot_flag, bot or ()),
            *((name, Bot(remote=True)) for name in remote or ()),
        ]
        check_distinct(name for name, _ in bots)
        keywords["bots"] = dict(bots)
        keywords = read_contest(file, keywords) if file else keywords
        db = keywords.get("db")
        if db is None and file and (keywords["stages"] or "submissions" in keywords):
            db = file.with_suffix(".db")  # So that the same command goes on with the same contest.
        path = Path(db) if db else _unused_path()
        failed_checks = run(make_plan(Spec(**keywords), path))
    if failed_checks is None:
        resume = _resume_command(sys.argv[1:] + ([] if db else ["--db", str(path)]))
        print(f"stopped; the games so far are kept. To resume:\n{resume}")
        raise typer.Exit(130)
    options.exit_if_unmet(failed_checks)


def _unused_path() -> Path:
    stem = time.strftime("cup-%Y%m%d-%H%M%S")
    paths = (Path(f"{stem}.db" if copy == 1 else f"{stem}-{copy}.db") for copy in count(1))
    return next(path for path in paths if not path.exists())


def _resume_command(arguments: list[str]) -> str:
    """The same command without `--redo`, which would drop the new games too, or `--remove`."""
    kept = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if {"--redo", "--remove"}.isdisjoint((before, word.partition("=")[0]))
    ]
    return shlex.join(["maifi-udp", *kept])
