"""The score against each varied value, for the report to plot."""

from collections import defaultdict
from itertools import pairwise
from math import isfinite

from maifi_udp.settings import seconds_in
from maifi_udp.text.wording import counted
from maifi_udp.tournament.model.variants import Variant
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.summary.summary import Summary

# Values that would lie closer than this share of the axis, as 1, 10 and 100 do, are spaced evenly.
_LEAST_GAP = 0.04
_LEAST_SHIFT = 1e-6


def curves(summary: Summary) -> list[dict[str, object]]:
    """A plot for each varied name, with a line for each way that all the rest was set."""
    plots: dict[str, dict[str, dict[str, object]]] = defaultdict(lambda: defaultdict(dict))
    for part in summary.by_stage:
        (stage,) = part.contest.stages
        where = stage.variant or Variant(stage.name, {})
        for bot in (part.bot(name) for name in part.contest.bots if part.bot(name).sheet.games):
            who = bot.entry.variant or Variant(bot.name, {})
            in_words = ", ".join(phrases.mean_score(bot))
            # A bot that stopped early is moved by how hard or easy its few boards were.
            shift = bot.comparable_score - bot.score
            if abs(shift) > _LEAST_SHIFT:
                in_words += f", in {counted(bot.games, 'game')}; drawn as it compares on those"
            for name, value in (where.values | who.values).items():
                line = ", ".join(filter(None, (who.without(name).name, where.without(name).name)))
                plots[name][line][value] = {
                    "score": _as_a_share(bot.comparable_score),
                    "ci95": [_as_a_share(end + shift) for end in bot.score_ci95],
                    "in_words": f"{line}, {name}={value}: {in_words}",
                }
    return [
        {
            "name": name,
            "is_a_rate": summary.contest.is_scored_by_win_rate,
            "places": (places := _places([value for line in lines.values() for value in line])),
            "lines": [
                {"name": line, "points": [(x, points[v]) for v, x in places if v in points]}
                for line, points in lines.items()
            ],
        }
        for name, lines in plots.items()
    ]


def _as_a_share(score: float) -> float:
    return min(1.0, max(0.0, score))


def _places(values: list[str]) -> list[tuple[str, float]]:
    """Each distinct value in order, with its place on the axis from 0 to 1."""
    values = list(dict.fromkeys(values))
    numbers = {v: n for v in values if (n := seconds_in(v)) is not None and isfinite(n)}
    if len(numbers) == len(values) > 1:
        values.sort(key=numbers.__getitem__)
        low = numbers[values[0]]
        span = numbers[values[-1]] - numbers[values[0]]
        if all(numbers[b] - numbers[a] > _LEAST_GAP * span for a, b in pairwise(values)):
            return [(value, (numbers[value] - low) / span) for value in values]
    if len(values) == 1:
        return [(values[0], 0.5)]
    return [(value, n / (len(values) - 1)) for n, value in enumerate(values)]
