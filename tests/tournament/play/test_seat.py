"""A seat's clocks and records, on an injected clock."""

from collections import deque
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maifi_udp.game.outline import rectangle
from maifi_udp.luck import odds_board
from maifi_udp.protocol.codec import MAIFI_DECODER
from maifi_udp.solver import counting
from maifi_udp.system.scheduler import Reading
from maifi_udp.tournament.model.deck import Deck, StoredBoard
from maifi_udp.tournament.model.entrants import RemoteEntrant
from maifi_udp.tournament.model.records import (
    GameRecord,
    Move,
    Outcome,
    is_a_fault,
    unpack_requests,
    unpack_trail,
)
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.tournament.play.recorder import Recorder
from maifi_udp.tournament.play.seat import Seat
from tests.support.core import Core, Wire
from tests.support.wire import GET, act, batch, new_game, reveal

SETTINGS = StageSettings(seed="s", mines=40, move_time=5, game_time=12)


class Table(Wire):
    def __init__(self, settings=SETTINGS, name="a", boards=None):
        self.records, self.now, self.scheduler = [], 1000.0, []
        self.clock = BotClock(
            lambda: self.scheduler.pop() if self.scheduler else Reading(), lambda: self.now
        )
        deck = Deck([PlannedStage(settings=settings)], boards or {})
        entrant = RemoteEntrant(name=name)
        self.seat = Seat(deck, entrant, self.clock, deque([7, 9]), self.records.append)
        super().__init__(MAIFI_DECODER, self.seat.handler, self.clock.at_request)

    def think(self, seconds, waited=0):
        """The bot runs for so long, and also waits for a core."""
        self.now += seconds + waited
        ran = seconds + (self.scheduler.pop().ran if self.scheduler else 0)
        self.scheduler.append(Reading(ran, waited, waited))

    def fall_silent(self, seconds):
        self.seat.judge_silence(self.clock.now + seconds)

    def open_a_safe_cell(self, after):
        if after:
            self.think(after)
        solution, layout = self.seat.board.solution(), self.seat.board.view().layout
        safe = ((i % 9, i // 9) for i in range(81))
        return self.ask(
            reveal(*next((x, y) for x, y in safe if solution[y][x] != "X" and layout[y][x] == " "))
        )

    def results(self):
        return [(record.game, record.outcome) for record in self.records]


@pytest.fixture
def table():
    return Table()


SWEEP = batch(*(("reveal", x, 0) for x in range(9)))


def test_game_n_is_game_n_of_the_series_whatever_new_game_asks(table):
    assert table.ask(new_game(preset="nonsense", seed="other", id=1))["game"] == 7
    core = Core()
    core.ask(new_game(mines=40, seed="s/7"))
    assert table.ask(SWEEP) == core.ask(SWEEP)


def test_boards_from_files_may_differ_in_size_and_an_action_after_the_last_is_no_game():
    boards = {7: StoredBoard("a", "*."), 9: StoredBoard("b", "*....")}
    wire = Table(StageSettings(seed="", from_files=True), boards=boards)
    assert wire.ask(reveal(4, 0))["code"] == "out_of_bounds"
    assert [
        wire.ask(request)["state"]
        for request in (reveal(1, 0), new_game(), reveal(4, 0), new_game())
    ] == (["won", "inprogress", "won", "none"])
    assert wire.ask(reveal(0, 0))["code"] == "no_game"


def test_independent_boards_differ_by_name():
    settings = StageSettings(seed="s", mines=40, independent_boards=True)
    a, again, b = (Table(settings, name).ask(SWEEP) for name in "aab")
    assert a == again != b


def test_new_game_returns_an_untouched_board_and_resigns_one_under_way(table):
    table.ask(act("flag", 8, 8))
    assert table.ask(new_game())["layout"][8][8] == "F"
    table.ask(reveal(0, 0))
    assert table.ask(new_game(id=1))["game"] == 9
    table.ask(reveal(0, 0))
    assert table.ask(new_game())["state"] == table.ask(GET)["state"] == "none"
    assert table.ask(reveal(0, 0))["code"] == "no_game"
    assert table.results() == [(7, "resigned"), (9, "resigned")]


def test_only_an_opened_cell_restarts_the_move_clock(table):
    table.think(1000)  # Start-up costs no game time.
    table.ask(reveal(0, 0))
    table.open_a_safe_cell(after=4)
    for idle in (new_game(mine=1), reveal(0, 0), act("flag", 8, 8), GET):
        table.think(1.2)
        table.ask(idle)
    assert table.records == []
    table.think(0.3)
    assert table.ask(reveal(8, 0))["state"] == "lost"
    (record,) = table.records
    assert (record.outcome, record.moves, record.think_us, record.slowest_move_us) == (
        ("timeout", 3, 9_000_000, 5_000_000)
    )


def test_the_game_clock_ends_a_game_of_timely_moves(table):
    table.ask(reveal(0, 0))
    table.open_a_safe_cell(after=4)
    table.open_a_safe_cell(after=4)
    table.fall_silent(3.9)
    assert table.records == []
    table.fall_silent(4)
    assert "game took more than 12 s" in table.records[0].note


def test_after_a_timeout_nothing_is_dealt_until_asked(table):
    table.ask(GET)
    table.fall_silent(5)
    table.think(1000)
    table.fall_silent(1000)
    assert table.results() == [(7, "timeout")]
    assert [table.ask(GET)["state"] for _ in range(2)] == ["lost", "inprogress"]


def test_a_timeout_does_not_change_the_reply_to_a_repeated_request(table):
    first = table.ask(reveal(0, 0, id=1))
    table.think(5)
    assert table.ask(reveal(0, 0, id=1)) == first
    assert table.ask(GET | {"id": 2})["state"] == "lost"


def test_toggling_flags_does_not_grow_the_record(table):
    table.ask(batch(*[("flag", 1, 1), ("unflag", 1, 1)] * 500, ("flag", 2, 2), ("reveal", 0, 0)))
    table.ask(act("unflag", 2, 2))
    table.ask(new_game())
    moves = list(unpack_trail(table.records[0].trail, 9))
    assert moves == [("flag", 2, 2), ("reveal", 0, 0), ("unflag", 2, 2)]


def test_each_request_is_recorded_with_its_moves_and_its_time(table):
    table.ask(GET)
    for seconds, request in (
        (0.5, batch(("flag", 2, 2), ("reveal", 0, 0))),
        (0.25, act("flag", 3, 3)),
        (0.25, reveal(0, 0)),
        (0.25, batch(("unflag", 3, 3), ("flag", 4, 4))),
        (0, act("flag", 5, 5)),
    ):
        table.think(seconds)
        table.ask(request)
    table.ask(new_game())
    (record,) = table.records
    assert list(unpack_requests(record.requests)) == [(2, 500_000), (1, 750_000), (1, 0)]


def test_the_bytes_of_a_trail():
    moves = [
        Move("reveal", 0, 0),
        Move("flag", 42, 0),
        Move("unflag", 42, 0),
        Move("reveal", 249, 249),
    ]
    outline, record = rectangle(250, 250), GameRecord(1, Outcome.WON)
    recorder = Recorder(outline, 0)
    for action, x, y in [*moves[:2], moves[0], *moves[2:]]:
        recorder.add(1, 0, action, outline.cell(x, y))
    recorder.finish(record, 0)
    moves.insert(2, moves[0])
    trail = record.trail
    assert trail == bytes.fromhex("00 7f 00 8001 e9b80b")
    assert list(unpack_trail(trail, 250)) == moves


def test_a_wait_is_taken_out_of_the_move_that_it_fell_in(table):
    table.ask(reveal(0, 0))
    for waited in (0, 0, 0.004, 0):
        table.think(20e-6, waited)
        table.open_a_safe_cell(after=0)
    table.ask(new_game())
    (record,) = table.records
    assert [each.micros for each in unpack_requests(record.requests)] == [0, 20, 20, 20, 20]
    assert (record.think_us, record.slowest_move_us) == (80, 20)


@given(st.lists(st.tuples(st.integers(1, 3000), st.sampled_from([0, 5, 4000])), max_size=12))
def test_the_moves_add_up_to_the_bots_own_work(turns):
    table = Table()
    table.ask(reveal(0, 0))
    for micros, waited in turns:
        table.think(micros / 1e6, waited / 1e6)
        table.scheduler[-1] = table.scheduler[-1]._replace(waited=1, longest_wait=1)
        table.open_a_safe_cell(after=0)
    table.ask(new_game())
    (record,) = table.records
    times = [each.micros for each in unpack_requests(record.requests)]
    assert sum(times) == record.think_us == pytest.approx(sum(us for us, _ in turns), abs=1)
    assert record.slowest_move_us == max(times)


@pytest.mark.parametrize(
    ("limit", "note"),
    [("move_time", "no cell opened for 500 µs"), ("game_time", "the game took more than 500 µs")],
)
def test_in_blitz_a_late_answer_is_no_fault_and_a_wait_is_not_late(limit, note):
    table = Table(replace(SETTINGS, **{limit: 500e-6}))
    table.ask(reveal(0, 0))
    table.think(400e-6, waited=0.02)
    assert table.open_a_safe_cell(after=0)["state"] == "inprogress"
    table.fall_silent(4)
    assert table.open_a_safe_cell(after=510e-6)["state"] == "lost"
    assert table.ask(new_game())["state"] == "inprogress"
    table.fall_silent(5.1)
    late, hung = table.records
    assert (late.outcome, late.note, hung.outcome) == ("timeout", f"too late: {note}", "timeout")
    assert [is_a_fault(each.outcome, each.fault) for each in table.records] == [False, True]


def test_counting_the_odds_is_not_on_the_bots_clock(monkeypatch):
    class SlowRisks(counting.Risks):
        def at(self, *where):
            table.now += 0.04
            return super().at(*where)

    monkeypatch.setattr(odds_board, "Risks", SlowRisks)
    table = Table(replace(SETTINGS, score="odds"))
    table.ask(new_game())
    for _ in range(3):
        table.open_a_safe_cell(after=0.001)
    table.ask(new_game())
    assert table.now > 1000.04
    assert table.records[0].think_us == 3000
