import json
import re
import shutil
from pathlib import Path

import pytest

from maifi_udp.tournament import Tournament
from tests.support.processes import DATA, cli
from tests.tournament.cups import cup, query, summary


def keep_only(*names):
    shutil.copy(DATA / "format-2.db", "cup.db")
    others = f"SELECT id FROM bots WHERE name NOT IN {(*names, '')}"
    for table, column in (("games", "bot"), ("launches", "bot"), ("bots", "id")):
        query(f"DELETE FROM {table} WHERE {column} IN ({others})")


def failures(*flags):
    done = cli("results", "cup.db", "--format", "json", *flags, status=None)
    assert json.loads(done.stdout)["bots"]
    assert done.returncode == (3 if done.stderr else 0)
    return done.stderr


@pytest.mark.parametrize(
    ("bot", "baseline", "check", "says"),
    [
        ("exact", "simple", "better", ""),
        ("exact", "simple", "not-worse", ""),
        ("simple", "exact", "better", "better fails for simple: exact beats simple"),
        ("simple", "exact", "not-worse", "it is worse by more than 1 point"),
        ("exact", "faulty", "better", "faulty was withdrawn"),
        ("exact", "faulty", "no-faults", ""),
        ("faulty", "exact", "no-faults", "to faults or forfeits: crash in game 2, "),
        ("simple", "exact", "all-wins", "all-wins fails for simple: it lost "),
    ],
)
def test_a_check_says_why_it_fails(bot, baseline, check, says):
    keep_only(bot, baseline)
    said = failures("--baseline", baseline, "--require", check)
    assert says in said
    assert bool(said) == bool(says)


def test_what_too_few_games_leave_open_fails_unless_the_margin_is_wide():
    keep_only("exact", "simple")
    query("UPDATE settings SET value = 5 WHERE name = 'games'")
    assert "not separated" in failures("--baseline", "simple", "--require", "better")
    not_worse = ("--baseline", "simple", "--require", "not-worse")
    assert "it may be worse by more than 1 point" in failures(*not_worse)
    assert not failures(*not_worse, "--margin", 50)


def test_nothing_is_shown_by_an_unfinished_file():
    keep_only("exact", "simple")
    query("DELETE FROM games WHERE game = 30")
    said = failures("--baseline", "simple", "--require", "better", "--require", "no-faults")
    assert said.count("has games left to play") == 2


def test_a_tournament_exits_3_only_if_asked_to():
    Path("cup.toml").write_text('require = ["all-wins", "no-faults"]\nmines = 0\ngames = 2')
    assert "shown to hold: all-wins, no-faults" in cup("cup.toml", "--bot", "z=builtin:random")
    done = cli("tournament", "cup.toml", "--db", "cup.db", "--bot", "a=false", status=3)
    assert "digest of all records" in done.stdout
    assert "no-faults fails for a: it lost 2 games of 2 to faults or forfeits" in done.stderr
    cli("results", "cup.db")


def test_equal_scores_share_a_rank_and_a_withdrawn_bot_comes_after_them():
    shutil.copy(DATA / "format-2.db", "cup.db")
    query("UPDATE games SET outcome = 'mine' WHERE outcome = 'won'")
    ranks = [(bot["rank"], bot["name"]) for bot in summary()["bots"]]
    assert ranks == [(1, "exact"), (1, "simple"), (3, "absent"), (3, "faulty")]


def test_no_mistakes_names_the_worst_and_passes_a_bot_that_guesses_only_when_it_must():
    keep_only("exact", "simple", "absent")
    said = failures("--require", "no-mistakes")
    assert "exact" not in said
    assert "fails for absent: it was withdrawn" in said
    assert re.search(r"simple: it made \d+ mistakes; in game \d+, move \d+ had .* safe", said)


def test_no_mistakes_passes_a_forced_guess_that_is_taken_early():
    Path("toss.txt").write_text("*oo*.\n.oo*o\n")
    settings = {"boards": "toss.txt", "require": ["no-mistakes"]}
    results = Tournament(
        bots={"a": lambda info: info.cells()[0], "b": "builtin:exact"}, **settings
    ).run()
    assert results.failed_checks == []
    analysis = results.analyze("a")
    assert analysis.to_dict()["bots"][0]["forced_guesses"] == 1
    assert "its worst mistakes" not in repr(analysis)
    assert "no fair sample" in repr(analysis)
    assert "no fair sample" in repr(results)
