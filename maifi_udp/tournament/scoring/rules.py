"""Adds up the scores of a stage's games, and weighs the stages."""

from collections.abc import Sequence

from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.model.scores import speed_slope
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage


def score_for_speed(settings: StageSettings) -> float:
    """What a win gains when the logarithm of its time falls by 1."""
    return speed_slope(settings.game_time) if settings.is_scored_for_speed else 0.0


def total_score(sheet: Scoresheet, stage: PlannedStage) -> float:
    if stage.settings.is_graded:
        return sum(sum(sheet.scores(block)) for block in stage.blocks)
    return sum(sheet.count(Outcome.WON, block) for block in stage.blocks)


def weights(stages: Sequence[PlannedStage]) -> list[float]:
    """The weight of a game in each. A stage that is alone is judged whatever its points are."""
    return [stage.points for stage in stages] if len(stages) > 1 else [1]
