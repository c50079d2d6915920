"""Each bot's points, and its rank.

Boards differ far more than bots do, so no rank compares scores that were earned on other games.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from operator import mul
from typing import Any, NamedTuple

from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.scoresheet import Scoresheet, games_in_common
from maifi_udp.tournament.model.stages import PlannedStage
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
        return rounded_total(self.stage_points)


def ranking(contest: Contest, race: Race | None = None, best: str | None = None) -> list[Place]:
    """In rank order. A race ranks by how long each bot lasted, with the `best` first."""
    stages = contest.stages
    shared = ranked_games(contest)
    longest = _longest_sheets(contest) if contest.stop_rule else []
    places = {}
    for name, sheet in contest.sheets.items():
        weights = game_weights(contest, sheet)
        points, score = _points_and_score(sheet, stages, weights)
        if contest.stop_rule:
            ranked_by = _score_beside(longest, sheet, stages)
        else:
            its_points, comparable = points, score
            if shared is not stages:
                its_points, comparable = _points_and_score(sheet, shared, weights)
            ranked_by = rounded_total(its_points) if len(stages) > 1 else comparable
        first = (name != best, race.sort_key(name)) if race else -ranked_by
        key = first, bool(contest.bots[name].withdrawals), not sheet.games
        places[name] = Place(name, 0, points, score, key)
    by_name = ranks({name: place.sort_key for name, place in places.items()})
    return [places[name]._replace(rank=rank) for name, rank in by_name.items()]


def stage_scores(contest: Contest, sheet: Scoresheet) -> list[float]:
    """The bot's mean score in each stage. Unless a stop rule ends it, an unplayed game scores 0."""
    scores = []
    for stage in contest.stages:
        games = _games(sheet, stage) if stage.stop_rule else stage.games
        scores.append(rules.total_score(sheet, stage) / games if games else 0)
    return scores


def ranked_games(contest: Contest) -> list[PlannedStage]:
    """The stages. Until a fixed length is played out, they have only the games in common."""
    if contest.has_verdicts:
        return contest.stages
    begun = [sheet for sheet in contest.sheets.values() if sheet.games]
    return [games_in_common(begun, stage) for stage in contest.stages]


def _points_and_score(
    sheet: Scoresheet, stages: Sequence[PlannedStage], weights: Sequence[float]
) -> tuple[list[float], float]:
    totals = [rules.total_score(sheet, stage) for stage in stages]
    points = [
        rounded_total([stage.points * total], 2 if stage.settings.is_graded else 6)
        for stage, total in zip(stages, totals, strict=True)
    ]
    games = [_games(sheet, stage) for stage in stages]
    return points, sum(map(mul, weights, totals)) / (sum(map(mul, weights, games)) or 1)


def _longest_sheets(contest: Contest) -> list[Scoresheet]:
    """For each stage, the sheet that has most of its games. Of equals it is the baseline's."""

    def longest(stage: PlannedStage) -> str:
        games = {name: _games(sheet, stage) for name, sheet in contest.sheets.items()}
        return max(games, key=lambda name: (games[name], name == contest.judging.baseline))

    return [contest.sheets[longest(stage)] for stage in contest.stages] if contest.sheets else []


def _score_beside(
    longest: Sequence[Scoresheet], sheet: Scoresheet, stages: Sequence[PlannedStage]
) -> float:
    """The score of the bot that played longest, plus this one's lead on their games in common.

    A stop rule may end one bot after ten games, which are too few to rank all the others on.
    """
    scores = []
    for other, stage in zip(longest, stages, strict=True):
        both = games_in_common([sheet, other], stage)
        if both.games:
            lead = (rules.total_score(sheet, both) - rules.total_score(other, both)) / both.games
            scores.append(rules.total_score(other, stage) / _games(other, stage) + lead)
        else:
            scores.append(0.0)
    weights = rules.weights(stages)
    return sum(map(mul, weights, scores)) / (sum(weights) or 1)


def _games(sheet: Scoresheet, stage: PlannedStage) -> int:
    return sum(map(sheet.games_among, stage.blocks))


def game_weights(contest: Contest, sheet: Scoresheet) -> list[float]:
    """The weight of a game in each stage.

    Under the stop rule, a stage counts the same at any length.
    """
    weights = rules.weights(stages := contest.stages)
    if len(stages) == 1 or not contest.stop_rule:
        return weights
    games = (_games(sheet, stage) for stage in stages)
    return [weight / (count or 1) for weight, count in zip(weights, games, strict=True)]


def ranks(sort_keys: Mapping[str, Any]) -> dict[str, int]:
    """In order. The keys may come from several contests, if those have equal stages."""
    in_order = sorted(sort_keys.values())
    names = sorted(sort_keys, key=lambda name: (sort_keys[name], name))
    return {name: bisect_left(in_order, sort_keys[name]) + 1 for name in names}


def rounded_total(points: Iterable[float], decimals: int = 6) -> float:
    """Rounded, so that 0.1 three times ties with 0.3. A whole number is an `int`."""
    total = round(float(sum(points)), decimals)
    return int(total) if total.is_integer() else total
