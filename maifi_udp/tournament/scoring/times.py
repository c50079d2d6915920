"""Compares two bots' times, on the boards that both won."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress
from math import ceil, exp
from operator import sub
from typing import NamedTuple

from maifi_udp.tournament.model.judging import TOLERANCE
from maifi_udp.tournament.model.scoresheet import BOTH_WON
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.scoring.noise import LaunchSums

#: Fewer say nothing of how the ratio varies from board to board.
FEWEST_BOARDS = 4
_WON_BY_BOTH = bytes(code == BOTH_WON for code in range(256))


class TimeRatio(NamedTuple):
    #: The geometric mean of A's time over B's, so that each board counts alike.
    ratio: float
    ci95: tuple[float, float]
    launches: int

    @property
    def is_faster(self) -> bool:
        return self.ci95[1] < 1 / (1 + TOLERANCE)

    @property
    def is_slower(self) -> bool:
        return self.ci95[0] > 1 + TOLERANCE

    @property
    def is_not_slower(self) -> bool:
        return self.ci95[1] < 1 + TOLERANCE

    def swapped(self) -> "TimeRatio":
        return TimeRatio(1 / self.ratio, (1 / self.ci95[1], 1 / self.ci95[0]), self.launches)


def time_ratio(
    a: Sequence[float],
    b: Sequence[float],
    fell: bytes,
    starts: Sequence[int],
    stages: Iterable[PlannedStage],
    level: float,
) -> TimeRatio | None:
    """Takes the logarithm of each one's times, and all that `Scoresheet.against` gives.

    `starts` are the games at which launches began, if those are known. One may span many shards.
    """
    sums = LaunchSums()
    won = fell.translate(_WON_BY_BOTH)
    for stage in stages:
        for block in stage.blocks:
            for first, games in stage.shards(range(block.start, min(block.stop, len(won) + 1))):
                some = slice(games.start - 1, games.stop - 1)
                both = won[some]
                launch = bisect_right(starts, first) if starts else first
                sums.add(launch, list(map(sub, compress(a[some], both), compress(b[some], both))))
    if sums.games < FEWEST_BOARDS:
        return None
    width = sums.noise().half_width(level)
    return TimeRatio(
        exp(sums.mean), (exp(sums.mean - width), exp(sums.mean + width)), sums.launches
    )


def quantiles(values: Iterable[float], *shares: float) -> list[float] | None:
    """For each share, the lowest value that so many are at or below. None if there is no value."""
    counts = Counter(values)  # Far smaller than a sorted copy, since times repeat.
    if not (in_order := sorted(counts)):
        return None
    at_or_below = list(accumulate(counts[value] for value in in_order))
    return [in_order[bisect_left(at_or_below, ceil(share * at_or_below[-1]))] for share in shares]
