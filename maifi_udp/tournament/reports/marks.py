"""The marks: a row for each bot, as CSV or as a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from typing import Any, TextIO

from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.reports.games import as_cell
from maifi_udp.tournament.scoring.standings import Standings

_WIDEST_COLUMN = 60


def write_csv(standings: Standings, out: TextIO) -> None:
    csv.writer(out, lineterminator="\n").writerows(
        [as_cell(cell) if isinstance(cell, str) else cell for cell in row]
        for row in _rows(standings)
    )


def as_xlsx(standings: Standings) -> bytes:
    """Each text is a cell of text, so an id keeps its zeros and a name is never a formula."""
    import xlsxwriter

    rows, content = list(_rows(standings)), io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("marks"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        for x, column in enumerate(zip(*rows, strict=True)):
            sheet.set_column(x, x, min(_WIDEST_COLUMN, 2 + max(len(str(each)) for each in column)))
            for y, cell in enumerate(column):
                if not isinstance(cell, str):
                    sheet.write_number(y, x, cell)
                elif cell:
                    _write_text(sheet, y, x, cell, None if y else bold)
    return content.getvalue()


def _write_text(sheet: Any, y: int, x: int, text: str, style: object) -> None:
    # The library would take `<r>...</r>` for markup of its own, and copy it into the file as it is.
    sheet.write_string(y, x, f"{text} " if text.startswith("<r>") else text, style)


def _rows(standings: Standings) -> Iterator[list[str | float]]:
    stages = [stage.name for stage in standings.contest.stages if stage.name is not None]
    students = {
        bot.name: bot.entry.submission.student if bot.entry.submission else {}
        for bot in standings.bots
    }
    titles = list(dict.fromkeys(title for row in students.values() for title in row))
    ours = [*stages, "total", "withdrawal", *["remarks"] * bool(titles)]
    yield [
        "bot",
        *(f"{each} (roster)" if each in ("bot", *ours) else each for each in titles),
        *ours,
    ]
    for bot in standings.bots:
        causes = (f"{what}: {cause}" for what, cause in phrases.why_it_lost_games(bot))
        yield [
            bot.name,
            *(students[bot.name].get(title, "") for title in titles),
            *bot.stage_points[: len(stages)],
            bot.points,
            "; ".join(causes),
            *["; ".join(phrases.on_its_submission(bot.entry))] * bool(titles),
        ]
