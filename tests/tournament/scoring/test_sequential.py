from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maifi_udp.tournament.scoring.sequential import (
    Verdict,
    games_between_looks,
    interval,
    log_wealth,
    verdict,
)
from maifi_udp.tournament.scoring.statistics import Split, mcnemar_p
from tests.tournament.scoring.sheets import compared, sheet

counts = st.integers(0, 40) | st.integers(0, 3000) | st.integers(499_000, 501_000)


def looks_of_runs(shares, games, runs):
    """For each simulated run, its split at each look."""
    steps = []
    while sum(steps) < games:
        steps.append(games_between_looks(sum(steps)))
    drawn = np.random.default_rng(1).multinomial(steps, shares, size=(runs, len(steps)))
    return [[Split(*look) for look in run] for run in drawn.cumsum(axis=1).tolist()]


def test_known_wealths():
    assert exp(log_wealth(Split(70, 40, 1890), 0)) == pytest.approx(12.5849, abs=1e-4)
    assert exp(log_wealth(Split(50, 50, 1900), -0.01)) == pytest.approx(2.48387, abs=1e-5)


@given(counts, counts, counts, st.sampled_from([0, 0.001, 0.01, 0.5]), st.integers(1, 66))
def test_the_verdict_is_what_the_interval_shows(a, b, ties, margin, comparisons):
    split = Split(a, b, ties)
    low, high = interval(split, comparisons)
    assert -1 <= low <= split.lead <= high <= 1
    shown = {
        Verdict.A: low > 0,
        Verdict.B: high < 0,
        Verdict.WITHIN_MARGIN: -margin < low and high < margin,
        Verdict.UNDECIDED: True,
    }
    assert verdict(split, margin, comparisons) == next(each for each in shown if shown[each])


@pytest.mark.parametrize("split_share", [0.05, 0.5])
def test_equal_bots_seldom_get_a_winner_though_peeking_at_mcnemar_often_gives_one(split_share):
    runs = looks_of_runs([split_share / 2, split_share / 2, 1 - split_share], 5000, runs=300)
    # With no margin a run never ends as a draw, so it has every chance to go wrong.
    wrong = [any(verdict(look, 0, 1) != "undecided" for look in run) for run in runs]
    peeked = [any(mcnemar_p(a, b) < 0.05 for a, b, _ in run) for run in runs]
    assert np.mean(wrong) <= 0.05 < 0.15 < np.mean(peeked)


def test_a_bot_that_is_just_past_the_margin_is_seldom_called_within_it():
    runs = looks_of_runs([0.05, 0.02, 0.93], 3000, runs=200)
    wrong = [any(verdict(look, 0.03, 1) in ("b", "within_margin") for look in run) for run in runs]
    assert np.mean(wrong) <= 0.05
    assert np.mean([verdict(run[-1], 0.03, 1) == "a" for run in runs]) > 0.95


def test_only_the_unbroken_run_of_games_counts():
    (pair,) = compared(
        {"a": sheet("W" * 99), "b": sheet("LWWWW " + "L" * 93)}, 99, until_decided=True
    )
    assert (pair.verdict, pair.judged.games, pair.common.games) == ("undecided", 0, 98)


def test_later_games_do_not_undo_a_verdict():
    a, b = sheet("W" * 10 + "L" * 90), sheet("L" * 10 + "W" * 90)
    (pair,) = compared({"a": a, "b": b}, 100, until_decided=True)
    assert (pair.verdict, pair.decided_at, pair.judged.lead) == ("a", 10, 1)


def test_a_baseline_pays_only_for_its_own_comparisons():
    sheets = {name: sheet("L" * 2000) for name in "abcd"}

    def decided_at(**judging):
        return [pair.decided_at for pair in compared(sheets, 2000, **judging)]

    (all_pairs,) = set(decided_at(until_decided=True))
    assert decided_at(until_decided=True, baseline="b") == [840] * 3
    assert all_pairs > 840
