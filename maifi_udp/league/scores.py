"""What the public may know of a bot's results."""

from maifi_udp.league.model import PublicScore
from maifi_udp.tournament.api.publishing import BotSummary, plain_bot, shown_figures

# The other keys hold a team's own words, its commands or its seed.
_PUBLIC = (
    *("name", "points", "games", "wins", "win_rate", "ci95", "score", "score_ci95", "outcomes"),
    *("time_us", "move_time_us", "timing", "withdrawn_at", "relaunches"),
    *("cpu_seconds", "play_cpu_seconds", "peak_memory_bytes"),
)


def public_score(bot: BotSummary) -> PublicScore:
    summary = plain_bot(bot)
    public = {key: summary[key] for key in _PUBLIC} | {"stage_points": bot.stage_points}
    return PublicScore(list(bot.sort_key), public, shown_figures(bot))
