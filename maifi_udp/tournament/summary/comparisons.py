"""What the games show of two bots. An attribute that the JSON has goes by the same name there."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from maifi_udp.tournament.model.judging import Verdict
from maifi_udp.tournament.model.records import Timing
from maifi_udp.tournament.scoring.pairs import Pair, level_for_times
from maifi_udp.tournament.scoring.times import BOUNDS, FEWEST_BOARDS, Ratio, TimeRatios, TimeTally

if TYPE_CHECKING:
    from maifi_udp.tournament.summary.summary import Summary

__all__ = ["BOUNDS", "FEWEST_BOARDS", "UNCOMPARABLE", "Comparison", "Ratio", "TimeRatios"]

#: Not even two bots that were both timed in one of these ways can be compared.
UNCOMPARABLE = frozenset({Timing.CLUSTER, Timing.REMOTE, Timing.EARLIER})


class Comparison:
    def __init__(self, pair: Pair, summary: "Summary") -> None:
        self._pair = pair
        self._summary = summary
        self.a, self.b = pair.a, pair.b
        self.only_a, self.only_b = pair.common.only_a, pair.common.only_b
        self.games_in_common = pair.common.games
        #: The games that the verdict rests on, and A's score less B's in those.
        self.games, self.difference = pair.judged.games, pair.judged.lead
        self.p = pair.p
        self.p_holm = pair.p_holm
        #: The interval holds however often one looks, as a stop rule or an extended file needs.
        self.is_sequential = pair.is_sequential
        #: A run of a fixed length has no verdict before its last game.
        self.is_provisional = pair.is_provisional

    @property
    def ci95(self) -> tuple[float, float]:
        return self._pair.ci95

    @property
    def margin(self) -> float:
        """In points. For speed it may be wider than the one that was given."""
        return self._pair.margin

    @property
    def verdict(self) -> Verdict:
        return self._pair.verdict

    @property
    def decided_at(self) -> int | None:
        return self._pair.decided_at

    @property
    def winner(self) -> str | None:
        return {Verdict.A: self.a, Verdict.B: self.b}.get(self.verdict)

    @property
    def is_no_worse(self) -> bool:
        """A is shown to trail B by less than the margin that was given, if at all."""
        lowest = min(self.ci95[0], self.difference - self._pair.judged.noise.doubt)
        return lowest > -self._pair.judging.margin / 100

    @property
    def is_in_a_match(self) -> bool:
        return self._summary.contest.is_a_match

    @property
    def lacks_launches(self) -> bool:
        """Whether the two scores depend on times that come from too few launches."""
        return bool(self._pair.judged.noise.doubt)

    @property
    def is_worse(self) -> bool:
        return self.ci95[1] < -self._pair.judging.margin / 100

    @property
    def can_go_on(self) -> bool:
        """Whether more games could be had, and would tell anything."""
        summary = self._summary
        contest = self._summary.contest
        is_broken = contest.bots[self.a].withdrawals or contest.bots[self.b].withdrawals
        is_fixed = summary.is_a_final or contest.is_a_match
        return contest.draws_boards and not (is_broken or is_fixed or summary.parts)

    def games_to_settle(self) -> int | None:
        return self._pair.games_to_settle()

    def games_to_margin(self) -> int | None:
        return self._pair.games_to_margin()

    def history(self, most_points: int) -> Iterator[tuple[int, float, float, float]]:
        """The count of games, the lead and its interval, as the games of one stage accumulate."""
        contest = self._summary.contest
        return self._pair.history(contest.sheets, contest.stages[0], most_points)

    @property
    def are_timed_alike(self) -> bool:
        timings = self._summary.bot(self.a).timing | self._summary.bot(self.b).timing
        return len(timings) <= 1 and not timings & UNCOMPARABLE

    @cached_property
    def times(self) -> TimeRatios | None:
        """None if they were not timed alike, or won too few of the same boards."""
        if not self.are_timed_alike:
            return None
        contest = self._summary.contest
        if (tally := self._pair.times) is None:
            tally = TimeTally(contest.sheets[self.a], contest.sheets[self.b], contest.stages)
            for stage in contest.stages:
                tally.add(stage)
        comparisons = self._pair.comparisons
        return tally.ratios(level_for_times(comparisons, is_sequential=self.is_sequential))
