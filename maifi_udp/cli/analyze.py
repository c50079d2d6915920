import csv
import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.tournament.errors import TournamentError


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def analyze(
    file: options.ResultsArgument,
    bot: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this bot. Repeatable.")
    ] = None,
    stage: options.StageOption = None,
    output_format: Annotated[
        Format, typer.Option("--format", help="csv has a row for each guess.")
    ] = Format.TABLE,
    save_boards: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the position before each certain mistake there."),
    ] = None,
) -> None:
    """Grade every guess against the exact odds, and say why each bot loses."""
    from maifi_udp.cli.analysis_table import print_review
    from maifi_udp.cli.progress import progress
    from maifi_udp.tournament.analysis.review import Review, games_to_review, review_in_pieces
    from maifi_udp.tournament.reports import reviews
    from maifi_udp.tournament.storage.results import open_results

    with options.one_line_for(TournamentError), open_results(file) as whole:
        results = whole if stage is None else whole.only(whole.stage(stage))
        names = list(dict.fromkeys(bot or results.bots))
        bots, review, saved = [results.bot(name) for name in names], Review(names), 0
        if save_boards is not None:
            options.make_folder(save_boards)
        rows = csv.writer(sys.stdout, lineterminator="\n")
        if output_format is Format.CSV:
            rows.writerow(reviews.CSV_COLUMNS)
            sys.stdout.flush()  # Else each fork would hold a copy of it.

        with progress("games graded", games_to_review(results)) as update:
            pieces = review_in_pieces(results, bots, wants_positions=save_boards is not None)
            for done, totals, findings in pieces:
                review.add(totals)
                for finding in findings:
                    if output_format is Format.CSV:
                        rows.writerow(reviews.csv_row(results, finding))
                    if save_boards is not None and finding.position is not None:
                        reviews.save_position(save_boards, results, finding)
                        saved += 1
                update(done)

        notes = [f"note: {caveat}" for caveat in reviews.caveats(results, review)]
        if output_format is Format.TABLE:
            print_review(results, review)
        elif output_format is Format.JSON:
            print(json.dumps(reviews.summary(results, review), indent=2))
            notes = []
    if save_boards is not None:
        notes.append(f"positions saved in {save_boards}: {saved}")
    for note in notes:
        print(note, file=sys.stdout if output_format is Format.TABLE else sys.stderr)
