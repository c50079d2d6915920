"""Says what a contest's stages are."""

from maifi_udp.text.wording import counted, in_seconds
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.settings import BLITZ_SECONDS, Terms
from maifi_udp.tournament.model.stages import PlannedStage


def shows_points(contest: Contest) -> bool:
    """Whether tables show points. A sweep has none, nor has a contest whose bots stop early."""
    variant = contest.stages[0].variant
    is_a_sweep = variant and not variant.of
    return contest.has_stages and not (is_a_sweep or contest.stop_rule)


def describe_stages(contest: Contest) -> list[str]:
    """A line for each stage."""
    return [describe_stage(stage, with_points=shows_points(contest)) for stage in contest.stages]


def describe_stage(stage: PlannedStage, *, with_points: bool) -> str:
    terms = stage.terms
    line = f"{counted(stage.games, 'game')} of {describe_board(terms)}"
    if terms.score_rule.heading:
        line += f", {terms.score_rule.heading}"
    limits = {"move": terms.move_time, "game": terms.game_time}
    if blitz := [f"{in_seconds(s)} a {what}" for what, s in limits.items() if s < BLITZ_SECONDS]:
        line += f", blitz at {' and '.join(blitz)}"
    if stage.stop_rule:
        line = f"up to {line}, {stage.stop_rule.replace('_', ' ')}"
    if with_points:
        points = counted(stage.points, "point")
        if terms.is_graded:
            points = f"up to {points}"
        line += f"; {points} for each {'game' if terms.scores_odds else 'win'}"
    return f"{stage.name}: {line}" if stage.name else line


def describe_board(terms: Terms) -> str:
    if terms.from_files:
        return "boards from files"
    shape = " (shaped)" if terms.shape else ""
    size = f"{terms.width}x{terms.height}{shape}"
    return f"{size} with {counted(terms.mines, 'mine')}, first click {terms.first_click}"
