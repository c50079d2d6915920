"""What the public may know of a bot's results."""

from maifi_udp.league.model import Score
from maifi_udp.tournament.api.publishing import BotSummary, plain_bot, shown_figures

# The other keys hold a team's own words, its commands or its seed.
_PUBLIC = (
    *("name", "points", "games", "wins", "win_rate", "ci95", "score", "score_ci95", "outcomes"),
    *("time_us", "move_time_us", "timing", "withdrawn_at", "relaunches"),
    *("cpu_seconds", "play_cpu_seconds", "peak_memory_bytes"),
)


def public_score(bot: BotSummary) -> Score:
    summary = plain_bot(bot)
    public = {key: summary[key] for key in _PUBLIC} | {"stage_points": bot.stage_points}
    return Score(list(bot.merit), public, shown_figures(bot))
