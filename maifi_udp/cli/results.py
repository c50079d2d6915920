import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.settings import Given, applied
from maifi_udp.text.wording import counted
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.judging import Comparing, Requirements
from maifi_udp.tournament.spec.checking import checked_flags

if TYPE_CHECKING:
    from maifi_udp.tournament.scoring.standings import Standings


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    HTML = "html"
    MARKS = "marks"


@with_flags(Comparing, Requirements)
def results(
    flags: Given,
    file: options.ResultsArgument,
    output_format: Annotated[
        Format,
        typer.Option(
            "--format",
            help="csv has a row for each game, and marks for each bot; html is a report.",
        ),
    ] = Format.TABLE,
    stage: options.StageOption = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a folder for each bot there, to hand to its team."),
    ] = None,
) -> None:
    """Print a tournament's results, even while it runs."""
    from maifi_udp.tournament.reports import checks, exports
    from maifi_udp.tournament.scoring.standings import compute_standings
    from maifi_udp.tournament.storage.results import open_results

    with options.one_line_for(TournamentError), open_results(file) as whole:
        kept, given = (
            whole if stage is None else whole.only(whole.stage(stage)),
            checked_flags(flags, Comparing, Requirements),
        )
        judging, requirements = applied(given, kept.judging), applied(given, Requirements())
        judging.comparisons(kept.bots)
        requirements.check_against(judging, kept.bots)
        if output_format is Format.CSV:
            exports.write_csv(kept, kept.bots.values(), sys.stdout)
            if not (requirements.require or feedback):
                return
        standings = compute_standings(kept, judging)
        _print(standings, output_format)
        if feedback is not None:
            from maifi_udp.tournament.reports.feedback import write_feedback

            write_feedback(standings, feedback)
            where = sys.stdout if output_format is Format.TABLE else sys.stderr
            print(f"\nfeedback for {counted(len(kept.bots), 'bot')}: {feedback}", file=where)
        if (feedback or output_format is Format.MARKS) and not kept.is_complete:
            options.complain("warning: some games have not been played, so these are not final")
        options.exit_if_unmet(checks.failures(requirements.require, standings))
        if requirements.require and output_format is Format.TABLE:
            print(checks.success(requirements.require, standings))


def _print(standings: "Standings", output_format: Format) -> None:
    from maifi_udp.tournament.reports import exports

    if output_format is Format.TABLE:
        from maifi_udp.cli.tables import plain_console, print_standings

        print(*standings.results.describe_games(), "", sep="\n")
        print_standings(plain_console(), standings)
    elif output_format is Format.JSON:
        print(json.dumps(exports.summary(standings), indent=2))
    elif output_format is Format.MARKS:
        exports.write_marks(standings, sys.stdout)
    elif output_format is Format.HTML:
        from maifi_udp.tournament.reports.report import Report, report_page

        sys.stdout.buffer.write(report_page(Report().data(standings)).encode())
