"""What a league shows of one bot's results."""

from maifi_udp.tournament.reports.exports import plain_bot
from maifi_udp.tournament.reports.phrases import mean_score
from maifi_udp.tournament.reports.report import Report, report_page
from maifi_udp.tournament.reports.stages import shows_points
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.summary import Summary

__all__ = ["BotSummary", "has_an_entry", "own_report", "plain_bot", "shown_figures"]


def shown_figures(bot: BotSummary) -> dict[str, str]:
    """The cells of its row in a table, by their headings."""
    figures = {"points": f"{bot.points:.15g}"} if shows_points(bot.contest) else {}
    figures |= zip(("score", "95% interval"), mean_score(bot), strict=True)
    return figures | {"games": str(bot.games), "wins": str(bot.wins)}


def has_an_entry(bot: BotSummary) -> bool:
    return bool(bot.entry.submission and bot.entry.submission.source)


def own_report(summary: Summary, bot: str, title: str, seconds: float) -> str:
    """A page on this bot alone. Its guesses are graded for about so many seconds."""
    return report_page(Report(only=bot).data(summary, seconds=seconds, title=title))
