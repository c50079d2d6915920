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
from maifi_udp.game.errors import RulesError
from maifi_udp.seeds import SeedError
from maifi_udp.settings import Given
from maifi_udp.text.files import UnreadableFile
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.entrants import Entrant
from maifi_udp.tournament.spec.settings import GROUPS, from_flags


@with_flags(*GROUPS)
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
    redo: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Drop this bot's games, and replay.")
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Take this bot out of the file.")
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
    from maifi_udp.tournament.spec import entering
    from maifi_udp.tournament.spec.contest_file import Contest, read_toml

    with options.one_line_for(TournamentError, RulesError, SeedError, UnreadableFile):
        contest = read_toml(file) if file else Contest({}, [], [])
        flags = from_flags(flags)
        in_flags: list[Entrant] = [
            *map(entering.parse_bot_flag, bot or ()),
            *map(entering.remote_entrant, remote or ()),
        ]
        entering.check_distinct(in_flags)
        by_name = {entrant.name: entrant for entrant in [*contest.entrants, *in_flags]}
        contest = contest._replace(entrants=list(by_name.values()))

        db = flags.get("db") or contest.keys.get("db")
        if db is None and file and (contest.stages or "submissions" in contest.keys):
            db = file.with_suffix(".db")  # So that the same command goes on with the same contest.
        path = Path(db) if db else _unused_path()
        plan = make_plan(path, contest, flags, redo or [], list(dict.fromkeys(remove or ())), file)
        failed_checks = run(plan)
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
