import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.settings import Given, applied
from maifi_udp.text.names import KnownNames
from maifi_udp.text.wording import counted
from maifi_udp.tournament.config.checking import checked_options
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.messages import Option
from maifi_udp.tournament.model.judging import StopRule, refuse_hopeless_checks

if TYPE_CHECKING:
    from maifi_udp.tournament.summary.summary import Summary


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    HTML = "html"
    MARKS = "marks"
    XLSX = "xlsx"


@with_flags(
    Config,
    only=("baseline", "margin", "require"),
    defaults=dict.fromkeys(("baseline", "margin"), "the file's"),
)
def results(
    flags: Given,
    file: options.ResultsArgument,
    output_format: Annotated[
        Format,
        typer.Option(
            "--format",
            help="csv has a row for each game, and marks and xlsx for each bot; html is a report.",
        ),
    ] = Format.TABLE,
    stage: options.StageOption = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a folder for each bot there, to hand to its team."),
    ] = None,
) -> None:
    """Print a tournament's results, or make its report, even while it runs.

    `--baseline` and `--margin` judge the same games another way, and do not change the file.
    """
    from maifi_udp.tournament.reports import checks, remarks
    from maifi_udp.tournament.storage.reader import open_results
    from maifi_udp.tournament.summary.summary import Summary

    is_a_table, is_marks = (
        output_format is Format.TABLE,
        output_format in (Format.MARKS, Format.XLSX),
    )
    if output_format is Format.XLSX and sys.stdout.isatty():
        raise typer.TyperException("a spreadsheet cannot be shown here; add > marks.xlsx")
    with options.one_line_for(TournamentError), open_results(file) as opened:
        given = checked_options(flags, Config)
        required = given.get("require", [])
        needs_scores = bool(output_format is not Format.CSV or required or feedback)
        whole = opened.load(with_sheets=needs_scores)
        has_entries = any(entry.submission for entry in whole.bots.values())
        if feedback and has_entries and not whole.has_been_complete:
            raise typer.TyperException(
                "feedback would show boards that a changed entry could still play; "
                "finish the contest first"
            )
        contest = whole.in_stage(stage)
        if "baseline" in given:
            given["baseline"] = KnownNames(contest.bots).meant_by(given["baseline"])
        judging = applied(given, contest.judging)
        if (
            contest.stop_rule is StopRule.UNTIL_BEST
            and judging.baseline != contest.judging.baseline
        ):
            raise typer.TyperException("the final of a race has its two bots; leave out --baseline")
        judging.check_the_baseline(contest.bots)
        refuse_hopeless_checks(required, contest.bots, judging, contest.stop_rule)
        _print(summary := Summary(contest, opened, judging), output_format)
        unmet = list(checks.failures(required, summary))
        if feedback is not None:
            from maifi_udp.tournament.reports.feedback import write_feedback

            write_feedback(summary, feedback)
            options.say(
                "",
                f"feedback for {counted(len(contest.bots), 'bot')}: {feedback}",
                aside=not is_a_table,
            )
    if is_marks or output_format is Format.CSV:
        for line in remarks.mixed_versions(contest.bots.values()):
            options.complain(f"warning: {line}")
    if (feedback or is_marks) and not contest.is_complete:
        options.complain("warning: some games have not been played, so these are not final")
    if is_marks and contest.stop_rule:
        flag = options.as_flag(Option(contest.stop_rule))
        options.complain(
            f"warning: under {flag} bots play unequal numbers of games for their points"
        )
    options.exit_if_unmet(unmet)
    if required and is_a_table:
        print(checks.success(required, summary))


def _print(summary: "Summary", output_format: Format) -> None:
    from maifi_udp.tournament.reports import exports, games, marks

    if output_format is not Format.TABLE:
        options.export_as_utf8()
    match output_format:
        case Format.TABLE:
            from maifi_udp.tournament.reports.tables import plain_console, print_results

            print_results(plain_console(sys.stdout), summary)
        case Format.JSON:
            exports.write_json(summary, sys.stdout)
        case Format.CSV:
            games.write_csv(
                summary.file, summary.contest, summary.contest.bots.values(), sys.stdout
            )
        case Format.MARKS:
            marks.write_csv(summary, sys.stdout)
        case Format.XLSX:
            sys.stdout.buffer.write(marks.as_xlsx(summary))
        case Format.HTML:
            from maifi_udp.tournament.reports.report import Report, report_page

            sys.stdout.buffer.write(report_page(Report().data(summary)).encode())
