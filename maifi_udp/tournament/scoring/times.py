"""Compares two bots' times: in the typical game, and in total.

Neither is enough alone. The typical game hides a bot that stalls now and then, and the total
flatters one that loses early.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress
from math import ceil, exp, log
from operator import truediv
from typing import NamedTuple

from maifi_udp.tournament.model.judging import FEWEST_LAUNCHES, TOLERANCE, Check
from maifi_udp.tournament.model.scoresheet import BOTH_COUNT, BOTH_RAN_TO_THE_END, Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.scoring.noise import LaunchSums, LaunchTotals, Noise

#: Fewer say nothing of how the ratio varies from board to board.
FEWEST_BOARDS = 4
#: What a bot's time over the baseline's must be shown to lie below.
BOUNDS = {Check.FASTER: 1 / (1 + TOLERANCE), Check.NOT_SLOWER: 1 + TOLERANCE}

_IS_TYPICAL = bytes(code == BOTH_RAN_TO_THE_END for code in range(256))
_IS_IN_THE_TOTAL = bytes(code >= BOTH_COUNT for code in range(256))


class Ratio(NamedTuple):
    """A's time over B's."""

    value: float
    #: None if it rests on too few launches.
    ci95: tuple[float, float] | None

    def is_below(self, bound: float) -> bool:
        return self.ci95 is not None and self.ci95[1] < bound

    def is_above(self, bound: float) -> bool:
        return self.ci95 is not None and self.ci95[0] > bound

    def swapped(self) -> "Ratio":
        return Ratio(1 / self.value, self.ci95 and (1 / self.ci95[1], 1 / self.ci95[0]))


class TimeRatios(NamedTuple):
    #: The geometric mean, so that each board counts alike. It is of those that neither lost early.
    typical: Ratio
    total: Ratio
    launches: int

    def are_below(self, bound: float) -> bool:
        return self.typical.is_below(bound) and self.total.is_below(bound)

    def rule_out(self, bound: float) -> bool:
        """Whether they show that `are_below` will not come to hold."""
        return self.typical.is_above(bound) or self.total.is_above(bound)

    def swapped(self) -> "TimeRatios":
        return TimeRatios(self.typical.swapped(), self.total.swapped(), self.launches)


class TimeTally:
    """Adds up two bots' times. The games must be added in order."""

    def __init__(self, a: Scoresheet, b: Scoresheet, stages: Sequence[PlannedStage]) -> None:
        self._a = a
        self._b = b
        self._logs = LaunchSums()
        self._totals = LaunchTotals()
        # A built-in bot may have played many shards in one launch.
        joined = (sheet.joined_launches(stages) for sheet in (a, b))
        self._joined = max(joined, key=lambda spans: sum(map(len, spans)))

    def add(self, stage: PlannedStage, part: PlannedStage | None = None) -> "TimeTally":
        """The games of a part of the stage, or by default all."""
        a = self._a
        b = self._b
        last = min(a.highest_game, b.highest_game)
        for block in (part or stage).blocks:
            for first, games in stage.shards(range(block.start, min(block.stop, last + 1))):
                launch = self._launch_of(first)
                kinds = a.timed_with(b, games)
                ours = a.times[games.start - 1 : games.stop - 1]
                theirs = b.times[games.start - 1 : games.stop - 1]
                ratios = compress(map(truediv, ours, theirs), kinds.translate(_IS_TYPICAL))
                self._logs.add(launch, list(map(log, ratios)))
                counts = kinds.translate(_IS_IN_THE_TOTAL)
                self._totals.add(launch, sum(compress(ours, counts)), sum(compress(theirs, counts)))
        return self

    def ratios(self, level: float) -> TimeRatios | None:
        """Each interval misses with this chance. None if both won too few of the same boards."""
        logs = self._logs
        if logs.games < FEWEST_BOARDS:
            return None

        def ratio(its_log: float, noise: Noise) -> Ratio:
            width = noise.half_width(level)
            ends = exp(its_log - width), exp(its_log + width)
            return Ratio(exp(its_log), ends if logs.launches >= FEWEST_LAUNCHES else None)

        total = ratio(log(self._totals.ratio), self._totals.noise())
        return TimeRatios(ratio(logs.mean, logs.noise()), total, logs.launches)

    def _launch_of(self, shard: int) -> int:
        """The first game of the launch that played the shard which starts with this game."""
        place = bisect_right(self._joined, shard, key=lambda games: games.start)
        is_joined = place and shard in self._joined[place - 1]
        return self._joined[place - 1].start if is_joined else shard


def quantiles(values: Iterable[float], *shares: float) -> list[float] | None:
    """For each share, the lowest value that so many are at or below. None if there is no value."""
    counts = Counter(values)  # Far smaller than a sorted copy, since times repeat.
    if not (in_order := sorted(counts)):
        return None
    at_or_below = list(accumulate(counts[value] for value in in_order))
    return [in_order[bisect_left(at_or_below, ceil(share * at_or_below[-1]))] for share in shares]
