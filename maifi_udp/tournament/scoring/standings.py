"""The table: each bot's points and rank, and the verdicts between them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.model.records import Ending, LaunchRecord, Outcome
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import stage_of
from maifi_udp.tournament.scoring import statistics
from maifi_udp.tournament.scoring.pairs import Pair, compare


@dataclass(frozen=True)
class Standing:
    entry: Entry
    #: Bots with equal scores share one.
    rank: int
    sheet: Scoresheet
    #: From each stage.
    stage_points: list[float]
    contest: Contest

    @property
    def points(self) -> float:
        return _total(self.stage_points)

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def only_forfeits(self) -> bool:
        return self.sheet.games > 0 == self.sheet.played()

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome.value: self.sheet.count(outcome) for outcome in Outcome}

    @property
    def ci95(self) -> tuple[float, float]:
        return statistics.wilson_interval(self.sheet.wins, self.sheet.games)

    @cached_property
    def launches(self) -> list[LaunchRecord]:
        """In order of game. Those for games that were later forfeited do not count."""

        def counts(launch: LaunchRecord) -> bool:
            if launch.games:
                return self.sheet.outcome(launch.first_game) is not Outcome.FORFEIT
            withdrawal = self.entry.withdrawals.get(
                stage_of(self.contest.stages, launch.first_game).id
            )
            return withdrawal is None or launch.first_game <= withdrawal.first_forfeit

        return sorted(filter(counts, self.sheet.launches), key=lambda launch: launch.first_game)

    @property
    def relaunches(self) -> Counter[str]:
        """By cause."""
        return Counter(launch.cause for launch in self.launches if launch.relaunched)

    @property
    def bad_exits(self) -> Counter[str]:
        """Launches that played all their games, and then failed or had to be stopped. By cause."""
        endings = (Ending.FAILED_AT_END, Ending.OVERSTAYED)
        return Counter(launch.cause for launch in self.launches if launch.ending in endings)

    @property
    def cpu_seconds(self) -> float | None:
        measured = [launch.cpu_us for launch in self.launches if launch.cpu_us is not None]
        return sum(measured) / 1e6 if measured else None

    @property
    def peak_bytes(self) -> int | None:
        return max((launch.peak_bytes or 0 for launch in self.launches), default=0) or None


class Standings:
    def __init__(self, contest: Contest, judging: Judging | None = None) -> None:
        """By default it is judged as the contest says."""
        self.contest = contest
        self.judging = judging or contest.judging
        #: In rank order.
        self.bots = _ranked(contest)

    @cached_property
    def pairs(self) -> list[Pair]:
        sheets = {bot.name: bot.sheet for bot in self.bots}
        return compare(sheets, self.judging, self.contest.stages)

    @cached_property
    def parts(self) -> list["Standings"]:
        """Those of each stage, if there are several."""
        stages = self.contest.stages
        return [Standings(self.contest.only([each]), self.judging) for each in stages if stages[1:]]

    @property
    def by_stage(self) -> list["Standings"]:
        return self.parts or [self]

    def can_go_on(self, pair: Pair) -> bool:
        """Whether more games could be had, and would tell anything."""
        bots = self.contest.bots
        return self.contest.draws_boards and not (
            bots[pair.a].withdrawals or bots[pair.b].withdrawals
        )

    def main_pairs(self) -> list[Pair]:
        """Those that a table shows: each bot with the baseline, or else with its neighbour."""
        if self.judging.baseline is not None:
            return self.pairs
        neighbours = {(a.name, b.name) for a, b in pairwise(self.bots) if not a.only_forfeits}
        return [pair for pair in self.pairs if (pair.a, pair.b) in neighbours]


def _ranked(contest: Contest) -> list[Standing]:
    stages, sheets = contest.stages, contest.sheets
    points = {
        name: [
            _total(stage.points * sheet.count(Outcome.WON, block) for block in stage.blocks)
            for stage in stages
        ]
        for name, sheet in sheets.items()
    }
    # Lowest is best. In a single stage a rate is fair even if the bots stop at different games.
    merits = {
        name: (
            -(_total(points[name]) if stages[1:] else sheet.win_rate),
            bool(contest.bots[name].withdrawals),
            not sheet.games,
        )
        for name, sheet in sheets.items()
    }
    in_order = sorted(merits.values())
    return [
        Standing(
            contest.bots[name],
            bisect_left(in_order, merits[name]) + 1,
            sheets[name],
            points[name],
            contest,
        )
        for name in sorted(merits, key=lambda name: (merits[name], name))
    ]


def _total(points: Iterable[float]) -> float:
    """Rounded, so that 0.1 three times ties with 0.3. A whole number is an `int`."""
    total = round(float(sum(points)), 6)
    return int(total) if total.is_integer() else total
