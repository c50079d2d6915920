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
from maifi_udp.tournament.reports import phrases, roll_call, time_phrases
from maifi_udp.tournament.reports.groups import groups
from maifi_udp.tournament.scoring.standings import Standings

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


def print_results(console: Console, standings: Standings) -> None:
    console.print(*standings.contest.describe_games(), "", sep="\n", soft_wrap=True)
    print_standings(console, standings)


def print_standings(console: Console, standings: Standings) -> None:
    for columns, rows in _tables(standings):
        table = new_table(*columns)
        for row in rows:
            cells = zip(columns, row, strict=True)
            table.add_row(*(Text(cell, "bold" * (column == "bot")) for column, cell in cells))
        console.print(table)
    if standings.bots[1:]:
        console.print()
    for line, colour in _lines_below(standings):
        console.print(Text(printable(line), colour), soft_wrap=True)


def as_html(standings: Standings, more_lines: Iterable[str]) -> str:
    """A fragment with no style of its own, for a notebook."""

    def tagged(tag: str, texts: Iterable[object]) -> str:
        return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for text in texts)

    contest, table = standings.contest, ""
    for columns, rows in _tables(standings):
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        head = f"<thead><tr>{tagged('th', columns)}</tr></thead>"
        table += f"<table>{head}<tbody>{body}</tbody></table>"
    below = [*(line for line, _ in _lines_below(standings)), *more_lines]
    return f"<div>{tagged('p', contest.describe_games())}{table}{tagged('p', below)}</div>"


def _tables(standings: Standings) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Each one's columns and rows. Stages whose points do not count get rows of their own."""
    is_apart = bool(standings.parts) and not standings.contest.ranks_by_points
    parts = standings.parts if is_apart else [standings]
    for columns, alike in groupby(
        parts, lambda part: [each.short for each in phrases.columns(part.contest)]
    ):
        rows = [
            [
                *[part.contest.stages[0].name or ""] * is_apart,
                str(bot.rank),
                bot.name,
                *phrases.figures(bot, part),
            ]
            for part in alike
            for bot in part.bots
        ]
        yield [*["stage"] * is_apart, "#", "bot", *columns], rows


def _lines_below(standings: Standings) -> Iterator[tuple[str, str]]:
    """The verdicts and the remarks, each with its colour."""
    contest = standings.contest
    judging = standings.judging
    if judging.baseline is None and not judging.stops_early and (tiers := groups(standings)):
        yield from ((f"{heading}: {', '.join(names)}", "") for heading, names in tiers)
        yield from ((line, "yellow") for line in phrases.on_boards_from_files(contest))
    else:
        yield from _verdicts(standings)
    yield from roll_call.lines(standings)
    for bot in (bot for bot in standings.bots if not bot.entry.submission):
        for line in filter(
            None, [*phrases.remarks(bot, contest), phrases.unfinished(bot, contest)]
        ):
            yield line, "yellow"


def _verdicts(standings: Standings) -> Iterator[tuple[str, str]]:
    contest = standings.contest
    yield from ((line, "") for line in phrases.on_the_race(standings))
    if standings.by_stage[0].pairs and (heading := phrases.points_in_a_verdict(contest)):
        yield heading, ""
    for part in (*standings.parts, standings):
        title = phrases.OVERALL if part.parts else part.contest.stages[0].name
        for pair in part.main_pairs():
            yield (
                f"{title}: " * bool(title) + phrases.verdict_in(part, pair),
                "green" * pair.separated,
            )
    for pair in standings.main_pairs():
        if line := time_phrases.verdict(standings, pair):
            yield line, ""
    for line in (*phrases.on_boards_from_files(contest), *time_phrases.caveats(standings)):
        yield line, "yellow"
