import csv
import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.tournament import Format
from maifi_udp.server.logs import log_to_stderr
from maifi_udp.text.wording import as_cell, counted
from maifi_udp.tournament.errors import TournamentError

if TYPE_CHECKING:
    from maifi_udp.league.organising import League

league = typer.Typer(help="Run a standing league, to which teams upload their bots.")

# How close a new name must be to a team's, from 0 to 1, to be a likely typo.
_ALIKE = 0.8
_File = Annotated[Path, typer.Argument(help="A contest file, with a `[league]` table.")]


@league.command()
def serve(
    file: _File,
    host: Annotated[str, typer.Option(metavar="HOST", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8000,
    forget_missing: Annotated[
        bool,
        typer.Option("--forget-missing", help="Start without the uploads that are lost for good."),
    ] = False,
) -> None:
    """Take uploads, score them and serve the pages, until Ctrl-C."""
    import asyncio

    from maifi_udp.cli.tournament import cancelled_by_a_signal
    from maifi_udp.transport.bind import BindError

    async def run(opened: "League") -> None:
        with cancelled_by_a_signal():
            await opened.serve(
                host.strip("[]"), port, options.say_at_once, warn, forgets_missing=forget_missing
            )

    def warn(line: str) -> None:
        options.complain(f"warning: {line}")

    log_to_stderr(verbose=False)
    logging.getLogger("maifi_udp.league").setLevel(logging.INFO)
    with _opened(file) as opened, options.one_line_for(BindError), suppress(asyncio.CancelledError):
        asyncio.run(run(opened))


@league.command()
def invite(
    file: _File,
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Default: each student of the roster who has no token yet."),
    ] = None,
) -> None:
    """Print a line `name,token` for each team. A team's earlier token stops working.

    On standard error it says for each name whether that made a new team or replaced a token.
    """
    with _opened(file) as opened:
        known = set(opened.registry.team_ids())
        present = opened.registry.teams()
        tokens = opened.invite(names or ())
    rows = ((as_cell(name), token) for name, token in tokens.items())
    options.export_as_utf8()
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    sys.stdout.flush()
    for name in tokens:
        if name in present:
            line = f"replaced the token of {name}, whose old one no longer works"
        elif name in known:
            line = f"brought back {name}, with a new token"
        else:
            line = f"made the new team {name}"
            if names and (alike := get_close_matches(name, present, 1, _ALIKE)):
                line += f"; if you meant {alike[0]}, take it out with league remove"
        options.complain(line)
    if not tokens:
        options.complain("the whole roster has been invited; for a new token, name the student")


@league.command()
def remove(file: _File, names: Annotated[list[str], typer.Argument(help="The teams.")]) -> None:
    """Take teams out of the table and the final. Inviting one again brings its versions back.

    Once the final is published, a team that is removed stays in it, marked as disqualified.
    """
    with _opened(file) as opened:
        opened.remove(names)
    options.say(*(f"{name} is removed" for name in names))


@league.command()
def status(
    file: _File,
    output_format: Annotated[
        Format, typer.Option("--format", help="How to print it.")
    ] = Format.TABLE,
) -> None:
    """List each team's uploads, active version and last activity, and the queue and the disk."""
    from maifi_udp.cli.league_display import print_status
    from maifi_udp.league.status import status_of

    with _opened(file) as opened:
        found = status_of(opened, time.time())
    if output_format is Format.JSON:
        print(json.dumps(found, indent=2))
    else:
        print_status(found)


@league.command()
def backup(
    file: _File,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put NAME.league.")],
) -> None:
    """Make a whole, checked copy of the league's folder, even while the league runs.

    It takes the place of an earlier backup in DIR. To restore it, stop the league, and put the copy
    in the place of the league's own folder.
    """
    from maifi_udp.league.backup import back_up

    with options.one_line_for(TournamentError):
        copy, uploads = back_up(file, folder)
    options.say(f"backed up and checked, with {counted(uploads, 'upload')}: {copy}")


@league.command()
def final(
    file: _File,
    db: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The results file. Default: the league's name, with .db."
        ),
    ] = None,
    now: Annotated[
        bool, typer.Option("--now", help="Close the league even though closes_at is still ahead.")
    ] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Let the versions that cannot be played forfeit.")
    ] = False,
) -> None:
    """Close the uploads for good, and play every active version on one fresh series of boards.

    It first checks that each of them is there, and that this machine can start it. Once the final
    is published, the command only prints it.
    """
    import asyncio

    from maifi_udp.cli.tournament import play_and_print
    from maifi_udp.league.final import FinalRound
    from maifi_udp.tournament import read_results

    with _opened(file) as opened:
        held = FinalRound(opened, db, keep_going=keep_going)
        if held.is_published():
            options.say("the final is published, and stays as it is")
            print(read_results(held.path))
            options.say(*(f"{name} is disqualified" for name in held.disqualified()))
        else:
            closing_it = held.close_the_league(options.say_at_once, is_early_meant=now)
            play_and_print(asyncio.run(closing_it), Format.TABLE)
            held.publish()
        match held.winners():
            case []:
                options.say("no team has won")
            case [winner]:
                options.say(f"{winner} wins the league")
            case winners:
                options.say(f"the games cannot tell these winners apart: {', '.join(winners)}")


@contextmanager
def _opened(file: Path) -> Iterator["League"]:
    from maifi_udp.league.organising import League

    with options.one_line_for(TournamentError), closing(League(file)) as opened:
        yield opened
