"""The marks: a row for each student or bot, as CSV or as a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from typing import Any, TextIO

from maifi_udp.text.wording import as_cell
from maifi_udp.tournament.reports import remarks
from maifi_udp.tournament.summary.summary import Summary

_WIDEST_COLUMN = 60


def write_csv(summary: Summary, out: TextIO) -> None:
    csv.writer(out, lineterminator="\n").writerows(
        [as_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in _rows(summary)
    )


def as_xlsx(summary: Summary) -> bytes:
    """Each text is a cell of text, so an id keeps its zeros and a name is never a formula."""
    import xlsxwriter

    rows = list(_rows(summary))
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("marks")
        bold = book.add_format({"bold": True})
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


def _rows(summary: Summary) -> Iterator[list[str | float]]:
    stages = [stage.name for stage in summary.contest.stages if stage.name]
    everyone = summary.recipients
    titles = list(dict.fromkeys(title for each in everyone for title in each.row))
    ours = [*stages, "total", "withdrawal"]
    if titles:
        ours.append("remarks")
    yield [
        "bot",
        *(f"{each} (roster)" if each in ("bot", *ours) else each for each in titles),
        *ours,
    ]
    for each in everyone:
        bot = each.bot
        row: list[str | float] = [each.name, *(each.row.get(title, "") for title in titles)]
        by_stage = bot.stage_marks if summary.contest.has_marks else bot.stage_points
        row += [*by_stage[: len(stages)], bot.grade]
        row.append("; ".join(f"{what}: {cause}" for what, cause in remarks.why_it_lost_games(bot)))
        if titles:
            said = remarks.on_its_submission(bot.entry)
            row.append("; ".join(f"{bot.name} {remark}" for remark in said))
        yield row
