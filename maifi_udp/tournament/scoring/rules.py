"""What a game scores, from 0 to 1."""

from collections.abc import Callable, Sequence
from math import log

from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.model.terms import Terms

#: A win as quick as this scores 1.
QUICKEST_SECONDS = 10e-6


def score_for_speed(terms: Terms) -> float:
    """What a win gains when the logarithm of its time falls by 1."""
    return 1 / log(terms.game_time / QUICKEST_SECONDS) if terms.is_a_race else 0.0


def grading_rule(terms: Terms) -> Callable[[str, int, float | None], float] | None:
    """From a game's outcome, microseconds and odds. None if a win scores 1, and all else 0."""
    if not terms.is_graded:
        return None
    if terms.scores_odds:
        return lambda outcome, micros, odds: odds or 0.0
    slope, limit = score_for_speed(terms), terms.game_time * 1e6

    def agile_score(outcome: str, micros: int, odds: float | None) -> float:
        """That of the International Planning Competition."""
        score = slope * log(limit / max(micros, 1)) if outcome == Outcome.WON else 0.0
        return min(1.0, max(0.0, score))

    return agile_score


def total_score(sheet: Scoresheet, stage: PlannedStage) -> float:
    if stage.terms.is_graded:
        return sum(sum(sheet.scores(block)) for block in stage.blocks)
    return sum(sheet.count(Outcome.WON, block) for block in stage.blocks)


def worths(stages: Sequence[PlannedStage]) -> list[float]:
    """The weight of a game in each. A stage that is alone is judged whatever its points are."""
    return [stage.points for stage in stages] if stages[1:] else [1]
