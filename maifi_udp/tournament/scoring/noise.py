"""How far a mean of timed games may be off, given that their errors come a launch at a time.

A burst on the host slows a whole launch, and so can the layout of one process's memory. So the
spread is taken between launches, and not between games. A few launches say little of it, so they
are pooled with the spread that launches usually have.
"""

from collections.abc import Sequence
from math import erfc, expm1, log, log1p, sqrt
from operator import mul
from statistics import NormalDist
from typing import NamedTuple

from maifi_udp.tournament.model.judging import TOLERANCE

LOG_TOLERANCE = log(1 + TOLERANCE)
#: The standard deviation of the logarithm of two launches' times, on a shared virtual machine.
_USUAL_SPREAD = 0.15
_USUAL_SPREAD_COUNTS_AS = 3  # Launches.


class Noise(NamedTuple):
    standard_error: float = 0.0
    degrees_of_freedom: int = _USUAL_SPREAD_COUNTS_AS
    #: What `TOLERANCE` comes to, in the mean's own unit.
    tolerance: float = 0.0
    #: With too few launches to tell the noise by, the most that time could add to the mean.
    doubt: float = 0.0

    def half_width(self, level: float) -> float:
        """Half the width of the two-sided interval that misses with this chance."""
        if not self.standard_error:
            return 0.0
        z = NormalDist().inv_cdf(level / 2)
        return self.standard_error * sqrt(self.degrees_of_freedom * expm1(z**2 * self._bend))

    def p(self, mean: float) -> float:
        """The level at which that interval reaches 0. It is 0 if there is no noise."""
        if not self.standard_error:
            return 0.0
        t = mean / self.standard_error
        return erfc(sqrt(log1p(t**2 / self.degrees_of_freedom) / self._bend / 2))

    @property
    def _bend(self) -> float:
        """The factor that turns the normal distribution into Student's, to within a few percent."""
        return (self.degrees_of_freedom - 1.5) / (self.degrees_of_freedom - 1) ** 2


class LaunchSums:
    """Sums a value for each game. The games of one launch must be added one after another."""

    def __init__(self) -> None:
        self.games = 0
        self._total = self._squares = 0.0
        self._launch = -1
        self.launches = 0
        self._size = 0
        self._sum = 0.0
        # Over the launches before that one: size², size × sum, and sum².
        self._products = (0.0, 0.0, 0.0)

    @property
    def mean(self) -> float:
        return self._total / self.games if self.games else 0.0

    def add(self, launch: int, values: Sequence[float]) -> None:
        if not values:
            return
        if launch != self._launch:
            self._products = self._with_the_last()
            self._launch = launch
            self.launches += 1
            self._size = 0
            self._sum = 0.0
        self._size += len(values)
        total = sum(values)
        self._sum += total
        self.games += len(values)
        self._total += total
        self._squares += sum(map(mul, values, values))

    def noise(self, slope: float = 1.0) -> Noise:
        """`slope` is how far the mean moves when the logarithm of every time changes by 1."""
        if not self.games:
            return Noise()
        sizes, mixed, sums = self._with_the_last()
        share, mean = sizes / self.games**2, self.mean  # The first is about one over the launches.
        between = max(0.0, sums - 2 * mean * mixed + mean**2 * sizes) / sizes * self.launches
        within = max(0.0, self._squares - self.games * mean**2) / max(1, self.games - 1)
        usual = (slope * _USUAL_SPREAD) ** 2 + within * self.games / sizes
        variance, freedom = _pooled(usual, between, self.launches)
        return Noise(sqrt(variance * share), freedom, slope * LOG_TOLERANCE)

    def _with_the_last(self) -> tuple[float, float, float]:
        sizes, mixed, sums = self._products
        size = self._size
        total = self._sum
        return sizes + size**2, mixed + size * total, sums + total**2


class LaunchTotals:
    """Sums two bots' times. The games of one launch must be added one after another."""

    def __init__(self) -> None:
        self._a = self._b = 0.0
        self._launch = -1
        self._launches = 0
        self._last_a = self._last_b = 0.0
        # Over the launches before that one: a², a × b, and b².
        self._products = (0.0, 0.0, 0.0)

    @property
    def ratio(self) -> float:
        return self._a / self._b

    def add(self, launch: int, a: float, b: float) -> None:
        if not a:
            return
        if launch != self._launch:
            self._products = self._with_the_last()
            self._launch = launch
            self._launches += 1
            self._last_a = self._last_b = 0.0
        self._a += a
        self._b += b
        self._last_a += a
        self._last_b += b

    def noise(self) -> Noise:
        """That of the ratio's logarithm, by how a launch's shares of the two totals differ."""
        aa, ab, bb = self._with_the_last()
        squares = aa / self._a**2 - 2 * ab / (self._a * self._b) + bb / self._b**2
        between = max(0.0, squares) * self._launches**2
        variance, freedom = _pooled(_USUAL_SPREAD**2, between, self._launches)
        return Noise(sqrt(variance / self._launches), freedom)

    def _with_the_last(self) -> tuple[float, float, float]:
        aa, ab, bb = self._products
        return aa + self._last_a**2, ab + self._last_a * self._last_b, bb + self._last_b**2


def _pooled(usual: float, between: float, launches: int) -> tuple[float, int]:
    """One launch's variance and its degrees of freedom. `between` is their sum of squares."""
    freedom = _USUAL_SPREAD_COUNTS_AS + launches - 1
    return (_USUAL_SPREAD_COUNTS_AS * usual + between) / freedom, freedom
