import csv
import json
import sys
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.tournament.errors import TournamentError

if TYPE_CHECKING:
    from maifi_udp.tournament.model.contest import Contest, Entry
    from maifi_udp.tournament.storage.reader import ResultsFile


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
    save_positions: Annotated[
        Path | None,
        typer.Option(metavar="OUT.npz", help="Write every position as NumPy arrays, for training."),
    ] = None,
) -> None:
    """Grade every guess against the exact odds, and say why each bot loses."""
    from maifi_udp.cli.progress import progress
    from maifi_udp.tournament.analysis.review import Review, games_to_review, review_in_pieces
    from maifi_udp.tournament.reports import reviews
    from maifi_udp.tournament.reports.review_table import print_review
    from maifi_udp.tournament.reports.tables import plain_console
    from maifi_udp.tournament.storage.reader import open_results

    with options.one_line_for(TournamentError), open_results(file) as opened:
        if save_positions is not None:
            _check_it_can_be_saved(save_positions)
        results = opened.load().in_stage(stage)
        names = list(dict.fromkeys(bot or results.bots))
        bots, review, saved = [results.bot(name) for name in names], Review(names), 0
        if save_boards is not None:
            options.make_folder(save_boards)
        rows = csv.writer(sys.stdout, lineterminator="\n")
        if output_format is Format.CSV:
            rows.writerow(reviews.CSV_COLUMNS)
            sys.stdout.flush()  # Else each fork would hold a copy of it.

        with progress("games graded", games_to_review(results)) as update:
            pieces = review_in_pieces(
                opened, results, bots, wants_positions=save_boards is not None
            )
            for done, totals, findings in pieces:
                review.add(totals)
                for finding in findings:
                    if output_format is Format.CSV:
                        rows.writerow(reviews.csv_row(results, finding))
                    if save_boards is not None and finding.position is not None:
                        reviews.save_position(save_boards, results, finding)
                        saved += 1
                update(done)

        # Only now: NumPy starts threads, and the graders are forks.
        positions = (
            _save_positions(save_positions, opened, results, bots) if save_positions else None
        )
        notes = [f"note: {caveat}" for caveat in reviews.caveats(results, review)]
        if output_format is Format.TABLE:
            print_review(plain_console(sys.stdout), opened, results, review)
        elif output_format is Format.JSON:
            print(json.dumps(reviews.summary(results, review), indent=2))
            notes = []
    if save_boards is not None:
        notes.append(f"positions saved in {save_boards}: {saved}")
    if positions is not None:
        notes.append(f"positions saved in {save_positions}: {positions}")
    for note in notes:
        print(note, file=sys.stdout if output_format is Format.TABLE else sys.stderr)


def _check_it_can_be_saved(path: Path) -> None:
    if path.suffix != ".npz":  # It could be the results file, by a slip.
        raise TournamentError(f"--save-positions writes an .npz file; name it {path.stem}.npz")
    if find_spec("numpy") is None:
        raise TournamentError(
            '--save-positions needs NumPy; in the project\'s folder, run: pip install ".[gym]"'
        )
    options.make_folder(path.parent)


def _save_positions(
    path: Path, file: "ResultsFile", results: "Contest", bots: list["Entry"]
) -> int:
    from maifi_udp.cli.progress import progress
    from maifi_udp.tournament.reports.positions import save_positions

    try:
        with progress("games saved", sum(results.sheets[bot.name].games for bot in bots)) as update:
            return save_positions(path, file, results, bots, update)
    except OSError as error:
        raise TournamentError(f"cannot write {path}: {error.strerror}; give another path") from None
