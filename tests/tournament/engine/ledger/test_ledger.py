"""The rules for owing, withdrawing and stopping, with no file and no process."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maifi_udp.tournament.engine.ledger.cutting import Cutter
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.ledger.stopping import cut_short
from maifi_udp.tournament.engine.ledger.withdrawal import EmptyLaunches
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.contest import Schedule
from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.model.records import Ending, LaunchRecord, Withdrawal
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import only_stage
from maifi_udp.tournament.storage.store import open_store
from tests.support.strategies import examples
from tests.tournament.engine.ledger.contests import (
    contest_of,
    fault,
    in_turns,
    ledger_of,
    marks_of,
    play,
    record,
    stages_of,
)

GAMES = 60
#: What a bot would do in each game. Long runs make withdrawals and verdicts common.
fates = st.lists(st.tuples(st.sampled_from("WWLLCT"), st.integers(1, 14)), min_size=1).map(
    lambda runs: ("".join(mark * length for mark, length in runs) * GAMES)[:GAMES]
)
fields = st.fixed_dictionaries({"a": fates, "b": fates}, optional={"c": fates})
formats = st.sampled_from(
    [
        (stages_of(GAMES), {}),
        (stages_of(25, GAMES - 25), {}),
        (stages_of(GAMES), {"until_decided": True, "margin": 30}),
        (stages_of(GAMES), {"until_decided": True, "baseline": "a"}),
        (stages_of(25, GAMES - 25), {"until_decided": True, "margin": 30}),
        (in_turns(GAMES, 2, 7), {"until_decided": True, "baseline": "a"}),
        (stages_of(GAMES), {"until_best": True, "margin": 30}),
        (stages_of(GAMES), {"until_best": True, "baseline": "a"}),
    ]
)


def outcome_of(contest):
    bots = {
        name: (marks_of(contest, name), entry.withdrawals, entry.stops)
        for name, entry in contest.bots.items()
    }
    return bots, sorted(contest.decisions)


def finish(ledger, field):
    """Play what is owed, one game at a time and in order."""
    ledger.decide()
    while owed := [(games.start, name) for name in field if (games := ledger.owed(name))]:
        game, name = min(owed)
        ledger.add(name, record(game, field[name][game - 1]))
        ledger.decide()
    return outcome_of(ledger.contest)


def hand_over(ledger, field, dice, share=1.0):
    """Records in any order, some of them twice, with a look at the stop rule now and then."""
    games = [(name, game) for name in field for game in range(1, GAMES + 1)] * 2
    dice.shuffle(games)
    for name, game in games[: round(share * len(games))]:
        ledger.add(name, record(game, field[name][game - 1]))
        if dice.random() < 0.1:
            ledger.decide()


@given(fields, formats, st.randoms(use_true_random=True))
def test_any_order_of_records_gives_the_result_of_playing_in_turn(field, form, dice):
    in_turn, shuffled = (ledger_of(field, form[0], **form[1]) for _ in range(2))
    hand_over(shuffled, field, dice)
    assert finish(shuffled, field) == finish(in_turn, field)
    assert shuffled.contest.is_complete


@settings(max_examples=examples(30))
@given(fields, formats, st.randoms(use_true_random=True), st.floats(0, 1))
def test_so_does_any_point_of_resuming_through_a_file(field, form, dice, share):
    in_turn, first = (ledger_of(field, form[0], **form[1]) for _ in range(2))
    hand_over(first, field, dice, share)
    with TemporaryDirectory() as folder:
        path = Path(folder, "cup.db")

        def through_the_file(ledger, store):
            store.write(ledger.contest, ledger.changes)
            loaded = store.load()
            assert (outcome_of(loaded), loaded.bots) == (
                outcome_of(ledger.contest),
                ledger.contest.bots,
            )
            return loaded

        with open_store(path, None) as store:
            second = Ledger(through_the_file(first, store))
            second.present |= field.keys()
            assert finish(second, field) == finish(in_turn, field)
            through_the_file(second, store)


@given(fields, st.integers(1, 9), st.integers(1, 4), st.randoms(use_true_random=True))
def test_shards_hand_out_each_missing_game_once_and_keep_to_their_bounds(field, size, jobs, dice):
    field = {name: marks.translate(str.maketrans("CT", "LL")) for name, marks in field.items()}
    ledger = ledger_of(field, stages_of(25, GAMES - 25, shard_games=size))
    hand_over(ledger, field, dice, 0.1)
    missing = [
        (name, game)
        for name in field
        for block in ledger.contest.blocks
        for game in ledger.missing(name, block)
    ]
    cutter, in_flight, played = Cutter(ledger), [], []
    while True:
        while len(in_flight) < jobs and (work := cutter.cut(field, in_flight, jobs)):
            in_flight.append(work)
        if not in_flight:
            break
        name, games = in_flight.pop(dice.randrange(len(in_flight)))
        start = 1 if games.start <= 25 else 26
        assert (games[0] - start) // size == (games[-1] - start) // size
        for game in ledger.missing(name, games):
            played.append((name, game))
            ledger.add(name, record(game, field[name][game - 1]))
    assert sorted(played) == sorted(missing)


@pytest.mark.parametrize(("score", "games"), [("wins", 1000), ("speed", 200)])
def test_a_built_in_bots_shards_are_joined_unless_it_races(score, games):
    cutter = Cutter(
        ledger_of("ab", [only_stage(StageSettings(seed="s", score=score), 1000)]), stateless={"a"}
    )
    assert [len(cutter.cut("ab", [], 1)[1]) for _ in "ab"] == [games, 200]


@pytest.mark.parametrize(
    ("marks", "ends_as"),
    [
        ("C" * 9 + "WCW", "C" * 9 + "WCW"),
        ("W" + "CT" * 5 + "W", "W" + "CT" * 5 + "F"),
        ("C" * 5 + " " + "C" * 6, "C" * 5 + " " + "C" * 6),
    ],
)
def test_ten_faults_in_a_row_withdraw_a_bot(marks, ends_as):
    play(ledger := ledger_of("a", stages_of(12)), "a", marks)
    assert marks_of(ledger.contest, "a") == ends_as


def test_a_withdrawal_costs_one_stage_and_the_earliest_holds():
    ledger = ledger_of("a", stages := stages_of(5, 3))
    play(ledger, "a", "WW WWLLL")
    for first in (5, 3, 4):
        ledger.withdraw("a", stages[0], Withdrawal(first, fault(f"from {first}")))
    assert marks_of(ledger.contest, "a") == "WWFFFLLL"
    assert ledger.contest.bots["a"].withdrawal.cause == "from 3"


def test_an_extension_is_forfeit_too():
    play(ledger := ledger_of("a", stages_of(10)), "a", "C" * 10)
    ledger.reschedule(Schedule(stages_of(12), {}, Judging()))
    assert marks_of(ledger.contest, "a") == "C" * 10 + "FF"


def test_a_fault_past_the_stop_is_dropped_but_not_forgotten():
    ledger = ledger_of("ab", until_decided=True)
    play(ledger, "a", "W" * 11 + "C" * 12)
    play(ledger, "b", "L" * 10)
    ledger.decide()
    a = ledger.contest.bots["a"]
    assert (marks_of(ledger.contest, "a"), a.withdrawals) == ("W" * 10, {})
    assert a.late_fault == "crash in game 12: fault 12"


def test_a_new_aim_drops_no_game_that_the_contest_had():
    ledger, field = ledger_of("ab", stages_of(25)), {"a": "W" * 99, "b": "L" * 99}
    finish(ledger, field)
    ledger.reschedule(Schedule(contest_of(stages_of(99), until_decided=True).stages, {}, Judging()))
    bots, decisions = finish(ledger, field)
    assert ([stop for *_, stop in bots.values()], decisions) == (
        [{0: 25}] * 2,
        [(1, 2, "a", 10, 0)],
    )


def test_a_bot_is_not_owed_games_beyond_those_of_a_rival_that_is_absent():
    ledger = ledger_of("ab", until_decided=True)
    play(ledger, "b", "WL" * 3)
    ledger.present.remove("b")
    assert ledger.owed("a") == range(1, 7)


@pytest.mark.parametrize(
    ("last", "becomes"),
    [(20, (10, "fault", True)), (14, (10, "fault", False)), (8, (4, "interrupted", False))],
)
def test_a_launch_is_cut_at_the_stop(last, becomes):
    cut = cut_short(LaunchRecord(5, 10, Ending.FAULT, "", relaunched=True), last)
    assert (cut.games, cut.ending, cut.relaunched) == becomes


@given(fields, formats, st.randoms(use_true_random=True), st.floats(0, 0.6))
def test_a_bot_that_cannot_start_loses_no_game_and_ends_as_if_it_always_could(
    field, form, dice, share
):
    in_turn, troubled = (ledger_of(field, form[0], **form[1]) for _ in range(2))
    hand_over(troubled, field, dice, share)
    played = troubled.contest.sheets["a"].played()
    troubled.withdraw_from_all("a", fault("it cannot run"))
    assert (troubled.contest.sheets["a"].played(), troubled.owed("a")) == (played, None)
    troubled.reinstate("a")
    (bots, decisions), expected = finish(troubled, field), finish(in_turn, field)
    assert decisions == expected[1]
    if not form[1]:  # The stop rule starts over, and then keeps the games past its verdicts too.
        assert bots == expected[0]


def test_a_bot_that_has_played_and_now_cannot_start_is_the_machines_fault():
    play(ledger := ledger_of("ab"), "a", "WL")
    for name in "ab":
        ledger.vouch_for(name)
    ledger.withdraw_from_all("b", fault("no program"))
    with pytest.raises(MachineError, match="'a' has played, but cannot start now"):
        ledger.withdraw_from_all("a", fault("no program"))
    assert (marks_of(ledger.contest, "a"), marks_of(ledger.contest, "b")) == ("WL", "F" * 30)


@pytest.mark.parametrize(("dealt", "is_provisional"), [("---", True), ("-x-", False)])
def test_three_empty_launches_are_the_bots_own_fault_only_if_it_saw_a_board(dealt, is_provisional):
    count, empty = EmptyLaunches(), LaunchRecord(4, 0, Ending.EXITED, "")
    *early, last = (count.judge(empty, fault("it exited"), was_dealt=mark == "x") for mark in dealt)
    assert (early, last.first_forfeit, last.is_provisional) == ([None] * 2, 4, is_provisional)


def test_neither_playing_afresh_nor_leaving_and_coming_back_hides_the_past():
    play(ledger := ledger_of("a"), "a", "WLL")
    first = ledger.contest.bots["a"].version
    ledger.enter("a", fingerprint={"command": "new"})
    play(ledger, "a", "WW")
    second = ledger.contest.bots["a"].version
    ledger.remove("a")
    ledger.enter("a")
    assert first != second
    assert ledger.contest.earlier_versions_of("a") == [("a", first, 3, 1), ("a", second, 2, 2)]
