"""Shares out the points that a bot lost in one stage among the games that lost them."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.summary.bots import BotSummary


def short_wins(bot: BotSummary) -> list[int]:
    """The games that it won for less than full points."""
    return [game for game in bot.sheet.games_ending(Outcome.WON) if _lacks(bot, game)]


def points_lost(bot: BotSummary, kinds: Iterable[Sequence[int]]) -> list[float]:
    """For each kind's games. The running sum is rounded, so that they add up to the total."""
    (stage,) = bot.contest.stages
    decimals = 2 if stage.settings.is_graded else 6
    exact = (stage.points * sum(_lacks(bot, game) for game in games) for games in kinds)
    sums = [round(so_far, decimals) for so_far in accumulate(exact, initial=0.0)]
    sums[-1] = bot.points_lost
    return [max(0, round(after - before, 6)) for before, after in pairwise(sums)]


def _lacks(bot: BotSummary, game: int) -> float:
    """How far the game's score is from 1."""
    if bot.contest.settings.is_graded:
        return 1 - bot.sheet.scores(range(game, game + 1))[0]
    return float(bot.sheet.outcome(game) is not Outcome.WON)
