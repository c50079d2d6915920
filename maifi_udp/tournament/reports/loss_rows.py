"""The rows of a report's table of why a bot lost games and points."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from maifi_udp.text.wording import in_digits, in_runs
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import samples
from maifi_udp.tournament.reports.plain_words import DEEDS
from maifi_udp.tournament.reports.stages import shows_points
from maifi_udp.tournament.summary import shortfall
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.grading import GRADE_MEANINGS
from maifi_udp.tournament.summary.losses import Loss

_KINDS_SHOWN = 20
_GAMES_NAMED = 10
_FAULTS_NAMED = 100


def loss_rows(
    bot: BotSummary,
    losses: Mapping[Loss, Sequence[int]],
    games_in_all_stages: int,
    output_of: Callable[[int], list[str] | None],
) -> Iterator[dict[str, object]]:
    """The rows of one stage. `output_of` gives what the bot printed before it lost a game."""
    contest = bot.contest
    (stage,) = contest.stages
    kinds = _with_rare_causes_joined(losses)
    points: Sequence[str | None] = [None] * len(kinds)
    if shows_points(contest):
        if wins := shortfall.short_wins(bot):
            kinds[Loss(Outcome.WON)] = wins
        points = [in_digits(lost) for lost in shortfall.points_lost(bot, kinds.values())]
    for (loss, games), lost in zip(kinds.items(), points, strict=True):
        is_a_win = loss.outcome is Outcome.WON
        is_common = is_a_win or loss.outcome is Outcome.MINE
        yield {
            "stage": stage.name or None,
            "deed": "won, for less than full points" if is_a_win else DEEDS[loss.kind],
            "why": _why_short(bot)
            if is_a_win
            else _why(loss, len(games), bot.sheet.count(Outcome.MINE)),
            "games": len(games),
            "share": f"{len(games) / bot.sheet.games:.1%}",
            "share_of_all": f"{len(games) / games_in_all_stages:.1%}",
            "points": lost,
            "numbers": in_runs(games, _GAMES_NAMED if is_common else _FAULTS_NAMED),
            "output": output_of(games[0]),
            # The page links to the first of these that it holds.
            "replays": [
                samples.key_of(contest, samples.Sample(game, (bot.name,)))
                for game in games[: samples.OF_A_KIND]
            ],
        }


def _why_short(bot: BotSummary) -> str:
    settings = bot.contest.settings
    if not settings.is_scored_for_speed:
        return "a win scores the chance that its guesses had of all being safe"
    why = "a win scores less the longer it takes"
    return f"{why}, and the riskier its guesses were" if settings.removes_luck else why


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
            graded, total = in_digits(mines - games), in_digits(mines)
            why += f", so the grades above are a sample: {graded} of its {total} such losses"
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
