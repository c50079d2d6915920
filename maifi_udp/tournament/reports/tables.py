"""Standings for a terminal or a notebook. A bot's name is never read as markup."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from maifi_udp.text.wording import printable
from maifi_udp.tournament.reports import phrases, remarks, time_phrases, verdicts
from maifi_udp.tournament.reports.stages import describe_stages, shows_points
from maifi_udp.tournament.summary.summary import Summary

_PIPED_WIDTH = 1000  # So that a pipe gets whole names and whole lines.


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
        is_text = column in ("stage", "bot", "losses", "class", "meaning")
        table.add_column(Text(column), justify="left" if is_text else "right", overflow="fold")
    return table


def print_results(console: Console, summary: Summary) -> None:
    console.print(*describe_stages(summary.contest), "", sep="\n", soft_wrap=True)
    print_standings(console, summary)


def print_standings(console: Console, summary: Summary) -> None:
    for columns, rows in _tables(summary):
        table = new_table(*columns)
        for row in rows:
            cells = zip(columns, row, strict=True)
            table.add_row(
                *(Text(cell, "bold" if column == "bot" else "") for column, cell in cells)
            )
        console.print(table)
    if len(summary.bots) > 1:
        console.print()
    for line, colour in _lines_below(summary):
        console.print(Text(printable(line), colour), soft_wrap=True)


def as_html(summary: Summary, more_lines: Iterable[str]) -> str:
    """A fragment with no style of its own, for a notebook."""

    def tagged(tag: str, texts: Iterable[object]) -> str:
        return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for text in texts)

    contest = summary.contest
    table = ""
    for columns, rows in _tables(summary):
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        head = f"<thead><tr>{tagged('th', columns)}</tr></thead>"
        table += f"<table>{head}<tbody>{body}</tbody></table>"
    below = [*(line for line, _ in _lines_below(summary)), *more_lines]
    return f"<div>{tagged('p', describe_stages(contest))}{table}{tagged('p', below)}</div>"


def _tables(summary: Summary) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Each one's columns and rows. Stages whose points do not count get rows of their own."""

    def columns_of(part: Summary) -> list[str]:
        return ["#", "bot", *(each.short for each in phrases.columns(part.contest))]

    def rows_of(part: Summary) -> list[list[str]]:
        return [[str(bot.rank), bot.name, *phrases.figures(bot, part)] for bot in part.bots]

    if shows_points(summary.contest) or not summary.parts:
        yield columns_of(summary), rows_of(summary)
        return
    for columns, alike in groupby(summary.parts, columns_of):
        rows = [[part.contest.stages[0].name, *row] for part in alike for row in rows_of(part)]
        yield ["stage", *columns], rows


def _lines_below(summary: Summary) -> Iterator[tuple[str, str]]:
    """The verdicts and the remarks, each with its colour."""
    judging = summary.judging
    if (
        judging.baseline is None
        and not summary.contest.stop_rule
        and (tiers := verdicts.groups(summary))
    ):
        yield from ((f"{heading}: {', '.join(names)}", "") for heading, names in tiers)
    else:
        yield from _verdicts(summary)
    for line in (*verdicts.on_boards_from_files(summary.contest), *time_phrases.caveats(summary)):
        yield line, "yellow"
    yield from remarks.roll_call(summary)
    for bot in (bot for bot in summary.bots if not bot.entry.submission):
        yield from ((f"{bot.name} {line}", "yellow") for line in remarks.with_its_progress(bot))


def _verdicts(summary: Summary) -> Iterator[tuple[str, str]]:
    yield from ((line, "") for line in verdicts.on_the_race(summary))
    heading = verdicts.meaning_of_points(summary.contest)
    if heading and summary.by_stage[0].comparison_count:
        yield heading, ""
    for part in (*summary.parts, summary):
        title = verdicts.OVERALL if part.parts else part.contest.stages[0].name
        for pair in part.main_comparisons:
            line = f"{title}: {verdicts.verdict(pair)}" if title else verdicts.verdict(pair)
            yield line, "green" if pair.winner and not pair.is_provisional else ""
    for pair in summary.main_comparisons:
        if on_time := time_phrases.verdict(summary, pair):
            yield on_time, ""
