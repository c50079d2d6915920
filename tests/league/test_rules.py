import time
from pathlib import Path

import pytest

from maifi_udp.league import rules
from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.model import State, Team, Version
from maifi_udp.league.rules import DAY
from maifi_udp.tournament.errors import SettingError
from tests.league.leagues import write_league


def version(number, state=State.ACCEPTED, team="a", at=0):
    return Version(number, team, number, at, state, "upload", None, None, False, False, at)


def test_quota_comes_back_a_day_after_each_upload_and_our_failure_costs_none():
    versions = [
        version(1, at=10),
        version(2, State.REJECTED, at=20),
        version(3, State.FAILED, at=30),
    ]
    assert rules.quota(versions, 3, now=40) == (1, None)
    assert rules.quota(versions, 2, now=40) == (0, 10 + DAY)
    assert rules.quota(versions, 1, now=40) == (0, 20 + DAY)
    assert rules.quota(versions, 2, now=10 + DAY) == (1, None)


def test_teams_take_turns_however_early_they_uploaded():
    versions = [version(number, team=team) for number, team in enumerate("abcd")]
    assert [each.team for each in rules.in_turn(versions, {"a": 9, "b": 5})] == list("cdba")


def test_each_teams_latest_choice_is_tried_first():
    waiting = [version(1, at=1), version(2, team="b", at=2), version(3, at=3), version(4, at=0)]
    assert [each.number for each in rules.next_to_try(waiting)] == [2, 3]


def test_a_choice_is_the_latest_even_if_the_clock_was_set_back():
    assert rules.time_of_a_choice([version(1, at=10)], now=20) == 20
    assert 10 < rules.time_of_a_choice([version(1, at=10)], now=5) < 10.1


def test_pruning_spares_what_is_in_use_and_the_latest_of_each_kind():
    versions = [version(n, State.ACCEPTED if n <= 9 else State.REJECTED) for n in range(1, 17)]
    pruned = rules.to_prune(Team(1, "a", False, active=1, shown=2), versions, busy=[3])
    assert [each.number for each in pruned] == [4, 10, 11]


def test_wrong_tokens_are_limited_for_each_address():
    limit = rules.WrongTokens()
    assert [limit.wait_after_one("a", 0) for _ in range(12)] == [0] * 10 + [6, 6]
    assert [limit.wait_after_one(*each) for each in (("b", 0), ("a", 6), ("a", 7))] == [0, 0, 5]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("1970-01-02T01:00:00+01:00", DAY),
        ("'1970-01-02T00:00Z'", DAY),
        ("1970-01-02 12:00:00", time.mktime((1970, 1, 2, 12, 0, 0, 0, 0, -1))),
        ("1970-01-02", time.mktime((1970, 1, 3, 0, 0, 0, 0, 0, -1))),
    ],
)
def test_the_closing_time(text, moment):
    write_league(league=[f"closes-at = {text}"])
    assert LeagueConfig(Path("cup.toml")).closes_at == moment


@pytest.mark.parametrize(
    ("top", "league", "says"),
    [
        ("", "closes_at = 'soon'", "closes_at must be a date or a time"),
        ("", "uploads_per_day = 0", "uploads_per_day must be a whole number"),
        ("", "upload_size = 20", "upload_size must be a size"),
        ("", "titel = 'x'", 'did you mean "title"'),
        ("", "games = 5", "move it above the first .league."),
        ("sandbox = false", "", "always uses the sandbox"),
        ("until_decided = true", "", "a league has no until_decided"),
        ("[[bot]]\nname = 'far'\nremote = true", "", "no remote entrant"),
    ],
)
def test_a_mistake_in_the_file_names_its_cure(top, league, says):
    write_league(top, league=[league])
    with pytest.raises(SettingError, match=says):
        LeagueConfig(Path("cup.toml"))


def test_scores_are_comparable_whatever_the_title_but_not_whatever_the_games():
    keys = []
    for games, title in ((4, "a"), (4, "b"), (5, "a")):
        write_league(f"games = {games}", league=[f"title = '{title}'"])
        keys.append(LeagueConfig(Path("cup.toml")).rules_key)
    assert keys[0] == keys[1] != keys[2]
