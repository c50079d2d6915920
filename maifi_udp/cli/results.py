import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.wording import counted


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    HTML = "html"


def results(
    file: options.ResultsArgument,
    output_format: Annotated[
        Format, typer.Option("--format", help="csv has a row for each game; html is a report.")
    ] = Format.TABLE,
) -> None:
    """Print a tournament's results, even while it runs."""
    from maifi_udp.cli.tables import plain_console, print_standings
    from maifi_udp.tournament.analysis.standings import compute_standings
    from maifi_udp.tournament.reports import exports, report
    from maifi_udp.tournament.storage.results import open_results

    with options.one_line_for(TournamentError), open_results(file) as kept:
        if output_format is Format.TABLE:
            print(f"{counted(kept.games, 'game')} of {kept.terms.describe_board()}\n")
            print_standings(plain_console(), kept)
        elif output_format is Format.JSON:
            print(json.dumps(exports.summary(kept, compute_standings(kept)), indent=2))
        elif output_format is Format.CSV:
            exports.write_csv(kept, sys.stdout)
        else:
            sys.stdout.buffer.write(report.report_page(report.report_data(kept)).encode())
