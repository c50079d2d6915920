"""When there is a verdict, and what the ranks rest on."""

import json
import random

import numpy as np
import pytest

from maifi_udp.tournament.model.contest import Schedule
from maifi_udp.tournament.model.variants import Variant
from maifi_udp.tournament.reports import exports, headline, sweeps, tables, verdicts
from maifi_udp.tournament.scoring import sequential
from maifi_udp.tournament.scoring.statistics import Split, weighed
from maifi_udp.tournament.summary.summary import Summary
from tests.support.processes import cli
from tests.tournament.cups import cup, query
from tests.tournament.cups import summary as stored_summary
from tests.tournament.engine.ledger.contests import ledger_of, play, stages_of, summary_of


def ranks(summary):
    return {bot.name: bot.rank for bot in summary.bots}


def extend(ledger, games):
    contest = ledger.contest
    stages = [contest.stages[0].resized(games, contest.highest_number)]
    ledger.reschedule(Schedule(stages, {}, contest.judging))


@pytest.mark.parametrize("bots", [2, 7])
@pytest.mark.parametrize("baseline", [None, "0"])
def test_a_fixed_length_has_no_verdict_before_its_last_game(bots, baseline):
    field = {"0": "L" * 99} | {str(n): "W" * 100 for n in range(1, bots)}
    summary = summary_of(field, [100], baseline=baseline)
    plain = exports.as_dict(summary)
    assert plain["provisional"]
    assert {(pair["verdict"], pair["decided_at"]) for pair in plain["pairs"]} == {
        ("undecided", None)
    }
    assert len(verdicts.groups(summary)) <= 1
    assert "beats" not in tables.as_html(summary, [])

    plain = exports.as_dict(summary_of(field | {"0": "L" * 100}, [100], baseline=baseline))
    assert not plain["provisional"]
    assert "a" in {pair["verdict"] for pair in plain["pairs"]}


def test_what_the_stop_rule_has_decided_stands():
    field = {"a": "W" * 50, "twin": "W" * 50, "b": "L" * 50}
    plain = exports.as_dict(summary_of(field, [1000], until_decided=True))
    assert plain["provisional"]
    assert [pair["verdict"] for pair in plain["pairs"]] == ["undecided", "a", "a"]


@pytest.mark.parametrize("options", [{}, {"until_decided": True}])
@pytest.mark.parametrize("sizes", [[60], [20, 40]])
def test_copies_are_level_however_many_games_each_has_played(sizes, options):
    games = "W" * 10 + "L" * 15 + "WL" * 10
    field = {"a": games[:22], "b": games[:45], "c": games[:30], "unplayed": ""}
    summary = summary_of(field, sizes, **options)
    assert ranks(summary) == {"a": 1, "b": 1, "c": 1, "unplayed": 4}
    assert "are level" in headline.on_the_winner(summary)


def test_a_provisional_table_is_ranked_on_the_games_in_common():
    summary = summary_of({"weak": "WWWL  WWWW", "strong": "WWWWLLW"}, [20])
    assert summary.bot("weak").score > summary.bot("strong").score
    assert (ranks(summary), summary.games_in_common) == ({"strong": 1, "weak": 2}, 5)


def test_a_bot_that_stopped_early_on_hard_boards_ranks_as_its_verdict_says():
    old = "L" * 20 + "W" * 980
    ledger = ledger_of(["new", "twin", "old"], stages_of(1000), until_decided=True, baseline="old")
    for name, marks in {"new": "WWWL" * 250, "twin": old, "old": old}.items():
        play(ledger, name, marks)
    ledger.decide()
    summary = Summary(ledger.contest)
    assert summary.bot("new").score < summary.bot("old").score
    assert (summary.main_comparisons[0].winner, ranks(summary)["new"]) == ("new", 1)


def test_only_more_games_after_the_last_one_extend_a_file():
    ledger = ledger_of("ab", stages_of(10))
    play(ledger, "a", "W" * 20)
    extend(ledger, 20)
    for name in "ab":
        play(ledger, name, "W" * 20)
    extend(ledger, 20)
    assert not Summary(ledger.contest).main_comparisons[0].is_sequential
    extend(ledger, 30)
    assert Summary(ledger.contest).main_comparisons[0].is_sequential


def test_twenty_extensions_seldom_name_a_winner_between_equals():
    winners = 0
    for seed in range(60):
        dice = random.Random(seed)
        field = {name: "".join(dice.choices("WL", k=21 * 40)) for name in "ab"}
        ledger = ledger_of(field, stages_of(40))
        found = []
        for games in range(40, 21 * 40 + 1, 40):
            extend(ledger, games)
            for name, marks in field.items():
                play(ledger, name, marks[games - 40 : games].rjust(games))
            found.append(Summary(ledger.contest).main_comparisons[0].winner)
        assert ledger.contest.is_complete
        winners += any(found[1:])
    assert winners <= 3


def test_the_sequential_interval_covers_the_lead_over_stages_of_unequal_worth():
    dice = np.random.default_rng(1)
    covered = 0
    for _ in range(40):
        light, heavy = (Split(*dice.multinomial(400, [a, 0.1, 0.9 - a])) for a in (0.6, 0.2))
        low, high = sequential.interval(weighed([(1, light), (4, heavy)]), 1)
        covered += 0 < low < (0.5 + 4 * 0.1) / 5 < high
    assert covered >= 38


def test_a_file_remembers_that_it_was_extended_and_its_digest_covers_that():
    bots = ("--bot", "builtin:simple", "--bot", "builtin:random")
    cup(*bots, "--games", 20, "--seed", 1)
    fixed = stored_summary()
    cup(*bots, "--games", 21)
    extended = json.loads(cli("results", "cup.db", "--format", "json").stdout)
    assert (fixed["extended"], extended["extended"]) == (False, True)
    assert extended["pairs"][0]["ci95"][0] < fixed["pairs"][0]["ci95"][0] - 0.05
    (pair,) = json.loads(cli("analyze", "cup.db", "--format", "json").stdout)["pairs"]
    assert (pair["adjusted_difference"] > 0, pair["adjusted_ci95"]) == (True, None)
    query("UPDATE settings SET value = 'false' WHERE name = 'was_extended'")
    cli("verify", "cup.db", status=1)


def test_the_race_and_its_final_are_shown_apart():
    """The race's boards are easy, and the final's are hard."""
    final = "L" * 95 + "W" * 5
    field = {"best": "W" * 60 + "L" * 100, "next": "WWL" * 20 + final, "worst": "WL" * 80}
    ledger = ledger_of(field, stages_of(1000), until_best=True, margin=0)
    for name, marks in field.items():
        ledger.enter(name, command=[name], variant=Variant("bot", {"v": name}))
        play(ledger, name, marks.ljust(200, "L"))
    ledger.decide()
    summary = Summary(ledger.contest)
    plain = exports.as_dict(summary)
    race = plain["race"]
    assert (plain["best"], plain["provisional"]) == ("best", False)
    assert [bot["games"] for bot in plain["bots"][:2]] == [race["games"]] * 2
    assert [bot["games"] for bot in race["final_bots"]] == [100, 100]
    assert plain["bots"][0]["score"] == 1
    ((best, *others),) = (plot.rows for plot in sweeps.plots(summary))
    assert (best.name, best.value, best.is_best) == ("v=best", 0, True)
    assert all(row.ci95[0] <= row.value <= 0 and not row.is_best for row in others)
    assert headline.on_the_winner(summary).startswith("best won the race, after ")
