"""A long table's bots in groups, which stand in for a verdict on each pair of neighbours."""

from typing import NamedTuple

from maifi_udp.text.wording import counted
from maifi_udp.tournament.scoring.sequential import Verdict
from maifi_udp.tournament.scoring.standings import Standing, Standings

MOST_BOTS_UNGROUPED = 5


class Group(NamedTuple):
    heading: str
    names: list[str]


def groups(standings: Standings) -> list[Group]:
    """Every bot is in one, unless there are none."""
    if len(standings.bots) <= MOST_BOTS_UNGROUPED or standings.race or not standings.pairs:
        return []
    if baseline := standings.judging.baseline:
        return _around_the_baseline(standings, baseline)
    return [
        Group(_heading(number, tier), [bot.name for bot in tier])
        for number, tier in enumerate(standings.tiers(), 1)
    ]


def _heading(number: int, tier: list[Standing]) -> str:
    if tier[0].only_forfeits:
        return "Forfeited every game"
    if tier[1:]:
        return f"Group {number}: these games cannot tell these {counted(len(tier), 'bot')} apart"
    return f"Group {number}"


def _around_the_baseline(standings: Standings, baseline: str) -> list[Group]:
    def judged(*verdicts: Verdict) -> list[str]:
        return [pair.a for pair in standings.pairs if pair.verdict in verdicts]

    every = (
        Group(f"Better than {baseline}", judged(Verdict.A)),
        Group("The baseline", [baseline]),
        Group(f"As good as {baseline}, within the margin", judged(Verdict.WITHIN_MARGIN)),
        Group(f"Too close to {baseline} to tell", judged(Verdict.UNDECIDED)),
        Group(f"Worse than {baseline}", judged(Verdict.B)),
    )
    return [group for group in every if group.names]
