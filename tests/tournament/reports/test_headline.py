"""What a report says first, as a pure function of the scoresheets."""

from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maifi_udp.tournament.reports import headline
from maifi_udp.tournament.reports.verdicts import groups
from tests.support.strategies import examples
from tests.tournament.engine.ledger.contests import summary_of


def wins(count, games=100):
    return "W" * count + "L" * (games - count)


def said(field, sizes=(100,), **options):
    return headline.on_the_winner(summary_of(field, sizes, **options))


def test_a_clear_win_has_its_lead_and_its_interval():
    summary = summary_of({"b": wins(60), "a": wins(90)}, [100])
    low, high = (f"{100 * end:+.1f}" for end in summary.main_comparisons[0].ci95)
    assert headline.on_the_winner(summary) == (
        "a wins with a win rate of 90.0%, ahead of b by 30.0 wins per 100 games; that is more than "
        f"luck (we are 95% sure that its true lead is from {low} to {high})."
    )


@pytest.mark.parametrize(
    ("field", "options", "start", "part"),
    [
        ({"a": wins(62), "b": wins(60)}, {}, "a comes first with", "cannot tell the two apart"),
        ({"a": wins(61), "b": wins(60)}, {"margin": 9}, "a comes first", "as good as equal"),
        (dict.fromkeys("abc", wins(60)), {}, "a, b and c share first place", "each with a win"),
        (
            {"a": wins(9, 10), "b": wins(5, 10)},
            {"sizes": (50, 50)},
            "So far, a leads on the 10 games in common",
            "40.0 points per 100 at stake in the games that both have played",
        ),
        ({"a": wins(50, 50), "b": wins(0, 50)}, {}, "So far, a leads", "wait for the last game."),
        ({"a": wins(60)}, {}, "a has a win rate of 60.0%", "(95% interval 50.2-69.1%)"),
        ({"a": "", "b": ""}, {}, "No bot has played a game", "yet"),
        (
            {"a": wins(90), "b": wins(89), "c": wins(9)},
            {"baseline": "c"},
            "a comes first with a win rate of 90.0%, ahead of the baseline c by 81.0",
            "but it was not compared with the runner-up b.",
        ),
        ({"a": wins(90), "b": wins(9)}, {"baseline": "a"}, "a wins", "true lead is from +"),
        (
            {"a": wins(90), "b": wins(60)},
            {"sizes": (50, 50), "points": (1, 3)},
            "a wins with 170 of 200 points, 90 more than b;",
            "more than luck",
        ),
    ],
)
def test_it_claims_no_more_than_the_games_show(field, options, start, part):
    sentence = said(field, **options)
    assert sentence.startswith(start)
    assert part in sentence


def test_with_points_the_interval_is_in_points_too():
    summary = summary_of({"a": wins(90), "b": wins(60)}, (50, 50), (1, 3))
    low, high = (f"{200 * end:+.1f}" for end in summary.main_comparisons[0].ci95)
    assert headline.on_the_winner(summary).endswith(f"from {low} to {high}).")


def test_a_rank_is_provisional_while_another_bot_has_games_left():
    summary = summary_of({"a": wins(60), "b": wins(5, 10)}, [100])
    assert headline.on_one_bot(summary, summary.bot("a")) == (
        "So far, a ranks 1 of 2, with a win rate of 60.0%; that can change, since games remain."
    )


@settings(max_examples=examples(30))
@given(st.lists(st.integers(0, 100), min_size=6, max_size=9))
def test_no_bot_beats_another_of_its_group_and_each_group_starts_for_a_reason(counts):
    summary = summary_of({f"b{n}": wins(count) for n, count in enumerate(counts)}, [100])
    apart = {(pair.a, pair.b) for pair in summary.comparisons() if pair.winner}
    found = [group.names for group in groups(summary)]
    assert [name for names in found for name in names] == [bot.name for bot in summary.bots]
    assert not any(pair in apart for names in found for pair in combinations(names, 2))
    assert all(any((a, below[0]) in apart for a in above) for above, below in pairwise(found))


def test_with_a_baseline_bots_are_grouped_by_how_they_compare_with_it():
    counts = dict(zip("abcdef", (95, 90, 51, 50, 10, 5), strict=True))
    summary = summary_of({name: wins(n) for name, n in counts.items()}, [100], baseline="d")
    assert groups(summary) == [
        ("Better than d", ["a", "b"]),
        ("The baseline", ["d"]),
        ("Too close to d to tell", ["c"]),
        ("Worse than d", ["e", "f"]),
    ]
