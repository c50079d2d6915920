import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.settings import Given, applied
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.judging import Comparing, Requirements
from maifi_udp.tournament.setup.settings import from_flags


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    HTML = "html"


@with_flags(Comparing, Requirements)
def results(
    flags: Given,
    file: options.ResultsArgument,
    output_format: Annotated[
        Format, typer.Option("--format", help="csv has a row for each game; html is a report.")
    ] = Format.TABLE,
) -> None:
    """Print a tournament's results, even while it runs."""
    from maifi_udp.cli.tables import plain_console, print_standings
    from maifi_udp.tournament.analysis.standings import compute_standings
    from maifi_udp.tournament.reports import checks, exports
    from maifi_udp.tournament.storage.results import open_results

    with options.one_line_for(TournamentError), open_results(file) as kept:
        given = from_flags(flags)
        judging, requirements = applied(given, kept.judging), applied(given, Requirements())
        judging.comparisons(kept.bots)
        requirements.check_against(judging, kept.bots)
        if output_format is Format.CSV:
            exports.write_csv(kept, sys.stdout)
            if not requirements.require:
                return
        standings = compute_standings(kept, judging)
        if output_format is Format.TABLE:
            print(f"{kept.describe_games()}\n")
            print_standings(plain_console(), kept, standings)
        elif output_format is Format.JSON:
            print(json.dumps(exports.summary(kept, standings), indent=2))
        elif output_format is Format.HTML:
            from maifi_udp.tournament.reports.report import Report, report_page

            sys.stdout.buffer.write(report_page(Report().data(kept, standings)).encode())
        options.exit_if_unmet(checks.failures(requirements.require, kept, standings))
