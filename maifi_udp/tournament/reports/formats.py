"""The formats that results are exported in. A new one needs a name and a row in this file.

Each writer loads its own libraries, since every command imports this module to list the names.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, TextIO

if TYPE_CHECKING:
    from maifi_udp.tournament.summary.summary import Summary


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    HTML = "html"
    MARKS = "marks"
    XLSX = "xlsx"
    GRADEBOOK = "gradebook"


class Export(NamedTuple):
    #: It takes a summary and a stream, and any `column`. It may return warnings.
    write: Callable[..., list[str] | None]
    #: What it holds, for the help.
    help: str = ""
    #: Working out the scores reads every game once more.
    needs_scores: bool = True
    #: It has a place for remarks on a bot. If not, the command warns of mixed versions itself.
    has_remarks: bool = True
    #: People are graded by it, so the command warns if its points are not final.
    has_marks: bool = False
    is_text: bool = True
    needs_a_column: bool = False


def _table(summary: "Summary", out: TextIO) -> None:
    from maifi_udp.tournament.reports.tables import plain_console, print_results

    print_results(plain_console(out), summary)


def _json(summary: "Summary", out: TextIO) -> None:
    from maifi_udp.tournament.reports.exports import write_json

    write_json(summary, out)


def _games(summary: "Summary", out: TextIO) -> None:
    from maifi_udp.tournament.reports.games import write_csv

    write_csv(summary.file, summary.contest, summary.contest.bots.values(), out)


def _report(summary: "Summary", out: TextIO) -> None:
    from maifi_udp.tournament.reports.report import Report, report_page

    out.buffer.write(report_page(Report().data(summary)).encode())


def _marks(summary: "Summary", out: TextIO) -> None:
    from maifi_udp.tournament.reports.marks import write_csv

    write_csv(summary, out)


def _spreadsheet(summary: "Summary", out: TextIO) -> None:
    from maifi_udp.tournament.reports.marks import as_xlsx

    out.buffer.write(as_xlsx(summary))


def _gradebook(summary: "Summary", out: TextIO, column: str) -> list[str]:
    from maifi_udp.tournament.reports.gradebook import Gradebook

    gradebook = Gradebook(summary, column)
    gradebook.write(out)
    return list(gradebook.caveats())


EXPORTS = {
    Format.TABLE: Export(_table),
    Format.JSON: Export(_json),
    Format.CSV: Export(_games, "has a row for each game", needs_scores=False, has_remarks=False),
    Format.HTML: Export(_report, "is a report"),
    Format.MARKS: Export(
        _marks, "has a row for each student or bot", has_remarks=False, has_marks=True
    ),
    Format.XLSX: Export(
        _spreadsheet,
        "is the marks as a spreadsheet",
        has_remarks=False,
        has_marks=True,
        is_text=False,
    ),
    Format.GRADEBOOK: Export(
        _gradebook,
        "is the roster with the marks in `--column`, to upload to the course site",
        has_remarks=False,
        has_marks=True,
        needs_a_column=True,
    ),
}
