"""Standings for the terminal. A bot's name is always `Text`, and never read as markup."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from maifi_udp.tournament.analysis.standings import Standing, compute_standings
from maifi_udp.tournament.storage.records import Outcome
from maifi_udp.tournament.storage.results import Results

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
        table.add_column(column, justify="left" if is_text else "right", overflow="fold")
    return table


def print_standings(console: Console, results: Results) -> None:
    standings = compute_standings(results)
    table = new_table(
        "#", "bot", "games", "wins", "rate", "95% interval", "think p50", "p99", "losses"
    )
    for rank, bot in enumerate(standings.bots, 1):
        table.add_row(str(rank), Text(bot.name, "bold"), *_figures(bot))
    console.print(table)
    if standings.pairs:
        console.print()
    for pair in standings.neighbours():
        console.print(Text(pair.verdict(), "green" if pair.separated else ""), soft_wrap=True)
    for bot in standings.bots:
        for line in _remarks(bot, results):
            console.print(Text(line, "yellow"), soft_wrap=True)


def _remarks(bot: Standing, results: Results) -> Iterator[str]:
    if bot.stored.withdrawn_at is not None:
        yield f"{bot.name} forfeits from game {bot.stored.withdrawn_at}: {bot.stored.cause}"
    yield from bot.mishaps()
    if bot.games < results.games and results.was_finished:
        missing = results.games - bot.games
        yield f"{missing} games of {bot.name} were deleted after the run, so its figures are wrong"
    elif bot.games < results.games:
        yield f"{bot.name} has played {bot.games} of {results.games} games"


def _figures(bot: Standing) -> list[str]:
    low, high = bot.ci95
    losses = [
        f"{count} {name}" for name, count in bot.outcomes.items() if count and name != Outcome.WON
    ]
    return [
        str(bot.games),
        str(bot.wins),
        f"{bot.win_rate:.1%}" if bot.games else "-",
        f"{100 * low:.1f}-{high:.1%}",
        *([f"{ms:.1f} ms" for ms in bot.think_ms] if bot.think_ms else ["-", "-"]),
        ", ".join(losses),
    ]
