"""Points, ranks and the overall verdict, as pure functions of the scoresheets."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maifi_udp.tournament.scoring.statistics import Split, WeighedSplit, paired_interval, weighed
from tests.support.strategies import examples
from tests.tournament.engine.ledger import contests

SIZES = (12, 8, 10)
games = st.text("WL", min_size=sum(SIZES), max_size=sum(SIZES))
fields = st.fixed_dictionaries({"a": games, "b": games, "c": games})
weights = st.tuples(*[st.sampled_from([0, 0.1, 1, 2.5, 100])] * len(SIZES))


def summary_of(field, sizes=SIZES, points=(), **judging):
    return contests.summary_of(field, sizes, points, **judging)


@settings(max_examples=examples(40))
@given(fields, weights)
def test_ranks_and_verdicts_follow_the_points(field, points):
    summary = summary_of(field, points=points)
    worth = [each for each, size in zip(points, SIZES, strict=True) for _ in range(size)]
    scored = {
        name: sum(each for each, mark in zip(worth, marks, strict=True) if mark == "W")
        for name, marks in field.items()
    }
    for bot in summary.bots:
        assert bot.points == pytest.approx(scored[bot.name])
        assert bot.rank == 1 + sum(other > scored[bot.name] + 1e-6 for other in scored.values())
    for pair in summary.comparisons():
        lead, (low, high) = (scored[pair.a] - scored[pair.b]) / (sum(worth) or 1), pair.ci95
        assert pair.difference == pytest.approx(lead)
        assert -1 <= low <= lead + 1e-9 <= high + 2e-9 <= 1 + 2e-9
        assert pair.verdict != "b"  # The lower in rank.
        assert bool(pair.winner) == (pair.p_holm < 0.05)


@settings(max_examples=examples(20))
@given(fields, st.sampled_from([0.5, 1, 7]))
def test_stages_of_equal_worth_are_judged_as_one(field, points):
    def figures(summary):
        return [(pair.a, pair.b, pair.p, pair.ci95) for pair in summary.comparisons()]

    whole = summary_of(field, sizes=[sum(SIZES)])
    assert figures(summary_of(field, points=[points] * 3)) == figures(whole)


def test_54_points_do_not_beat_500():
    field = {"cheap": "W" * 54 + "L" * 5, "dear": "L" * 54 + "W" * 5}
    (pair,) = summary_of(field, (54, 5), (1, 100), baseline="dear").main_comparisons
    assert (pair.only_a, pair.only_b) == (54, 5)
    assert pair.difference == pytest.approx((54 - 500) / 554)
    assert pair.verdict != "a"


@pytest.mark.parametrize("split", [Split(9, 1, 5), Split(30, 14, 100), Split(300, 240, 0)])
def test_the_weighed_test_is_mcnemars_for_equal_weights(split):
    assert WeighedSplit(((1.0, split),)).p == pytest.approx(split.p, rel=0.02)


@pytest.mark.parametrize(
    "stages",
    [
        [(1, 100, [0.2, 0.2, 0.6]), (20, 10, [0.3, 0.3, 0.4])],
        [(1, 200, [0.5, 0.0, 0.5]), (100, 10, [0.0, 0.1, 0.9])],  # Equal in all, by a rare win.
        [(1, 40, [0.6, 0.1, 0.3]), (3, 60, [0.3, 0.2, 0.5])],
    ],
)
def test_the_weighed_interval_holds_the_true_lead(stages):
    dice, at_stake = np.random.default_rng(1), sum(points * size for points, size, _ in stages)
    truth = sum(points * size * (a - b) for points, size, (a, b, _) in stages) / at_stake
    intervals = [
        paired_interval(
            weighed(
                (points, Split(*dice.multinomial(size, shares).tolist()))
                for points, size, shares in stages
            )
        )
        for _ in range(300)
    ]
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.95
