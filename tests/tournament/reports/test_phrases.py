import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maifi_udp.tournament.reports.phrases import win_rate
from maifi_udp.tournament.reports.verdicts import points, verdict
from tests.support.strategies import examples
from tests.tournament.engine.ledger.contests import summary_of


def pair(only_a, only_b, ties, **judging):
    a = "L" * ties + "W" * only_a + "L" * only_b
    b = "L" * (ties + only_a) + "W" * only_b
    summary = summary_of({"a": a, "b": b}, [len(a) or 1], baseline="b", **judging)
    return summary.main_comparisons[0]


@pytest.mark.parametrize(
    ("split", "says"),
    [
        ((0, 0, 0), "a and b are not separated: they have no game in common"),
        ((860, 740, 8400), "a beats b by 1.2 points (95% interval 0.4 to 2.0), p = 0.003"),
        ((100, 200, 9700), "b beats a by 1.00 points (95% interval 0.65 to 1.35), p < 0.001"),
        ((20, 21, 9959), "a and b are within 1 point of each other: -0.01 points (95% interval"),
        ((5, 0, 0), "+100.0 points (95% interval -4.8 to +100.0), p = 0.062; about 5 more games"),
        ((60, 50, 290), "; about 4500 more games would settle a difference of this size"),
        ((0, 0, 10), "; about 690 more games like these would put them within 1 point"),
    ],
)
def test_a_fixed_count(split, says):
    assert says in verdict(pair(*split))


def test_the_stop_rule_leads_with_the_interval():
    assert re.fullmatch(
        r"b beats a by [\d.]+ to 100.0 points \(95% interval; decided at game 10\)",
        verdict(pair(0, 50, 0, until_decided=True)),
    )
    assert re.search(
        r"not separated: -[\d.]+ to \+[\d.]+ points .* game 55\); about \d+ more games would",
        verdict(pair(3, 2, 50, until_decided=True)),
    )


def test_no_end_is_rounded_onto_a_line_that_decides():
    assert points((0.0003, 0.0525), 1)[:2] == ["+0.03", "+5.25"]
    assert points((-0.0104, 0.0086), 1)[:2] == ["-1.04", "+0.86"]
    assert points((-0.012, 0.0086), 1, -0.0001) == ["-1.2", "+0.9", "+0.0"]


@settings(max_examples=examples(40))
@given(st.lists(st.text("WL", min_size=9, max_size=24), min_size=2, max_size=5), st.booleans())
def test_a_line_never_contradicts_itself(games, until_decided):
    field = {"w": "W" * 24, **{f"bot{n}": own.ljust(24, "L") for n, own in enumerate(games)}}
    summary = summary_of(field, [24], until_decided=until_decided, margin=30)
    for each in summary.comparisons():
        line = verdict(each)
        if "in common" not in line:
            low, high = map(float, re.search(r"(\S+) to ([-+\d.]+)", line).groups())
            assert ("beats" in line) == (low > 0) == bool(each.winner)
            assert ("of each other" in line) == (-30 < low <= 0 <= high < 30)
            if not until_decided:
                assert ("beats" in line) == (float(re.search(r"p . ([\d.]+)", line)[1]) < 0.05)


@pytest.mark.parametrize(
    ("interval", "shown"),
    [((0.387, 0.4391), ("41.3%", "38.7-43.9%")), ((0.4104, 0.4148), ("41.26%", "41.04-41.48%"))],
)
def test_a_narrow_interval_on_a_rate_is_given_in_hundredths(interval, shown):
    bot = SimpleNamespace(ci95=interval, win_rate=0.4126, games=1)
    assert win_rate(bot) == shown
