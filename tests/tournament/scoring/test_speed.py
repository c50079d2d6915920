"""The score for speed and the verdict on times, as pure functions of simulated games."""

import dataclasses
import random
from math import exp, log

import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.model.judging import Check
from maifi_udp.tournament.model.records import Ending, GameRecord, LaunchRecord, Outcome, Timing
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import only_stage
from maifi_udp.tournament.reports import checks, time_phrases, verdicts
from maifi_udp.tournament.scoring.noise import Noise
from maifi_udp.tournament.scoring.times import BOUNDS
from maifi_udp.tournament.summary.summary import Summary
from tests.tournament.engine.ledger.contests import contest_of, record, stages_of

RACE = StageSettings(seed="s", score="speed", game_time=1, shard_games=50, revision=2)


def ledger_for(names, stages, **judging):
    ledger = Ledger(contest_of(stages, **judging))
    for name in names:
        ledger.enter(name, command=[name])
    return ledger


def summary_of(times, stages=None, **judging):
    """Takes each bot's microseconds for each game, with None for a loss."""
    games = len(next(iter(times.values())))
    ledger = ledger_for(times, stages or [only_stage(RACE, games)], **judging)
    for name, own in times.items():
        for game, micros in enumerate(own, 1):
            outcome = Outcome.WON if micros else Outcome.MINE
            ledger.add(name, GameRecord(game, outcome, think_us=round(micros or 5)))
    ledger.decide()
    return Summary(ledger.contest)


def noisy(seed, games, slowness, spread=0.15):
    """Both win the same four boards in five. Each launch has a pace of its own."""
    dice = random.Random(seed)
    boards = [dice.lognormvariate(7, 0.5) * (dice.random() < 0.8) for _ in range(games)]

    def times(factor):
        paces = [factor * dice.lognormvariate(0, spread) for _ in range(0, games, 50)]
        return [us * paces[i // 50] * dice.lognormvariate(0, 0.05) for i, us in enumerate(boards)]

    return {"a": times(1), "b": times(slowness)}


def test_the_score_is_the_agile_score():
    def score(micros):
        return RACE.grader()("won", micros, None)

    assert [score(us) for us in (0, 10, 100, 10**4, 10**6, 10**7)] == pytest.approx(
        [1, 1, 0.8, 0.4, 0, 0]
    )


@given(st.lists(st.tuples(*[st.none() | st.integers(1, 10**6)] * 2), min_size=1, max_size=60))
def test_ranks_leads_and_intervals_all_read_the_score(games):
    summary = summary_of(dict(zip("ab", zip(*games, strict=True), strict=True)))
    for name, own in zip("ab", zip(*games, strict=True), strict=True):
        scores = [min(1, log(1e6 / us) / log(1e5)) if us else 0 for us in own]
        bot = summary.bot(name)
        assert bot.score == pytest.approx(sum(scores) / len(games), abs=1e-6)
        assert 0 <= bot.score_ci95[0] <= bot.score + 1e-6
        assert bot.score - 1e-6 <= bot.score_ci95[1] <= 1
    (first, second), (pair,) = summary.bots, summary.main_comparisons
    assert pair.difference == pytest.approx(first.score - second.score, abs=1e-6)
    assert pair.ci95[0] <= pair.difference <= pair.ci95[1]
    assert first.score >= second.score


@pytest.mark.parametrize("until_decided", [False, True])
@pytest.mark.parametrize(("games", "spread"), [(100, 0.4), (400, 0.2)])
def test_two_copies_seldom_get_a_winner_however_their_launches_differ(games, spread, until_decided):
    winners = 0
    for seed in range(40):
        summary = summary_of(noisy(seed, games, 1, spread), until_decided=until_decided)
        times = (pair := summary.main_comparisons[0]).times
        winners += bool(pair.winner) or times.are_below(1) or times.swapped().are_below(1)
    assert winners <= 2


def test_the_interval_of_a_ratio_covers_it_and_a_fifth_more_time_is_found():
    runs = [summary_of(noisy(seed, 2000, 1.2, 0.08), baseline="a") for seed in range(20)]
    ratios = [each.main_comparisons[0].times for each in runs]
    assert sum(each.typical.ci95[0] < 1.2 < each.typical.ci95[1] for each in ratios) >= 18
    assert sum(each.total.ci95[0] < 1.2 < each.total.ci95[1] for each in ratios) >= 18
    assert sum(each.swapped().are_below(0.95) for each in ratios) >= 19
    assert sum(each.main_comparisons[0].verdict == "b" for each in runs) >= 19


@pytest.mark.parametrize("until_decided", [False, True])
def test_what_a_twentieth_of_time_explains_gives_no_winner_and_still_ends(until_decided):
    times = {"a": [1000] * 12_000, "b": [1040] * 12_000}
    summary = summary_of(times, margin=0, until_decided=until_decided)
    assert summary.main_comparisons[0].verdict == "within_margin"
    assert "within 0.9 points" in verdicts.verdict(summary.main_comparisons[0])


@pytest.mark.parametrize(
    ("times", "ending"),
    [
        ([500] * 4000, "so a is faster"),
        ([960] * 4000, "so a is faster, though not shown to be by 5%"),
        ([1040] * 4000, "so a is slower, though not shown to be by 5%"),
        ([1000] * 4000, "so neither is shown to be faster"),
        (([500] * 19 + [50_000]) * 200, "in a typical game, but is not shown to be in total"),
        ([500] * 350, "needs 8 launches, and this rests on 7"),
    ],
)
def test_the_line_on_time_agrees_with_its_intervals(times, ending):
    summary = summary_of({"a": times, "b": [1000] * len(times)}, baseline="b")
    assert time_phrases.verdict(summary, summary.main_comparisons[0]).endswith(ending)


def test_too_few_launches_give_no_verdict_on_time_but_one_on_wins():
    def pair(times):
        summary = summary_of({"a": [100] * len(times), "b": times}, baseline="b")
        return summary.main_comparisons[0], list(checks.failures(["faster"], summary))

    (few, failed), (enough, none) = pair([10_000] * 350), pair([10_000] * 400)
    assert (few.verdict, few.times.typical.ci95, len(failed)) == ("undecided", None, 1)
    assert (enough.verdict, none) == ("a", [])
    assert pair([None] * 100)[0].verdict == "a"


def failed(summary, *wanted):
    return [check for check in wanted if list(checks.failures([check], summary))]


def test_a_bot_that_stalls_now_and_then_is_not_faster():
    times = {"new": ([100] * 19 + [1_500_000]) * 200, "old": [1000] * 4000}
    summary = summary_of(times, stages_of(4000), baseline="old")
    assert summary.main_comparisons[0].times.typical.is_below(0.5)
    assert failed(summary, "faster", "not-slower") == ["faster", "not-slower"]


@pytest.mark.parametrize(
    "ending",
    [
        {"outcome": Outcome.TIMEOUT, "fault": FaultKind.LATE},
        {"outcome": Outcome.TIMEOUT, "fault": FaultKind.MOVE_TIME, "fatal_move": 1, "odds": 0},
    ],
    ids=["in blitz", "while playing on"],
)
def test_a_timeout_counts_as_the_whole_game_time(ending):
    ledger = ledger_for(["new", "old"], stages_of(4000), baseline="old")
    for game in range(1, 4001):
        own = ending if game % 3 else {"outcome": Outcome.WON}
        ledger.add("new", GameRecord(game, think_us=100, **own))
        ledger.add("old", GameRecord(game, Outcome.WON, think_us=1000))
    summary = Summary(ledger.contest)
    assert summary.bot("new").time_us.p50 == 60e6
    assert summary.unbeaten == {"old"}
    assert failed(summary, "faster", "not-slower") == ["faster", "not-slower"]


def test_a_crash_has_no_time():
    ledger = ledger_for("ab", stages_of(30))
    for game in range(1, 31):
        ledger.add("a", record(game, "C") if game % 3 else GameRecord(game, Outcome.WON, 1, 900))
        ledger.add("b", GameRecord(game, Outcome.WON, 1, 900))
    summary = Summary(ledger.contest)
    assert (summary.bot("a").time_us.p50, summary.main_comparisons[0].times.total.value) == (900, 1)


@pytest.mark.parametrize(
    ("slowness", "check", "holds"),
    [
        (1, "not-slower", True),
        (1.3, "not-slower", False),
        (0.8, "faster", True),
        (1, "faster", False),
    ],
)
def test_the_stop_rule_waits_for_a_check_of_time(slowness, check, holds):
    times = noisy(1, 20_000, slowness, 0.08)
    options = {"stages": stages_of(20_000, shard_games=50), "until_decided": True, "margin": 20}
    hasty = summary_of(times, baseline="a", **options)
    patient = summary_of(times, baseline="a", awaited=(Check(check),), **options)
    assert failed(hasty, check)
    assert hasty.bot("b").games < patient.bot("b").games < 20_000
    assert patient.is_complete
    assert failed(patient, check) == ([] if holds else [check])
    assert holds or patient.main_comparisons[0].times.rule_out(BOUNDS[check])


def test_the_stop_rule_waits_to_see_whether_a_loss_is_within_the_margin():
    times = {"new": ([None] + [9] * 19) * 400, "old": [9] * 8000}
    options = {"stages": stages_of(8000), "until_decided": True, "margin": 7, "baseline": "old"}
    assert failed(summary_of(times, **options), "not-worse")
    assert not failed(summary_of(times, awaited=(Check.NOT_WORSE,), **options), "not-worse")


def test_the_stop_rule_does_not_wait_for_times_that_cannot_come():
    times = {"new": [None] * 3000, "old": [9] * 3000}
    options = {"until_decided": True, "baseline": "old", "awaited": (Check.FASTER,)}
    assert summary_of(times, stages_of(3000), **options).bot("new").games == 1000


def test_not_worse_keeps_the_margin_that_was_given():
    summary = summary_of({"a": [1040] * 4000, "b": [1000] * 4000}, margin=0.1, baseline="b")
    assert summary.main_comparisons[0].verdict == "within_margin"
    (line,) = map(str, checks.failures(["not-worse"], summary))
    assert "worse by more than 0.1 points" in line


def test_the_stop_rule_stops_at_the_same_game_in_any_order():
    times, ends = noisy(1, 600, 3), set()
    for seed in range(3):
        ledger = ledger_for(times, [only_stage(RACE, 600)], until_decided=True)
        records = [(name, *each) for name in times for each in enumerate(times[name], 1)]
        for name, game, us in random.Random(seed).sample(records, len(records)):
            ledger.add(name, GameRecord(game, Outcome.WON if us else Outcome.MINE, 1, round(us)))
            ledger.decide()
        ends.add((ledger.contest.sheets["a"].games, *ledger.contest.decisions))
    ((games, decision),) = ends
    assert (decision.verdict, decision.decided_at) == ("a", games)
    assert games < 600


def test_a_stage_for_speed_beside_one_for_wins():
    plain, race = stages_of(100, 100, points=(1, 3))
    times = {"sure": [9] * 100 + [10**5] * 100, "quick": [None] * 100 + [100] * 100}
    summary = summary_of(
        times, [plain, replace(race, settings=dataclasses.replace(RACE, shard_games=10))]
    )
    assert [(bot.name, bot.stage_points) for bot in summary.bots] == [
        ("quick", [0, 240]),
        ("sure", [100, 60]),
    ]
    assert [bot.score for bot in summary.bots] == pytest.approx([0.6, 0.4])
    assert (summary.main_comparisons[0].verdict, summary.main_comparisons[0].difference) == (
        "a",
        pytest.approx(0.2),
    )


@pytest.mark.parametrize(
    ("factor", "fails"), [(0.5, []), (1, ["faster"]), (2, ["faster", "not-slower"])]
)
def test_the_checks_of_time_hold_under_any_score(factor, fails):
    times = {"new": [1000 * factor] * 4000, "old": [1000] * 4000}
    summary = summary_of(times, stages_of(4000), baseline="old")
    lines = list(map(str, checks.failures(["faster", "not-slower"], summary)))
    assert [line.split('"')[1] for line in lines] == fails
    assert all(f"new takes {factor:.2f} of old's time" in line for line in lines)


@pytest.mark.parametrize(
    ("timings", "is_compared", "caveats"),
    [
        ((Timing.TURNS, Timing.TURNS), True, 0),
        ((Timing.WALL, Timing.WALL), True, 1),
        ((Timing.TURNS, Timing.HTTP), False, 1),
        ((Timing.TURNS, None), False, 1),
        ((Timing.CLUSTER, Timing.CLUSTER), False, 1),
    ],
)
def test_only_bots_that_were_timed_alike_are_compared(timings, is_compared, caveats):
    contest = summary_of({"a": [100] * 9, "b": [900] * 9}, stages_of(9)).contest
    for sheet, timing in zip(contest.sheets.values(), timings, strict=True):
        sheet.launches.append(LaunchRecord(1, 9, Ending.FINISHED, "", timing=timing))
    summary = Summary(contest)
    assert (summary.main_comparisons[0].times is not None) == is_compared
    lines = list(time_phrases.caveats(summary))
    assert ["cannot be compared" in line for line in lines] == [not is_compared] * caveats


def test_shards_that_were_played_in_one_launch_count_as_one():
    contest = summary_of({"a": [1000] * 4000, "b": [1300] * 4000}, stages_of(4000)).contest
    found = []
    for size in (200, 4000):
        for sheet in contest.sheets.values():
            sheet.launches = [
                LaunchRecord(first, size, Ending.FINISHED, "", timing=Timing.TURNS)
                for first in range(1, 4001, size)
            ]
        summary = Summary(contest)
        found.append(summary.main_comparisons[0].times.are_below(0.95))
    assert found == [True, False]


def test_a_ratio_counts_only_the_boards_that_both_won():
    summary = summary_of({"a": [50, 100, 200, 400, 7, None], "b": [200] * 4 + [None, 7]})
    ratio = summary.main_comparisons[0].times.typical.value
    assert ratio == pytest.approx(exp(sum(map(log, (50, 100, 200, 400))) / 4) / 200)


@pytest.mark.parametrize("freedom", [3, 5, 12, 200])
@pytest.mark.parametrize("level", [0.05, 0.002])
def test_the_noise_follows_students_t(freedom, level):
    width = (noise := Noise(1, freedom)).half_width(level)
    assert width == pytest.approx(scipy.stats.t.isf(level / 2, freedom), rel=0.05)
    assert noise.p(width) == pytest.approx(level)


def test_a_bot_that_dies_at_once_is_not_the_quickest():
    ledger = ledger_for(["dies", "mostly dies", "sound"], stages_of(100))
    for game in range(1, 101):
        ledger.add("dies", GameRecord(game, Outcome.MINE, think_us=5))
        rare_win = (Outcome.MINE, 5) if game % 10 else (Outcome.WON, 2000)
        ledger.add("mostly dies", GameRecord(game, rare_win[0], think_us=rare_win[1]))
        ledger.add("sound", GameRecord(game, Outcome.WON, think_us=1000))
    summary = Summary(ledger.contest)
    assert summary.times_to_win == {"sound": 1000, "mostly dies": 2000}
    assert summary.unbeaten == {"sound"}
