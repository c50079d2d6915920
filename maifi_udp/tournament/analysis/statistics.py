"""The arithmetic behind a verdict. Every function gives a finite answer on any sample."""

from collections.abc import Sequence
from math import exp, lgamma, log, sqrt
from statistics import NormalDist

SIGNIFICANCE = 0.05
Z_95 = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)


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


def difference_margin(only_a: int, only_b: int, games: int) -> float:
    """The ± on a paired difference of win rates, at 95%.

    It covers the interval of Bonett and Price (2012), which stays honest on tiny samples.
    """
    a, b = (only_a + 1) / (games + 2), (only_b + 1) / (games + 2)
    observed = (only_a - only_b) / games if games else 0.0
    return Z_95 * sqrt((a + b - (a - b) ** 2) / (games + 2)) + abs(observed - (a - b))
