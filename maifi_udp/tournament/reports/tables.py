"""Standings for the terminal. A bot's name is always `Text`, and never read as markup."""

from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from maifi_udp.text.wording import for_a_terminal
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.scoring.standings import Standings

_PIPED_WIDTH = 1000  # So that a pipe gets whole names and whole lines.


def plain_console(stream: TextIO) -> Console:
    console = Console(file=stream, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


def new_table(*columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        is_text = column in ("bot", "losses", "class", "meaning")
        table.add_column(Text(column), justify="left" if is_text else "right", overflow="fold")
    return table


def print_standings(console: Console, standings: Standings) -> None:
    contest = standings.contest
    table = new_table("#", "bot", *phrases.columns(contest))
    for bot in standings.bots:
        table.add_row(str(bot.rank), Text(bot.name, "bold"), *phrases.figures(bot, contest))
    console.print(table)
    if standings.pairs:
        console.print()
    if standings.pairs and contest.has_stages:
        console.print(phrases.POINTS_IN_A_VERDICT, soft_wrap=True)
    for part in (*standings.parts, standings):
        title = phrases.OVERALL if part.parts else part.contest.stages[0].name
        where = f"{title}: " if title else ""
        for pair in part.main_pairs():
            verdict = Text(
                where + phrases.verdict_in(part, pair), "green" if pair.separated else ""
            )
            console.print(verdict, soft_wrap=True)
    for bot in standings.bots:
        for line in filter(
            None, [*phrases.remarks(bot, contest), phrases.unfinished(bot, contest)]
        ):
            console.print(Text(for_a_terminal(line), "yellow"), soft_wrap=True)
