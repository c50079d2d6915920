import csv
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.server.logs import log_to_stderr
from maifi_udp.text.wording import as_cell
from maifi_udp.tournament.errors import TournamentError

if TYPE_CHECKING:
    from maifi_udp.league.organising import League

league = typer.Typer(help="Run a standing league, to which teams upload their bots.")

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
    """Print a line `name,token` for each team. A team's earlier token stops working."""
    with _opened(file) as opened:
        tokens = opened.invite(names or ())
    rows = ((as_cell(name), token) for name, token in tokens.items())
    options.export_as_utf8()
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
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

    from maifi_udp.cli.tournament import Format, play_and_print
    from maifi_udp.league.final import FinalRound
    from maifi_udp.tournament import read_results

    with _opened(file) as opened:
        held = FinalRound(opened, db, keep_going=keep_going)
        if held.is_published():
            options.say("the final is published, and stays as it is")
            print(read_results(held.path))
            options.say(*(f"{name} is disqualified" for name in held.disqualified()))
            return
        tournament = asyncio.run(held.close_the_league(options.say_at_once, is_early_meant=now))
        play_and_print(tournament, Format.TABLE)
        held.publish()


@contextmanager
def _opened(file: Path) -> Iterator["League"]:
    from maifi_udp.league.organising import League

    with options.one_line_for(TournamentError), closing(League(file)) as opened:
        yield opened
