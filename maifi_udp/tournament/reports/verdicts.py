"""Every wording of a verdict: for a table, a headline, a group of bots and a race."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from maifi_udp.text.wording import counted, decimals_for, in_digits, listed
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import (
    SIGNIFICANCE,
    TOLERANCE,
    StopRule,
    Verdict,
)
from maifi_udp.tournament.reports.stages import shows_points
from maifi_udp.tournament.reports.time_phrases import needs_of_a_verdict
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.comparisons import Comparison
from maifi_udp.tournament.summary.summary import Summary

OVERALL = "all stages, each game weighed by its points"
#: Any more are put in groups, which stand in for a verdict on each two neighbours.
MOST_BOTS_UNGROUPED = 5

_NO_FAIR_SAMPLE = (
    "boards from files are no fair sample, so their intervals and p-values do not show which bot "
    "is stronger; those saved from a bot's mistakes were chosen against it"
)
_EXTENDED = "this file was extended, so its intervals are the wider ones that allow for that"
_MOST_DECIMALS = 9


class Unit(NamedTuple):
    """What a lead is told in."""

    one: str
    many: str
    #: How many of it make a hundredth of what was at stake.
    scale: float = 1

    def counted(self, hundredths: float) -> str:
        count = round(hundredths * self.scale, 6)
        return f"{count:.15g} {self.one if count == 1 else self.many}"


POINTS = Unit("point", "points")


class Group(NamedTuple):
    heading: str
    names: list[str]


def unit_in_a_report(summary: Summary) -> Unit:
    """In a report, "points" are only those that a stage awards."""
    contest = summary.contest
    if shows_points(contest) and summary.is_complete and contest.most_points:
        return Unit("point", "points", contest.most_points / 100)
    if shows_points(contest):
        return Unit("point per 100 at stake", "points per 100 at stake")
    if not contest.is_scored_by_win_rate:
        return Unit("in score", "in score", 0.01)
    return Unit("win per 100 games", "wins per 100 games")


def meaning_of_points(contest: Contest) -> str | None:
    """What a verdict's points are in a terminal, where that is not plain."""
    if not contest.is_scored_by_win_rate:
        return "verdicts on scores, where a point is 0.01:"
    return "verdicts on win rates, in percentage points:" if contest.has_stages else None


def verdict(pair: Comparison, unit: Unit = POINTS) -> str:
    """A line for a table."""
    both = f"{pair.a} and {pair.b}"
    if pair.is_provisional and pair.games:
        *_, lead = points(pair.ci95, pair.margin, pair.difference, unit)
        games = counted(pair.games, "game")
        return f"{both} are undecided until the last game: so far {lead} {unit.many} in {games}"
    if not pair.games:
        why = "too few games that count" if pair.games_in_common else "no game"
        return f"{both} are not separated: they have {why} in common"
    evidence = _evidence(pair, unit)
    if pair.winner:
        return f"{pair.winner} beats {pair.b if pair.winner == pair.a else pair.a} by {evidence}"
    if pair.verdict is Verdict.WITHIN_MARGIN:
        return f"{both} are within {unit.counted(pair.margin)} of each other: {evidence}"
    if pair.lacks_launches:
        evidence += f"; {needs_of_a_verdict(pair)}"
    elif pair.ci95[0] * pair.ci95[1] > 0:
        evidence += f"; a {TOLERANCE:.0%} change of time could explain it"
    elif pair.can_go_on:
        evidence += _outlook(pair, unit)
    return f"{both} are not separated: {evidence}"


def lead_and_certainty(summary: Summary, pair: Comparison) -> tuple[str, str]:
    """Two clauses for a headline, from the side of the table's leader."""
    contest = summary.contest
    unit = unit_in_a_report(summary)
    leader = summary.bots[0]
    sign, rival = (1, pair.b) if pair.a == leader.name else (-1, pair.a)
    lowest, highest = sorted(sign * end for end in pair.ci95)
    low, high, lead = points((lowest, highest), pair.margin, sign * pair.difference, unit)

    named = f"the baseline {rival}" if rival == summary.judging.baseline else rival
    if contest.bots[rival].withdrawals:
        named += " (which was withdrawn)"
    if not pair.difference:
        where = f"level with {named}"
    elif shows_points(contest) and summary.is_complete:
        more = round(leader.points - summary.bot(rival).points, 6)
        where = f"{in_digits(more)} more than {named}"
    else:
        where = f"behind {named}" if lead.startswith("-") else f"ahead of {named}"
        if not pair.is_sequential:  # Stopping inflates the lead, so there the interval must do.
            where += f" by {lead[1:]} {unit.many}"
        if not (summary.is_complete or summary.race):
            where += " in the games that both have played"

    if pair.is_provisional:
        return where, "the verdict must wait for the last game"
    if contest.has_board_files:
        return where, "with boards from files, the games cannot show which bot is stronger"
    judgement = {
        Verdict.UNDECIDED: "these games cannot tell the two apart",
        Verdict.WITHIN_MARGIN: "the two are as good as equal",
    }.get(pair.verdict, "that is more than luck")
    if pair.is_sequential or not pair.difference:  # No unit has been named yet.
        high += f" {unit.many}"
    return where, f"{judgement} (we are 95% sure that its true lead is from {low} to {high})"


def groups(summary: Summary) -> list[Group]:
    """Every bot is in one, unless there are none."""
    if len(summary.bots) <= MOST_BOTS_UNGROUPED or summary.race or not summary.comparison_count:
        return []
    if not summary.contest.has_verdicts:
        return [Group("Undecided until the last game", [bot.name for bot in summary.bots])]
    if baseline := summary.judging.baseline:
        return _around_the_baseline(summary, baseline)
    return [
        Group(_heading(summary, number, tier), [bot.name for bot in tier])
        for number, tier in enumerate(summary.tiers(), 1)
    ]


def _heading(summary: Summary, number: int, tier: list[BotSummary]) -> str:
    if tier[0].only_forfeits:
        return "Forfeited every game"
    name = f"Group {number}" if summary.is_complete else f"Group {number}, so far"
    if len(tier) == 1:
        return name
    how = "apart" if summary.compares_every_pair else "from the first of them"
    return f"{name}: these games cannot tell these {counted(len(tier), 'bot')} {how}"


def _around_the_baseline(summary: Summary, baseline: str) -> list[Group]:
    def judged(verdict: Verdict) -> list[str]:
        return [pair.a for pair in summary.main_comparisons if pair.verdict is verdict]

    every = (
        Group(f"Better than {baseline}", judged(Verdict.A)),
        Group("The baseline", [baseline]),
        Group(f"As good as {baseline}, within the margin", judged(Verdict.WITHIN_MARGIN)),
        Group(f"Too close to {baseline} to tell", judged(Verdict.UNDECIDED)),
        Group(f"Worse than {baseline}", judged(Verdict.B)),
    )
    return [group for group in every if group.names]


def on_the_race(summary: Summary, unit: Unit = POINTS) -> Iterator[str]:
    """The lines that lead up to the verdict of a race's final."""
    if (race := summary.race) is None or race.final is None:
        return
    if (best := summary.best) is None:
        yield "no bot is named the best, since the leader of the race was withdrawn"
        return
    leader, *others = race.left
    after = f"after {counted(race.games, 'game')}"
    if race.reached_its_cap:
        yield (
            f"the race reached half of its cap {after}, with {leader} in the lead; "
            f"{listed(others)} may still be better, so run again with more games"
        )
    elif others:
        margin = unit.counted(race.margin)
        yield f"{leader} led the race {after}; {listed(others)} cannot be over {margin} better"
    else:
        yield f"{leader} won the race {after}, when every other bot had been beaten"
    (final,) = summary.main_comparisons
    if final.difference * (1 if best == final.a else -1) < 0:
        yield f"best: {best}, which trails in the final but is not beaten there"
    else:
        yield f"best: {best}"
    for name in (name for name in race.final.bots if summary.contest.bots[name].withdrawals):
        yield f"{name} was withdrawn, so the lead over it means nothing"
    yield f"the final, on {counted(race.final.stage.games, 'fresh board')}:"


def on_the_ranks(summary: Summary) -> Iterator[str]:
    """Why the ranks need not follow the figures of the table."""
    if len(summary.bots) < 2:
        return
    if summary.games_in_common is not None:
        yield f"provisional: ranked on {in_common(summary)}"
    elif any(a.score < b.score for a, b in pairwise(summary.bots)) and summary.contest.stop_rule:
        yield "the bots stopped at different games, so each is ranked on those that it shared"


def in_common(summary: Summary) -> str:
    return f"the {counted(summary.games_in_common or 0, 'game')} in common"


def on_twins(summary: Summary) -> Iterator[str]:
    """Of an author's few versions. In a class or a race for speed it would be no news."""
    if len(summary.bots) <= MOST_BOTS_UNGROUPED and not summary.contest.is_scored_for_speed:
        for name, others in summary.twins.items():
            if others and name < others[0] and not summary.bot(name).entry.submission:
                yield f"{name} made the same moves as {listed(others)} in every game"


def on_the_extension(contest: Contest) -> list[str]:
    matters = len(contest.bots) > 1 and contest.stop_rule is not StopRule.UNTIL_DECIDED
    return [_EXTENDED] if contest.was_extended and matters else []


def on_boards_from_files(contest: Contest) -> list[str]:
    return [_NO_FAIR_SAMPLE] if contest.has_board_files and len(contest.bots) > 1 else []


def points(
    interval: tuple[float, float], margin: float, lead: float = 0.0, unit: Unit = POINTS
) -> list[str]:
    """The interval's ends and the lead, with their signs.

    They get enough decimals that no end is rounded onto 0 or the margin, or across it.
    """
    low, high, lead = (100 * unit.scale * each for each in (*interval, lead))
    margin *= unit.scale

    def sides(end: float) -> list[tuple[bool, bool]]:
        return [(end < line, end > line) for line in (-margin, 0, margin)]

    decimals = max(0, decimals_for(interval) - floor(log10(unit.scale)))
    while decimals < _MOST_DECIMALS and any(
        sides(round(end, decimals)) != sides(end) for end in (low, high)
    ):
        decimals += 1
    return [f"{value:+z.{decimals}f}" for value in (low, high, lead)]


def _evidence(pair: Comparison, unit: Unit) -> str:
    low, high, lead = points(pair.ci95, pair.margin, pair.difference, unit)
    if pair.winner:  # Told from the winner's side, with no signs.
        if pair.verdict is Verdict.B:
            low, high = high, low
        low = low[1:]
        high = high[1:]
        lead = lead[1:]
    if pair.is_sequential:  # Stopping inflates the lead, so the interval comes first.
        when = "decided at" if pair.decided_at else "as of"
        return f"{low} to {high} {unit.many} (95% interval; {when} game {in_digits(pair.games)})"
    shown = min(pair.p_holm, SIGNIFICANCE - 0.001) if pair.winner else pair.p_holm
    p = "p < 0.001" if shown < 0.001 else f"p = {shown:.3f}"
    return f"{lead} {unit.many} (95% interval {low} to {high}), {p}"


def _outlook(pair: Comparison, unit: Unit) -> str:
    to_settle = pair.games_to_settle()
    to_margin = pair.games_to_margin()
    clauses = []
    if to_settle is not None:
        clauses.append(f"{_about(to_settle)} would settle a difference of this size")
    if to_margin is not None and (to_settle is None or to_margin < to_settle):
        margin = unit.counted(pair.margin)
        clauses.append(f"{_about(to_margin)} like these would put them within {margin}")
    return "".join(f"; {clause}" for clause in clauses)


def _about(games: int) -> str:
    unit = 10 ** max(0, len(str(games)) - 2)
    return "about " + counted(ceil(games / unit) * unit, "more game")
