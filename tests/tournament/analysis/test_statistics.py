import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, multinomial

from maifi_udp.tournament.analysis.standings import Pair
from maifi_udp.tournament.analysis.statistics import (
    difference_margin,
    holm,
    mcnemar_p,
    wilson_interval,
)

counts = st.integers(0, 40) | st.integers(0, 3000) | st.integers(499_000, 501_000)


@given(counts, counts)
def test_wilson_and_mcnemar_against_scipy(a, b):
    if a + b == 0:
        assert (wilson_interval(0, 0), mcnemar_p(0, 0)) == ((0, 1), 1)
        return
    oracle = binomtest(a, a + b)
    assert wilson_interval(a, a + b) == pytest.approx(
        oracle.proportion_ci(method="wilson"), abs=1e-12
    )
    assert mcnemar_p(a, b) == pytest.approx(oracle.pvalue, rel=1e-6, abs=1e-250)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.9]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize("games", [1, 5, 30, 100])
@pytest.mark.parametrize(("p_a", "p_b"), [(0.02, 0.0), (0.1, 0.05), (0.3, 0.3), (0.9, 0.02)])
def test_the_margin_covers_the_true_difference(games, p_a, p_b):
    covered = [
        (a, b, games - a - b)
        for a in range(games + 1)
        for b in range(games + 1 - a)
        if abs((a - b) / games - (p_a - p_b)) <= difference_margin(a, b, games)
    ]
    assert np.sum(multinomial.pmf(covered, games, [p_a, p_b, 1 - p_a - p_b])) >= 0.94


@pytest.mark.parametrize(
    ("games", "only_a", "only_b", "verdict"),
    [
        (0, 0, 0, "a and b are not separated: they have no game in common"),
        (5, 5, 0, "a and b are not separated: +100.0 ± 80.4 points, p = 0.062"),
        (10, 0, 0, "a and b are not separated: +0.0 ± 23.1 points, p = 1.000"),
        (10_000, 860, 740, "a beats b by 1.2 ± 0.8 points, p = 0.003"),
        (10_000, 100, 200, "b beats a by 1.00 ± 0.34 points, p < 0.001"),
    ],
)
def test_verdicts(games, only_a, only_b, verdict):
    p = mcnemar_p(only_a, only_b)
    assert Pair("a", "b", games, only_a, only_b, p, p).verdict() == verdict
