import csv
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.server.logs import log_to_stderr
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
) -> None:
    """Take uploads, score them and serve the pages, until Ctrl-C."""
    import asyncio

    from maifi_udp.cli.tournament import cancelled_by_a_signal
    from maifi_udp.transport.bind import BindError

    async def run(opened: "League") -> None:
        with cancelled_by_a_signal():
            await opened.serve(host.strip("[]"), port, options.say_at_once, warn)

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
    from maifi_udp.tournament.reports.exports import as_cell

    with _opened(file) as opened:
        tokens = opened.invite(names or ())
    rows = ((as_cell(name), token) for name, token in tokens.items())
    options.export_as_utf8()
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    if not tokens:
        options.complain("the whole roster has been invited; for a new token, name the student")


@league.command()
def remove(file: _File, names: Annotated[list[str], typer.Argument(help="The teams.")]) -> None:
    """Take teams out of the table and the final. Inviting one again brings its versions back."""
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
) -> None:
    """Close the uploads for good, and play every active version on one fresh series of boards."""
    import asyncio

    from maifi_udp.cli.tournament import Format, play_and_print

    with _opened(file) as opened:
        spec = asyncio.run(opened.freeze(options.say_at_once, **{"db": db} if db else {}))
        play_and_print(spec, Format.TABLE)
        opened.publish(Path(spec.db or ""))


@contextmanager
def _opened(file: Path) -> Iterator["League"]:
    from maifi_udp.league.organising import League

    with options.one_line_for(TournamentError), closing(League(file)) as opened:
        yield opened
