"""The rows of a report's table of why a bot lost games."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from maifi_udp.text.wording import in_runs
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import samples
from maifi_udp.tournament.reports.plain_words import DEEDS
from maifi_udp.tournament.reports.stages import shows_points
from maifi_udp.tournament.summary.grading import GRADE_MEANINGS
from maifi_udp.tournament.summary.losses import Loss

_KINDS_SHOWN = 20
_MINES_NAMED = 10
_FAULTS_NAMED = 100


def loss_rows(
    contest: Contest,
    name: str,
    losses: Mapping[Loss, Sequence[int]],
    output_of: Callable[[int], list[str] | None],
) -> Iterator[dict[str, object]]:
    """The rows of one stage's losses.

    `output_of` gives what the bot printed before it lost a game.
    """
    (stage,) = contest.stages
    sheet = contest.sheets[name]
    for loss, games in _with_rare_causes_joined(losses).items():
        # By the odds, a lost game keeps some of its points.
        costs_them_all = shows_points(contest) and not stage.settings.removes_luck
        is_a_mine = loss.outcome is Outcome.MINE
        yield {
            "stage": stage.name or None,
            "deed": DEEDS[loss.kind],
            "why": _why(loss, len(games), sheet.count(Outcome.MINE)),
            "games": len(games),
            "share": f"{len(games) / sheet.games:.1%}",
            "points": f"{len(games) * stage.points:.10g}" if costs_them_all else None,
            "numbers": in_runs(games, _MINES_NAMED if is_a_mine else _FAULTS_NAMED),
            "output": output_of(games[0]),
            # The page links to the first of these that it holds.
            "replays": [
                samples.key_of(contest, samples.Sample(game, (name,)))
                for game in games[: samples.OF_A_KIND]
            ],
        }


def _why(loss: Loss, games: int, mines: int) -> str:
    if loss.is_forced:
        return "no play could have avoided it"
    if loss.is_a_withdrawal:
        return f"withdrawn: {loss.cause}"
    if meaning := loss.cause or (loss.grade and GRADE_MEANINGS[loss.grade]):
        return meaning
    if loss.outcome is Outcome.MINE:
        why = "not graded here"
        if mines > games:
            why += f", so the grades above are a sample: {mines - games} of its {mines} such losses"
        return f"{why}; maifi-udp analyze grades them all"
    if loss.outcome is Outcome.RESIGNED:
        return "it asked for a new game before this one was over"
    return ""


def _with_rare_causes_joined(losses: Mapping[Loss, Sequence[int]]) -> dict[Loss, Sequence[int]]:
    """A cause may quote the bot's own request, so there can be one for every game."""
    shown: dict[Loss, Sequence[int]] = {}
    rare: dict[Loss, list[int]] = {}
    for loss, games in losses.items():
        if len(shown) < _KINDS_SHOWN or loss.outcome not in FAULTS:
            shown[loss] = games
        else:
            others = Loss(loss.outcome, cause="other causes; results --format csv has each")
            shown[others] = rare.setdefault(others, [])
            rare[others] += games
    for games in rare.values():
        games.sort()
    return shown
