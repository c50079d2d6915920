"""The arithmetic behind a verdict. Every function gives a finite answer on any sample."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from itertools import accumulate
from math import erfc, exp, hypot, lgamma, log, sqrt
from statistics import NormalDist
from typing import NamedTuple, TypeAlias

from maifi_udp.tournament.model.judging import SIGNIFICANCE
from maifi_udp.tournament.scoring.noise import Noise

Z_95 = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
_HALVINGS = 40
_NO_NOISE = Noise()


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

    def times(self, factor: float) -> "Split":
        """The split of so many times the games, in the same proportions."""
        return Split(*(round(count * factor) for count in self))

    @property
    def differences(self) -> dict[float, int]:
        """How many games had each difference between A's score and B's."""
        return {1: self.only_a, -1: self.only_b, 0: self.ties}

    @property
    def mean_weight(self) -> float:
        return 1.0

    @property
    def p(self) -> float:
        return mcnemar_p(self.only_a, self.only_b)

    @property
    def noise(self) -> Noise:
        """A win is a win, however it was timed."""
        return _NO_NOISE


class GradedSplit(NamedTuple):
    """The evidence from games that can score anything from 0 to 1."""

    #: Each bin's mean difference between A's score and B's, and how many games fell in it.
    bins: tuple[tuple[float, int], ...]
    noise: Noise

    @property
    def games(self) -> int:
        return sum(count for _, count in self.bins)

    @property
    def lead(self) -> float:
        return sum(difference * count for difference, count in self.bins) / (self.games or 1)

    def swapped(self) -> "GradedSplit":
        return GradedSplit(tuple((-each, count) for each, count in self.bins), self.noise)

    def times(self, factor: float) -> "GradedSplit":
        return GradedSplit(tuple((each, round(n * factor)) for each, n in self.bins), self.noise)

    @property
    def differences(self) -> dict[float, int]:
        return {1: 0, -1: 0, **dict(self.bins)}

    @property
    def mean_weight(self) -> float:
        return 1.0

    @property
    def p(self) -> float:
        return _gaffke_p(self)


class WeighedSplit(NamedTuple):
    """The evidence from games of unequal worth.

    Each part has its weight, and the heaviest has 1.
    """

    parts: tuple[tuple[float, Split | GradedSplit], ...]

    @property
    def games(self) -> int:
        return sum(split.games for _, split in self.parts)

    @property
    def lead(self) -> float:
        """A's points less B's, as a share of all that were at stake."""
        ahead = sum(weight * split.lead * split.games for weight, split in self.parts)
        return ahead / (self.mean_weight * self.games)

    def swapped(self) -> "WeighedSplit":
        return WeighedSplit(tuple((weight, split.swapped()) for weight, split in self.parts))

    @property
    def differences(self) -> dict[float, int]:
        counts: defaultdict[float, int] = defaultdict(int)
        for weight, split in self.parts:
            for difference, count in split.differences.items():
                counts[weight * difference] += count
        return counts

    @property
    def mean_weight(self) -> float:
        return sum(weight * split.games for weight, split in self.parts) / self.games

    @property
    def p(self) -> float:
        return _gaffke_p(self)

    @property
    def noise(self) -> Noise:
        whole = self.mean_weight * self.games
        parts = [(weight * split.games / whole, split.noise) for weight, split in self.parts]
        timed = [noise.degrees_of_freedom for _, noise in parts if noise.standard_error]
        return Noise(
            hypot(*(share * noise.standard_error for share, noise in parts)),
            min(timed, default=_NO_NOISE.degrees_of_freedom),
            sum(share * noise.tolerance for share, noise in parts),
            sum(share * noise.doubt for share, noise in parts),
        )


Evidence: TypeAlias = Split | GradedSplit | WeighedSplit


def weighed(parts: Iterable[tuple[float, Split | GradedSplit]]) -> Evidence:
    """Takes each stage's points for a win, and its split. A stage worth nothing plays no part."""
    counted = [(points, split) for points, split in parts if points and split.games]
    weights = {points for points, _ in counted}
    plain = [s for _, s in counted if isinstance(s, Split)]
    if len(weights) <= 1 and len(plain) == len(counted):
        return reduce(Split.plus, plain, Split())
    if len(counted) == 1:
        return counted[0][1]
    return WeighedSplit(tuple((points / max(weights), split) for points, split in counted))


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """A 95% interval on a win rate (Wilson, 1927)."""
    if not games:
        return 0.0, 1.0
    centre = (wins + Z_95**2 / 2) / (games + Z_95**2)
    margin = Z_95 * sqrt(wins * (games - wins) / games + Z_95**2 / 4) / (games + Z_95**2)
    return (centre - margin if wins else 0.0), (centre + margin if wins < games else 1.0)


@lru_cache(maxsize=1 << 13)
def mcnemar_p(only_a: int, only_b: int) -> float:
    """The exact two-sided test: would a fair coin split the games that one bot alone won so?"""
    split = only_a + only_b
    fewer = min(only_a, only_b)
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


class Holm:
    """Adjusts p-values so that, over all the pairs, one false verdict has a chance under 5%."""

    def __init__(self, p_values: Iterable[float]) -> None:
        self._in_order = array("d", sorted(p_values))
        count = len(self._in_order)
        scaled = (min(1.0, (count - rank) * p) for rank, p in enumerate(self._in_order))
        self._adjusted = array("d", accumulate(scaled, max))
        #: The one level that a plain p-value is below exactly when this method gives a verdict.
        self.level = SIGNIFICANCE / max(1, count - bisect_left(self._adjusted, SIGNIFICANCE))

    def adjusted(self, p: float) -> float:
        """The adjusted form of one of the p-values that it was given."""
        return self._adjusted[bisect_left(self._in_order, p)]


class Bonferroni:
    """A little stricter than `Holm`, and needs only the number of the p-values."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.level = SIGNIFICANCE / max(1, count)

    def adjusted(self, p: float) -> float:
        return min(1.0, self._count * p)


@lru_cache(maxsize=1 << 13)
def paired_interval(split: Evidence, level: float = SIGNIFICANCE) -> tuple[float, float]:
    """An interval on `split.lead`. It leaves out 0 exactly when `split.p` is below `level`."""
    return _lowest_lead(split, level), 0.0 - _lowest_lead(split.swapped(), level)  # Not -0.0.


def _gaffke_p(split: Evidence) -> float:
    """The level at which Gaffke's bound reaches 0. For wins alone that is McNemar's p."""
    if not split.lead:
        return 1.0
    weighing = _Reweighing(split if split.lead > 0 else split.swapped())
    tilt = boundary(lambda tilt: weighing.mean(tilt) > 0, 0, 1)
    return min(1.0, max(erfc(weighing.z_score(tilt) / sqrt(2)), split.noise.p(split.lead)))


class _Reweighing:
    """Gaffke's bound: Clopper and Pearson's idea, for a game that scores from -1 to 1.

    Add one game that scores -1, weight all games at random (a Dirichlet distribution), and take a
    low quantile of the weighted mean. The quantile comes from the saddlepoint formula r*
    (Barndorff-Nielsen), which tilts the games towards B by a share from 0 to 1.
    """

    def __init__(self, split: Evidence) -> None:
        counts = split.differences
        self._counts = {score: n + (score == -1) for score, n in counts.items() if n or score == -1}
        self._games = split.games + 1

    def mean(self, tilt: float) -> float:
        return sum(score * share for score, share in self._shares(tilt).items())

    def z_score(self, tilt: float) -> float:
        """How rarely the weighted mean is as low as at this tilt, in standard deviations."""
        counts = self._counts
        shares = self._shares(tilt).items()
        growths = [(counts[score], share * self._games / counts[score]) for score, share in shares]
        w = sqrt(max(0.0, -2 * sum(count * log(growth) for count, growth in growths)))
        u = sqrt(sum(count * (1 - growth) ** 2 for count, growth in growths))
        return w if w < 0.5 else w + log(u / w) / w  # Near 0 the formula is all rounding error.

    def _shares(self, tilt: float) -> dict[float, float]:
        weights = {score: count / (1 + tilt * score) for score, count in self._counts.items()}
        total = sum(weights.values())
        return {score: weight / total for score, weight in weights.items()}


def _lowest_lead(split: Evidence, level: float) -> float:
    if split.differences[-1] == split.games:
        return -1.0
    weighing = _Reweighing(split)
    z = NormalDist().inv_cdf(1 - level / 2)
    tilt = boundary(lambda tilt: weighing.z_score(tilt) < z, 0, 1)
    low = weighing.mean(tilt) / split.mean_weight
    if split.noise.standard_error:
        low = min(low, split.lead - split.noise.half_width(level))
    low = max(-1.0, low)
    # The formula is close but not exact, so within a hair of 0 the test settles the side.
    a_is_ahead = split.lead > 0 and split.p < level
    return max(low, 1e-3 * split.lead) if a_is_ahead else min(low, 0.0)


def boundary(holds: Callable[[float], bool], low: float, high: float) -> float:
    """The highest value found for which it holds. It holds up to some point, and not beyond."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
