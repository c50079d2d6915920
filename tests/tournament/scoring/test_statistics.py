import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from maifi_udp.tournament.scoring.statistics import (
    Bonferroni,
    Holm,
    Split,
    mcnemar_p,
    paired_interval,
    wilson_interval,
)

counts = st.integers(0, 40) | st.integers(0, 3000) | st.integers(499_000, 501_000)


@given(counts, counts)
def test_wilson_and_mcnemar_against_scipy(a, b):
    if a + b == 0:
        assert (wilson_interval(0, 0), mcnemar_p(0, 0)) == ((0, 1), 1)
        return
    oracle = scipy.stats.binomtest(a, a + b)
    assert wilson_interval(a, a + b) == pytest.approx(
        oracle.proportion_ci(method="wilson"), abs=1e-12
    )
    assert mcnemar_p(a, b) == pytest.approx(oracle.pvalue, rel=1e-6, abs=1e-250)


def holm(p_values):
    return list(map(Holm(p_values).adjusted, p_values))


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.9]) == [1, 1]
    assert holm([]) == []


@given(st.lists(st.floats(0, 0.06) | st.floats(0, 1), max_size=8))
def test_one_level_gives_all_of_holms_verdicts(p_values):
    adjusted = holm(p_values)
    level = Holm(p_values).level
    stricter = Bonferroni(len(p_values))
    assert all(stricter.adjusted(p) >= own for p, own in zip(p_values, adjusted, strict=True))
    assert [p < level for p in p_values] == [p < 0.05 for p in adjusted]


def every_split(games):
    return [Split(a, b, games - a - b) for a in range(games + 1) for b in range(games + 1 - a)]


def chances(splits, truths):
    """Of each split, for each true share of games that A alone, B alone and neither wins."""
    splits = np.array(splits)
    gammaln, xlogy = scipy.special.gammaln, scipy.special.xlogy
    ways = gammaln(splits.sum(axis=1) + 1) - gammaln(splits + 1).sum(axis=1)
    return np.exp(ways + sum(xlogy(splits[:, k], truths[:, k, None]) for k in range(3)))


@pytest.mark.parametrize("games", [1, 2, 3, 5, 7, 10, 13, 20, 30, 50])
def test_the_interval_covers_the_true_lead_all_over_a_grid(games):
    truths = np.array(every_split(100)) / 100
    splits = every_split(games)
    low, high = np.array([paired_interval(split) for split in splits]).T
    lead = (truths[:, 0] - truths[:, 1])[:, None]
    coverage = (chances(splits, truths) * ((low <= lead) & (lead <= high))).sum(axis=1)
    assert coverage.min() >= 0.95
    assert coverage.min().round(12) <= 0.98  # For one game it is 0.98, but for the sum's last bit.


@pytest.mark.parametrize(
    "split", [(0, 0, 10), (6, 0, 0), (7, 0, 3), (860, 740, 8400), (3, 1, 10**6), (10**7,) * 3]
)
def test_the_interval_is_the_quantile_that_it_stands_for(split):
    a, b, ties = split
    weights = np.random.default_rng(1).gamma([a, b + 1, ties], size=(200_000, 3))
    leads = (weights[:, 0] - weights[:, 1]) / weights.sum(axis=1)
    low, _ = paired_interval(Split(*split))
    assert low == pytest.approx(np.quantile(leads, 0.025), abs=0.05 * leads.std())


@given(counts, counts, counts, st.integers(1, 200))
def test_the_interval_leaves_out_0_exactly_when_the_test_does(a, b, ties, pairs):
    split, level = Split(a, b, ties), 0.05 / pairs
    low, high = paired_interval(split, level)
    assert -1 <= low <= split.lead <= high <= 1
    assert (low > 0 or high < 0) == (mcnemar_p(a, b) < level)
