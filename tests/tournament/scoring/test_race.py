"""The race of `--until-best`, on made-up games."""

import random
from statistics import fmean

import pytest

from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.reports import checks, verdicts
from maifi_udp.tournament.scoring.race import Race
from maifi_udp.tournament.summary.summary import Summary
from tests.tournament.engine.ledger.contests import ledger_of, play, stages_of
from tests.tournament.scoring.sheets import sheet


def raced(field, games=600, **judging):
    ledger = ledger_of(field, stages_of(games), until_best=True, **judging)
    for name, marks in field.items():
        play(ledger, name, (marks * games)[:games])
    ledger.decide()
    assert ledger.contest.is_complete
    return Summary(ledger.contest)


def games_of(summary):
    return {bot.name: bot.sheet.games for bot in summary.bots}


def test_a_beaten_bot_stops_and_the_last_two_play_a_final_on_boards_of_its_own():
    summary = raced({"poor": "L", "good": "WWWL", "best": "W"})
    assert list(games_of(summary).items()) == [("best", 150), ("good", 150), ("poor", 20)]
    (final,) = summary.main_comparisons
    assert (summary.best, final.a, final.b, final.verdict) == ("best", "best", "good", "a")
    assert (summary.race.final.stage.ends, final.games) == (((51, 150),), 100)


def test_the_final_is_against_the_baseline_even_if_that_was_beaten_early():
    summary = raced({"poor": "L", "good": "WWWL", "best": "W"}, baseline="poor")
    assert games_of(summary) == {"best": 150, "good": 50, "poor": 150}
    assert [(pair.a, pair.b) for pair in summary.main_comparisons] == [("best", "poor")]
    assert not list(map(str, checks.failures(["better", "all-wins"], summary)))


def test_a_baseline_keeps_its_place_among_equals():
    summary = raced({"new": "WL", "old": "WL"}, baseline="old", margin=5)
    assert (summary.best, summary.race.reached_its_cap) == ("old", False)
    assert "new cannot be over 5 points better" in next(verdicts.on_the_race(summary))
    (line,) = map(str, checks.failures(["better"], summary))
    assert line.startswith('require=["better"] fails for new')


def test_a_race_leaves_half_of_the_cap_for_the_final_and_says_that_it_was_cut_short():
    summary = raced({"a": "WL", "b": "LW"}, games=50)
    assert (summary.race.games, summary.main_comparisons[0].games) == (25, 25)
    assert "b may still be better" in next(verdicts.on_the_race(summary))


def test_a_leader_that_is_beaten_in_the_final_is_not_the_best():
    summary = raced({"a": "W" * 10 + "L" * 590, "b": "L" * 10 + "W" * 590})
    assert (summary.race.left, summary.best, summary.bots[0].name) == (["a"], "b", "b")


def test_a_bot_that_stopped_on_easy_boards_ranks_below_those_that_beat_it():
    summary = raced({"a": "W" * 60 + "L" * 540, "b": "W" * 60 + "L" * 540, "c": "WL"})
    assert summary.bot("c").score > summary.bot("a").score
    assert summary.bots[-1].name == "c"


def test_no_check_holds_before_the_race_is_over():
    summary = Summary(ledger_of("ab", until_best=True).contest)
    assert (summary.best, summary.main_comparisons) == (None, [])
    assert "not over" in next(map(str, checks.failures(["no-faults"], summary)))


def by_chance(seed, rates, games):
    dice = random.Random(seed)
    return {
        str(n): sheet(dice.choices("WL", [rate, 1 - rate], k=games)) for n, rate in enumerate(rates)
    }


def test_among_equals_the_leader_looks_better_in_the_race_but_not_in_the_final():
    in_the_race, in_the_final = [], []
    for seed in range(60):
        sheets = by_chance(seed, [0.5] * 5, 200)
        contest = ledger_of(sheets, stages_of(200), until_best=True, baseline="0").contest
        contest.sheets = sheets
        summary = Summary(contest)
        (final,), race = summary.main_comparisons, range(1, 101)
        in_the_race.append(fmean((sheets[final.a].outcome(n) == "won") - 0.5 for n in race))
        in_the_final.append(final.difference)
    assert fmean(in_the_race) > 0.03
    assert fmean(in_the_final) == pytest.approx(0, abs=0.025)


def test_the_leader_is_seldom_worse_than_the_best_by_more_than_the_margin():
    judging, (stage,) = Judging(margin=10), stages_of(6000)
    fields = (by_chance(seed, [0.5, 0.5, 0.605], 3000) for seed in range(40))
    races = [Race(judging, list(sheets), stage).look(sheets) for sheets in fields]
    assert not any(race.was_cut_short for race in races)
    assert sum(race.running[0] != "2" for race in races) <= 2


def test_a_readers_margin_is_not_claimed_for_the_race():
    contest = raced({"a": "WL", "b": "WL"}, margin=8).contest
    summary = Summary(contest, judging=Judging(margin=0.1))
    assert "over 8 points better" in next(verdicts.on_the_race(summary))


@pytest.mark.parametrize(
    ("marks", "best", "says"), [("C", None, "no bot is named"), ("W", "a", "b was withdrawn")]
)
def test_a_withdrawn_bot_is_neither_the_best_nor_a_yardstick(marks, best, says):
    summary = raced({"a": marks, "b": "C"}, games=300)
    assert summary.best == best
    assert says in " ".join(verdicts.on_the_race(summary))
