"""Adds up the scores of a stage's games, and weighs the stages."""

from collections.abc import Sequence

from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.model.scores import speed_slope
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.settings import Terms
from maifi_udp.tournament.model.stages import PlannedStage


def score_for_speed(terms: Terms) -> float:
    """What a win gains when the logarithm of its time falls by 1."""
    return speed_slope(terms.game_time) if terms.is_a_race else 0.0


def total_score(sheet: Scoresheet, stage: PlannedStage) -> float:
    if stage.terms.is_graded:
        return sum(sum(sheet.scores(block)) for block in stage.blocks)
    return sum(sheet.count(Outcome.WON, block) for block in stage.blocks)


def worths(stages: Sequence[PlannedStage]) -> list[float]:
    """The weight of a game in each. A stage that is alone is judged whatever its points are."""
    return [stage.points for stage in stages] if len(stages) > 1 else [1]
