"""Standings for a terminal or a notebook. A bot's name is never read as markup."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import NamedTuple, TextIO, TypeAlias

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from maifi_udp.text.wording import printable
from maifi_udp.tournament.reports import phrases, remarks, time_phrases, verdicts
from maifi_udp.tournament.reports.rounds import result_in_a_paragraph
from maifi_udp.tournament.reports.stages import describe_stages, shows_points
from maifi_udp.tournament.summary.summary import Summary

_PIPED_WIDTH = 1000  # So that a pipe gets whole names and whole lines.
_COLUMNS_OF_TEXT = ("stage", "bot", "team", "losses", "class", "meaning", "last upload")

#: Its text and its colour.
_Line: TypeAlias = tuple[str, str]


class _Table(NamedTuple):
    columns: list[str]
    rows: list[list[str]]


def plain_console(stream: TextIO, *, is_terminal: bool | None = None) -> Console:
    console = Console(
        file=stream,
        force_jupyter=False,
        force_terminal=is_terminal,
        markup=False,
        highlight=False,
        emoji=False,
    )
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


def new_table(*columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        is_text = column in _COLUMNS_OF_TEXT
        table.add_column(Text(column), justify="left" if is_text else "right", overflow="fold")
    return table


def print_results(console: Console, summary: Summary) -> None:
    console.print(*describe_stages(summary.contest), "", sep="\n", soft_wrap=True)
    print_standings(console, summary)


def print_standings(console: Console, summary: Summary) -> None:
    for block in _blocks(summary):
        if isinstance(block, _Table):
            table = new_table(*block.columns)
            for row in block.rows:
                cells = zip(block.columns, row, strict=True)
                table.add_row(*(Text(cell, "bold" if at == "bot" else "") for at, cell in cells))
            console.print(table)
        else:
            line, colour = block
            console.print(Text(printable(line), colour), soft_wrap=True)


def as_html(summary: Summary, more_lines: Iterable[str]) -> str:
    """A fragment with no style of its own, for a notebook."""

    def tagged(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    html = tagged("p", describe_stages(summary.contest))
    for block in _blocks(summary):
        if isinstance(block, _Table):
            body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in block.rows)
            head = f"<thead><tr>{tagged('th', block.columns)}</tr></thead>"
            html += f"<table>{head}<tbody>{body}</tbody></table>"
        elif block[0]:
            html += tagged("p", [block[0]])
    return f"<div>{html}{tagged('p', more_lines)}</div>"


def _blocks(summary: Summary) -> Iterator[_Table | _Line]:
    yield from _tables(summary)
    if len(summary.bots) > 1:
        yield "", ""
    yield from ((line, "yellow") for line in verdicts.on_the_ranks(summary))
    yield from ((line, "") for line in verdicts.on_the_race(summary))
    if summary.final:
        yield from _tables(summary.final)
    yield from _lines_below(summary)


def _tables(summary: Summary) -> Iterator[_Table]:
    """Stages whose points do not count get rows of their own."""

    def columns_of(part: Summary) -> list[str]:
        return ["#", "bot", *(each.short for each in phrases.columns(part.contest))]

    def rows_of(part: Summary) -> list[list[str]]:
        return [[str(bot.rank), bot.name, *phrases.figures(bot, part)] for bot in part.bots]

    if shows_points(summary.contest) or not summary.parts:
        yield _Table(columns_of(summary), rows_of(summary))
        return
    for columns, alike in groupby(summary.parts, columns_of):
        rows = [[part.contest.stages[0].name, *row] for part in alike for row in rows_of(part)]
        yield _Table(["stage", *columns], rows)


def _lines_below(summary: Summary) -> Iterator[_Line]:
    """The verdicts and the remarks."""
    judging = summary.judging
    if summary.contest.is_a_match and summary.is_complete:
        yield result_in_a_paragraph(summary), ""
        yield "", ""
    if (
        judging.baseline is None
        and not summary.contest.stop_rule
        and (tiers := verdicts.groups(summary))
    ):
        yield from ((f"{heading}: {', '.join(names)}", "") for heading, names in tiers)
    else:
        yield from _verdicts(summary)
    yield from ((line, "") for line in verdicts.on_the_extension(summary.contest))
    for line in (*verdicts.on_boards_from_files(summary.contest), *time_phrases.caveats(summary)):
        yield line, "yellow"
    yield from ((line, "yellow") for line in verdicts.on_twins(summary))
    yield from remarks.roll_call(summary)
    for bot in (bot for bot in summary.bots if not bot.entry.submission):
        yield from ((f"{bot.name} {line}", "yellow") for line in remarks.with_its_progress(bot))


def _verdicts(summary: Summary) -> Iterator[_Line]:
    heading = verdicts.meaning_of_points(summary.contest)
    if heading and summary.by_stage[0].comparison_count:
        yield heading, ""
    for part in (*summary.parts, summary):
        title = verdicts.OVERALL if part.parts else part.contest.stages[0].name
        for pair in part.main_comparisons:
            line = f"{title}: {verdicts.verdict(pair)}" if title else verdicts.verdict(pair)
            yield line, "green" if pair.winner else ""
    for pair in summary.main_comparisons:
        if on_time := time_phrases.verdict(summary, pair):
            yield on_time, ""
