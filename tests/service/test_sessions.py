"""Expiry, eviction and quotas, on an injected clock."""

import logging

import pytest

from maifi_udp.game.rules import resolve
from tests.support.core import Core
from tests.support.wire import GET, batch, new_game, reveal

FIELD = ["*.*.*"]


def start(core, name, *moves):
    core.now += 1
    core.ask(new_game(minefield=FIELD, session=name))
    for x in moves:
        core.ask(reveal(x, 0, session=name))


def names(core):
    return set(core.table.by_key)


@pytest.mark.parametrize(
    ("name", "moves", "lifetime"),
    [(None, (), 60), (None, (0,), 60), (None, (1,), 1800), ("a", (), 1800), ("a", (1,), 1800)],
)
def test_how_long_an_idle_session_lives(name, moves, lifetime):
    core = Core()
    start(core, name, *moves)
    for _ in range(2):  # Each request starts the wait anew.
        core.now += lifetime - 0.5
        assert core.table.expire(core.now, 10) == 0
        assert core.ask(GET | {"session": name})["width"] == 5
    core.now += lifetime
    assert core.ask(GET | {"session": name})["width"] == 9
    assert (len(core.table), core.table.cells) == (1, 81)


def test_a_sweep_does_a_bounded_share():
    core = Core(idle_timeout=100)
    for name in "abcde":
        start(core, name, 1)
    assert [core.table.expire(core.now + 99, 3) for _ in range(3)] == [3, 1, 0]
    assert names(core) == {"e"}


def test_finished_and_untouched_games_make_room_oldest_first():
    core = Core(max_sessions=4)
    start(core, "playing", 1)
    start(core, "lost", 0)
    start(core, None)
    start(core, "untouched")
    start(core, "w", 1)
    assert "lost" not in names(core)
    start(core, "x", 1)
    assert names(core) == {"playing", "untouched", "w", "x"}
    start(core, "y", 1)
    assert core.ask(GET | {"session": "z"})["code"] == "server_full"
    assert names(core) == {"playing", "w", "x", "y"}


def test_an_expired_game_makes_room_before_the_sweep_comes():
    core = Core(max_sessions=1)
    start(core, "a", 1)
    core.now += 1800
    assert core.ask(GET | {"session": "b"})["state"] == "inprogress"


def test_a_board_that_cannot_fit_evicts_nobody():
    core = Core(max_cells=20)
    start(core, "playing", 1)
    start(core, "resting")
    start(core, "me")
    for width in (21, 16):
        too_wide = new_game(width=width, height=1, mines=1, session="me")
        assert core.ask(too_wide)["code"] == "server_full"
        assert names(core) == {"playing", "resting", "me"}
    assert core.ask(new_game(width=15, height=1, mines=1, session="me"))["width"] == 15
    assert (names(core), core.table.cells) == ({"playing", "me"}, 20)


def test_a_player_may_swap_its_own_game_on_a_full_server():
    core = Core(max_cells=5, max_sessions=1)
    start(core, "a", 1)
    assert core.ask(new_game(minefield=FIELD, session="a", id=1))["game"] == 2


def test_a_remembered_reply_counts_against_the_cells():
    core = Core()
    core.ask(new_game(preset="expert", id=1))
    core.ask(new_game(minefield=FIELD))
    assert core.table.cells == 480
    core.ask(new_game(minefield=FIELD, id=2))
    assert core.table.cells == 5


def test_a_refused_first_request_makes_no_session():
    core = Core(max_sessions=1)
    start(core, "a")
    for request in (reveal(9, 9), new_game(mines=99), batch(("flag", 0, 0), ("flag", 0, 9))):
        assert core.ask(request)["message"] == "Error"
    assert names(core) == {"a"}


@pytest.mark.parametrize(
    ("host", "same", "other"),
    [
        ("203.0.113.9", "::ffff:203.0.113.9", "203.0.113.8"),
        ("2001:db8::1", "2001:db8::2", "2001:db9::1"),
    ],
)
def test_a_stranger_holds_at_most_256_sessions(host, same, other):
    core = Core()  # These documentation addresses never reach a socket.

    def open_session(host, name):
        cookie = core.ask(GET, (host, 1)).get("cookie")
        return core.ask(GET | {"session": name, "cookie": cookie}, (host, 1)).get("code")

    assert {open_session(host, f"s{number}") for number in range(256)} == {None}
    assert open_session(same, "more") == "server_full"
    core.ask(batch(*(("reveal", i % 9, i // 9) for i in range(81)), session="s7"))
    assert (open_session(same, "more"), "s7" in names(core)) == (None, False)
    assert open_session(same, "yet-more") == "server_full"
    assert open_session(other, "yet-more") is None
    assert {open_session("127.0.0.1", f"t{number}") for number in range(300)} == {None}
    core.table.expire(core.now + 1800, 1000)
    assert open_session(host, "again") is None


def test_a_repeated_look_is_not_a_second_look():
    core = Core({"rules": resolve(minefield=FIELD)})
    core.ask(reveal(0, 0))
    assert [core.ask(GET | {"id": id_})["state"] for id_ in (1, 1, 2)] == [
        "lost",
        "lost",
        "inprogress",
    ]


def test_new_game_on_a_server_with_a_fixed_minefield():
    core = Core({"rules": resolve(minefield=["*N.", "..."])})
    assert core.ask(new_game())["mines"] == 1
    assert core.ask(reveal(0, 0))["state"] == "lost"
    assert core.ask(new_game(mines=3))["layout"] == [" N ", "   "]
    assert core.ask(reveal(0, 0))["state"] == "inprogress"
    assert core.ask(new_game(preset="beginner"))["layout"] == [" " * 9] * 9


def test_one_hint_after_twenty_idle_reveals_and_no_name_in_the_log(caplog):
    caplog.set_level(logging.INFO)
    core = Core()
    start(core, "hush-hush", *[1] * 20)
    assert "--no-action-replies" not in caplog.text
    for _ in range(50):
        core.ask(reveal(1, 0, session="hush-hush"))
    assert caplog.text.count("--no-action-replies") == caplog.text.count("--x-axis") == 1
    core.ask(reveal(9, 0, session="hush-hush"))
    core.ask(reveal(0, 0, session="hush-hush"))
    assert all(line in caplog.text for line in ("opened from", "out_of_bounds", "lost game 1"))
    assert "hush" not in caplog.text


def test_a_flood_that_overtakes_a_batch_earns_no_hint(caplog):
    core = Core()
    core.ask(new_game(minefield=["." * 40 + "*."]))
    core.ask(batch(*(("reveal", x, 0) for x in range(40))))
    assert not caplog.text


@pytest.mark.parametrize("how", ["one port", "many ports", "the victim's own address"])
def test_room_for_large_boards_is_taken_from_whoever_holds_them(how):
    core, victim = Core(max_cells=100_000), ("127.0.0.1", 1)
    core.ask(new_game(session="small"), victim)
    core.ask(new_game(preset="expert"), ("127.0.0.1", 2))
    for number in range(30):
        core.now += 1
        client = {"one port": ("127.0.0.1", 3), "many ports": ("127.0.0.1", 3 + number)}.get(
            how, victim
        )
        name = None if how == "many ports" else f"hoard{number}"
        assert "layout" in core.ask(new_game(width=100, height=100, session=name), client)
    assert {"small", ("127.0.0.1", 2)} < names(core)
    assert len(core.table) == 11


def test_room_for_more_sessions_is_taken_from_whoever_has_the_most():
    core = Core(max_sessions=10)
    core.ask(new_game(session="old"), ("127.0.0.1", 1))
    for number in range(30):
        core.now += 1
        core.ask(new_game(session=f"s{number}"), ("127.0.0.1", 2))
    assert names(core) == {"old", *(f"s{number}" for number in range(21, 30))}
