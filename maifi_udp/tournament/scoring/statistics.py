"""The arithmetic behind a verdict. Every function gives a finite answer on any sample."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import exp, lgamma, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

SIGNIFICANCE = 0.05
Z_95 = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
#: The chance with which `games_to_separate` games give a verdict.
POWER = 0.8
_HALVINGS = 40


class Split(NamedTuple):
    """How the games that two bots both played fell."""

    only_a: int = 0
    only_b: int = 0
    #: Both won, or neither did.
    ties: int = 0

    @property
    def games(self) -> int:
        return self.only_a + self.only_b + self.ties

    @property
    def lead(self) -> float:
        """A's win rate less B's."""
        return (self.only_a - self.only_b) / self.games if self.games else 0.0

    def swapped(self) -> "Split":
        return Split(self.only_b, self.only_a, self.ties)

    def plus(self, other: "Split") -> "Split":
        return Split(self.only_a + other.only_a, self.only_b + other.only_b, self.ties + other.ties)


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """A 95% interval on a win rate (Wilson, 1927)."""
    if not games:
        return 0.0, 1.0
    centre = (wins + Z_95**2 / 2) / (games + Z_95**2)
    margin = Z_95 * sqrt(wins * (games - wins) / games + Z_95**2 / 4) / (games + Z_95**2)
    return (centre - margin if wins else 0.0), (centre + margin if wins < games else 1.0)


def mcnemar_p(only_a: int, only_b: int) -> float:
    """The exact two-sided test: would a fair coin split the games that one bot alone won so?"""
    split, fewer = only_a + only_b, min(only_a, only_b)
    if abs(only_a - only_b) <= 1:
        return 1.0
    # The tail is summed relative to its largest term, which alone is taken in logarithms.
    tail = term = 1.0
    for count in range(fewer, 0, -1):
        term *= count / (split - count + 1)
        tail += term
        if term < 1e-17:
            break
    log_largest = lgamma(split + 1) - lgamma(fewer + 1) - lgamma(split - fewer + 1) - split * log(2)
    return min(1.0, 2 * tail * exp(log_largest))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that, over all the pairs, one false verdict has a chance under 5%."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def holm_level(adjusted: Sequence[float]) -> float:
    """The one level that a plain p-value is below exactly when Holm's method gives a verdict."""
    return SIGNIFICANCE / max(1, sum(p >= SIGNIFICANCE for p in adjusted))


@lru_cache(maxsize=1 << 13)
def paired_interval(split: Split, level: float = SIGNIFICANCE) -> tuple[float, float]:
    """An interval on `split.lead`. It leaves out 0 exactly when McNemar's p is below `level`."""
    return _lowest_lead(split, level), 0.0 - _lowest_lead(split.swapped(), level)  # Not -0.0.


def _lowest_lead(split: Split, level: float) -> float:
    """Gaffke's bound: Clopper and Pearson's idea, for a game that scores 1, 0 or -1.

    Add one game that B alone won, weight all games at random (a Dirichlet distribution), and take a
    low quantile of the weighted lead. At a lead of 0 that is McNemar's exact test. The quantile
    comes from the saddlepoint formula r* (Barndorff-Nielsen), which tilts the games towards B.
    """
    if split.only_b == split.games:
        return -1.0
    counts = {1: split.only_a, -1: split.only_b + 1, 0: split.ties}
    z = NormalDist().inv_cdf(1 - level / 2)

    def shares(tilt: float) -> dict[int, float]:
        weights = {score: count / (1 + tilt * score) for score, count in counts.items() if count}
        total = sum(weights.values())
        return {score: weight / total for score, weight in weights.items()}

    def is_plausible(tilt: float) -> bool:
        growths = [
            (counts[score], share * (split.games + 1) / counts[score])
            for score, share in shares(tilt).items()
        ]
        w = sqrt(max(0.0, -2 * sum(count * log(growth) for count, growth in growths)))
        u = sqrt(sum(count * (1 - growth) ** 2 for count, growth in growths))
        return w < 0.5 or w + log(u / w) / w < z  # Near 0 the formula is all rounding error.

    low = sum(score * share for score, share in shares(boundary(is_plausible, 0, 1)).items())
    # The formula is close but not exact, so within a hair of 0 the exact test settles the side.
    a_is_ahead = split.lead > 0 and mcnemar_p(split.only_a, split.only_b) < level
    return max(low, 1e-3 * split.lead) if a_is_ahead else min(low, 0.0)


def games_to_separate(split: Split, level: float) -> float:
    """How many games in all the test needs, if the true lead is the one seen (Connor, 1987)."""
    lead, share_split = abs(split.lead), 1 - split.ties / split.games
    spread_if_equal, spread = sqrt(share_split), sqrt(max(0.0, share_split - lead**2))
    z, z_power = map(NormalDist().inv_cdf, (1 - level / 2, POWER))
    return ((z * spread_if_equal + z_power * spread) / lead) ** 2 + 2 / lead


def boundary(holds: Callable[[float], bool], low: float, high: float) -> float:
    """The highest value found for which it holds. It holds up to some point, and not beyond."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
