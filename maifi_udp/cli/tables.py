"""Standings for the terminal. A bot's name is always `Text`, and never read as markup."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.scoring.standings import Standings

_PIPED_WIDTH = 1000  # So that a pipe gets whole names and whole lines.


def plain_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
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
    results = standings.results
    table = new_table("#", "bot", *phrases.columns(results))
    for bot in standings.bots:
        table.add_row(str(bot.rank), Text(bot.name, "bold"), *phrases.figures(bot, results))
    console.print(table)
    if standings.pairs:
        console.print()
    if standings.pairs and results.has_stages:
        console.print(phrases.POINTS_IN_A_VERDICT, soft_wrap=True)
    for part in standings.by_stage:
        where = f"{part.results.stages[0].name}: " if results.has_stages else ""
        for pair in part.main_pairs():
            verdict = Text(
                where + phrases.verdict_in(part, pair), "green" if pair.separated else ""
            )
            console.print(verdict, soft_wrap=True)
    for bot in standings.bots:
        for line in filter(
            None, [*phrases.remarks(bot, results), phrases.unfinished(bot, results)]
        ):
            console.print(Text(line, "yellow"), soft_wrap=True)
