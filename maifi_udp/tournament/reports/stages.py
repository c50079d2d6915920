"""Says what a contest's stages are."""

from maifi_udp.text.wording import counted, in_seconds
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.settings import BLITZ_SECONDS, StageSettings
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
    settings = stage.settings
    games = counted(stage.games, "round" if settings.in_rounds else "game")
    line = f"{games} of {describe_board(settings)}"
    if settings.score_rule.heading:
        line += f", {settings.score_rule.heading}"
    if settings.removes_luck and not settings.scores_odds:
        line += " with the luck taken out"
    limits = {"move": settings.move_time, "game": settings.game_time}
    if blitz := [f"{in_seconds(s)} a {what}" for what, s in limits.items() if s < BLITZ_SECONDS]:
        line += f", blitz at {' and '.join(blitz)}"
    if settings.min_turn:
        line += f", at least {in_seconds(settings.min_turn)} a turn"
    if stage.stop_rule:
        line = f"up to {line}, {stage.stop_rule.replace('_', ' ')}"
    if with_points:
        points = counted(stage.points, "point")
        if settings.is_graded:
            points = f"up to {points}"
        line += f"; {points} for each {'game' if settings.removes_luck else 'win'}"
    if marking := stage.marking:
        line += f"; {counted(marking.marks, 'mark')} for a score of {marking.full_marks_at:.15g}"
    return f"{stage.name}: {line}" if stage.name else line


def describe_board(settings: StageSettings) -> str:
    if settings.from_files:
        return "boards from files"
    shape = " (shaped)" if settings.shape else ""
    size = f"{settings.width}x{settings.height}{shape}"
    start = "no guess needed" if settings.no_guess else f"first click {settings.first_click}"
    return f"{size} with {counted(settings.mines, 'mine')}, {start}"
