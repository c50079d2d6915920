"""Each bot's points, and its rank."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from operator import mul
from typing import Any, NamedTuple

from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.scoring import rules
from maifi_udp.tournament.scoring.race import Race


class Place(NamedTuple):
    name: str
    #: Bots with equal scores share one.
    rank: int
    stage_points: list[float]
    #: The mean, from 0 to 1. With several stages each game is weighed by its points.
    score: float
    #: What the bot is ranked by. The lowest is the best.
    sort_key: tuple[Any, ...]

    @property
    def points(self) -> float:
        return _total(self.stage_points)


def ranking(contest: Contest, race: Race | None = None, best: str | None = None) -> list[Place]:
    """In rank order. A race ranks by how long each bot lasted, with the `best` first."""
    stages = contest.stages
    sheets = contest.sheets
    by_points = len(stages) > 1 and not contest.stop_rule
    points = {}
    scores = {}
    keys = {}
    for name, sheet in sheets.items():
        weights = game_weights(contest, sheet)
        totals = [rules.total_score(sheet, stage) for stage in stages]
        points[name] = [
            _total([stage.points * total], 2 if stage.settings.is_graded else 6)
            for stage, total in zip(stages, totals, strict=True)
        ]
        games = [sum(map(sheet.games_among, stage.blocks)) for stage in stages]
        scores[name] = sum(map(mul, weights, totals)) / (sum(map(mul, weights, games)) or 1)
        # A rate is fair even if the bots stop at different games.
        first: object = -(_total(points[name]) if by_points else scores[name])
        if race:
            first = name != best, race.sort_key(name)
        keys[name] = first, bool(contest.bots[name].withdrawals), not sheet.games
    return [
        Place(name, rank, points[name], scores[name], keys[name])
        for name, rank in ranks(keys).items()
    ]


def game_weights(contest: Contest, sheet: Scoresheet) -> list[float]:
    """The weight of a game in each stage.

    Under the stop rule, a stage counts the same at any length.
    """
    weights = rules.weights(stages := contest.stages)
    if len(stages) == 1 or not contest.stop_rule:
        return weights
    games = (sum(map(sheet.games_among, stage.blocks)) for stage in stages)
    return [weight / (count or 1) for weight, count in zip(weights, games, strict=True)]


def ranks(sort_keys: Mapping[str, Any]) -> dict[str, int]:
    """In order. The keys may come from several contests, if those have equal stages."""
    in_order = sorted(sort_keys.values())
    names = sorted(sort_keys, key=lambda name: (sort_keys[name], name))
    return {name: bisect_left(in_order, sort_keys[name]) + 1 for name in names}


def _total(points: Iterable[float], decimals: int = 6) -> float:
    """Rounded, so that 0.1 three times ties with 0.3. A whole number is an `int`."""
    total = round(float(sum(points)), decimals)
    return int(total) if total.is_integer() else total
