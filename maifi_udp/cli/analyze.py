import csv
import json
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.output import OutputOption, format_by_suffix, writing_to
from maifi_udp.tournament.errors import TournamentError

if TYPE_CHECKING:
    from maifi_udp.tournament.api.analyzing import Review


_CHOSEN_AGAINST_IT = "they were chosen for its mistakes: use them to test a bot, not to rank two"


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
        Format | None,
        typer.Option(
            "--format",
            help="csv has a row for each guess. Default: table, or what the name of `--output` "
            "ends in.",
        ),
    ] = None,
    output: OutputOption = None,
    save_boards: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write the position before each certain mistake there, as a new board file.",
        ),
    ] = None,
    save_positions: Annotated[
        Path | None,
        typer.Option(metavar="OUT.npz", help="Write every position as NumPy arrays, for training."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes at once. Default: one per core.")
    ] = None,
) -> None:
    """Grade every guess against the exact odds, and say why each bot loses.

    It lists each bot's five worst mistakes, by the risk that it could have spared itself. Each
    stage gets tables of its own. It keeps about 40 bytes for each game, or twice that with stages.
    """
    from maifi_udp.cli.progress import progress
    from maifi_udp.tournament.api.analyzing import open_review, print_review, reviews
    from maifi_udp.tournament.api.terminal import plain_console

    output_format = output_format or Format(format_by_suffix(output, list(Format)))
    with (
        options.one_line_for(TournamentError),
        open_review(file, bot or (), stage) as review,
        writing_to(output, is_for_people=output_format is Format.TABLE) as out,
    ):
        if save_positions is not None:
            _check_it_can_be_saved(save_positions)
        contest = review.contest
        rows = csv.writer(out, lineterminator="\n")
        saved = 0
        notes = []
        if save_boards is not None:
            options.make_folder(save_boards)
        if output_format is Format.CSV:
            print(reviews.csv_header(contest), file=out)
        with progress("games graded", review.games) as update:
            for done, findings in review.grade(jobs, wants_positions=save_boards is not None):
                for finding in findings:
                    if output_format is Format.CSV:
                        rows.writerow(reviews.csv_row(contest, finding))
                    if save_boards is not None and finding.position is not None:
                        reviews.save_position(save_boards, contest, finding)
                        saved += 1
                update(done)
        if save_boards is not None:
            notes.append(f"positions saved in {save_boards}: {saved}")
            if saved:
                notes.append(_CHOSEN_AGAINST_IT)
        if save_positions is not None:
            notes.append(
                f"positions saved in {save_positions}: {_save_positions(save_positions, review)}"
            )
        if output_format is Format.TABLE:
            print_review(plain_console(out), review)
        elif output_format is Format.JSON:
            print(json.dumps(reviews.summary(review), indent=2), file=out)
        else:
            notes += (f"note: {caveat}" for caveat in reviews.caveats(review))
    options.say(*notes, aside=output_format is not Format.TABLE)


def _check_it_can_be_saved(path: Path) -> None:
    if path.suffix != ".npz":  # It could be the results file, by a slip.
        raise typer.TyperException(f"--save-positions writes an .npz file; name it {path.stem}.npz")
    if find_spec("numpy") is None:
        raise typer.TyperException(
            '--save-positions needs NumPy; in the project\'s folder, run: pip install ".[gym]"'
        )
    options.make_folder(path.parent)


def _save_positions(path: Path, review: "Review") -> int:
    from maifi_udp.cli.progress import progress
    from maifi_udp.tournament.api.analyzing import save_positions

    try:
        with progress("games saved", sum(bot.games for bot in review.whole.values())) as update:
            return save_positions(path, review, update)
    except OSError as error:
        raise typer.TyperException(
            f"cannot write {path}: {error.strerror}; give another path"
        ) from None
