"""What the public may know of a bot's results."""

from maifi_udp.league.model import Score
from maifi_udp.tournament.reports import exports, phrases
from maifi_udp.tournament.reports.stages import shows_points
from maifi_udp.tournament.summary.bots import BotSummary

# The other keys hold a team's own words, its commands or its seed.
_PUBLIC = (
    *("name", "points", "games", "wins", "win_rate", "ci95", "score", "score_ci95", "outcomes"),
    *("time_us", "move_time_us", "timing", "withdrawn_at", "relaunches"),
    *("cpu_seconds", "play_cpu_seconds", "peak_memory_bytes"),
)


def public_score(bot: BotSummary) -> Score:
    summary, contest = exports.plain_bot(bot), bot.contest
    figures = {"points": f"{bot.points:.15g}"} if shows_points(contest) else {}
    figures |= zip(("score", "95% interval"), phrases.mean_score(bot), strict=True)
    figures |= {"games": str(bot.sheet.games), "wins": str(bot.sheet.wins)}
    public = {key: summary[key] for key in _PUBLIC} | {"stage_points": bot.stage_points}
    return Score(list(bot.merit), public, figures)
