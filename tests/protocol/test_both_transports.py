"""One suite, run against a real server over UDP and over HTTP."""

import secrets

import pytest

from tests.support.wire import GET, Http, Udp, act, as_bytes, batch, new_game, reveal

FIELD = ["*...", "....", "..N*"]
STATUS = {"no_game": 409, "stale_id": 409, "too_large": 413, "server_full": 503}


@pytest.fixture(params=["udp", "http"])
def connect(request, stack):
    def connect(server):
        if request.param == "udp":
            return stack.enter_context(Udp(server.port))
        return stack.enter_context(Http(server.port, path=f"/maifi/{secrets.token_hex(8)}"))

    return connect


@pytest.fixture
def peer(connect, server):
    return connect(server)


def refusal(peer, request, code):
    reply = peer.ask(request)
    assert (reply["message"], reply["code"]) == ("Error", code), reply
    assert 0 < len(reply["detail"]) <= 200
    if isinstance(peer, Http):
        assert peer.status == STATUS.get(code, 400)
    return reply


def test_a_new_session_is_dealt_a_game_with_exactly_the_six_fields(peer):
    assert peer.ask(GET | {"unknown": [1]}) == {
        "message": "GameInfo",
        "state": "inprogress",
        "height": 9,
        "width": 9,
        "mines": 10,
        "layout": [" " * 9] * 9,
    }


def test_an_id_adds_id_and_game(peer):
    replies = [peer.ask(new_game(id=number)) for number in (0, 2**53 - 1)]
    assert [(reply["id"], reply["game"]) for reply in replies] == [(0, 1), (2**53 - 1, 2)]


def test_a_game_is_won_by_opening_every_safe_cell(peer):
    peer.ask(new_game(minefield=FIELD))
    assert peer.ask(reveal(3, 0))["layout"] == [" 100", " 111", "  N "]
    assert peer.ask(batch(("flag", 0, 0), ("flag", 3, 2)))["state"] == "inprogress"
    reply = peer.ask(reveal(0, 2))
    assert (reply["state"], reply["layout"], reply["mines"]) == ("won", ["F100", "1111", "00NF"], 2)


def test_a_mine_loses_even_with_one_safe_cell_left(peer):
    peer.ask(new_game(minefield=["*.*."]))
    peer.ask(batch(("reveal", 1, 0), ("flag", 2, 0), ("flag", 3, 0)))
    lost = peer.ask(reveal(0, 0))
    assert (lost["state"], lost["layout"]) == ("lost", ["X2XF"])
    assert peer.ask(act("unflag", 3, 0)) == lost


def test_a_flag_stops_a_flood(peer):
    peer.ask(new_game(minefield=["....."]))
    assert peer.ask(batch(("flag", 2, 0), ("reveal", 0, 0)))["layout"] == ["00F  "]


def test_a_batch_is_checked_whole_and_stops_at_the_end_of_the_game(peer):
    blank = peer.ask(new_game(minefield=FIELD))
    error = refusal(peer, batch(("reveal", 1, 0), ("reveal", 2, 2)), "not_playable")
    assert "actions[1]" in error["detail"]
    assert peer.ask(batch()) == blank
    assert peer.ask(batch(("reveal", 0, 0), ("reveal", 1, 0)))["layout"] == ["X   ", "    ", "  NX"]


def test_the_second_look_at_a_finished_game_deals_the_next(connect, serve, tmp_path):
    (tmp_path / "field").write_text("*.")
    peer = connect(serve("--board", tmp_path / "field"))
    requests = [
        reveal(0, 0),
        reveal(1, 0),
        GET,
        GET,
        reveal(1, 0),
        new_game(),
        reveal(0, 0),
        GET,
        GET,
    ]
    assert [peer.ask(request)["state"] for request in requests] == (
        ["lost", "lost", "lost", "inprogress", "won", "inprogress", "lost", "lost", "lost"]
    )


def test_no_auto_deal(connect, serve):
    peer = connect(serve("--no-auto-deal"))
    nothing = {
        "message": "GameInfo",
        "state": "none",
        "height": 0,
        "width": 0,
        "mines": 0,
        "layout": [],
    }
    assert peer.ask(GET) == nothing
    assert peer.ask(GET | {"id": 1}) == nothing | {"id": 1, "game": 0}
    assert "NewGame" in refusal(peer, reveal(0, 0), "no_game")["detail"]
    assert peer.ask(new_game())["state"] == "inprogress"


def test_every_session_gets_the_series_of_the_servers_seed(connect, serve, peer):
    seeded = serve("--seed", "cup", "--preset", "expert")
    for player in (connect(seeded), connect(seeded)):
        for game in (1, 2):
            player.ask(new_game())
            peer.ask(new_game(preset="expert", seed=f"cup/{game}"))
            sweep = batch(*(("reveal", x, 0) for x in range(30)))
            assert player.ask(sweep) == peer.ask(sweep)


def test_x_axis_row(connect, serve):
    peer = connect(serve("--x-axis", "row", "--width", 5, "--height", 2, "--mines", 1))
    assert peer.ask(act("flag", 1, 4))["layout"] == ["     ", "    F"]
    assert "x is the row" in refusal(peer, reveal(4, 1), "out_of_bounds")["detail"]


def test_a_full_server(connect, serve):
    server = serve("--max-sessions", 1, "--max-side", 12)
    first = connect(server)
    refusal(first, new_game(width=13), "too_large")
    first.ask(new_game(minefield=FIELD))
    first.ask(reveal(1, 0))
    refusal(connect(server), GET, "server_full")


@pytest.mark.parametrize(
    ("fields", "size"),
    [
        ({"preset": "expert"}, (30, 16, 99)),
        ({"preset": "intermediate", "width": 20, "mines": 0}, (20, 16, 0)),
        ({"height": 3}, (9, 3, 10)),
        ({"shape": ["..N", "..."], "mines": 4}, (3, 2, 4)),
        ({"minefield": FIELD, "width": 4, "mines": 2, "first_click": "none"}, (4, 3, 2)),
        ({"width": 250, "height": 250, "mines": 62_499}, (250, 250, 62_499)),
    ],
)
def test_new_game_fields(peer, fields, size):
    reply = peer.ask(new_game(**fields))
    assert (reply["width"], reply["height"], reply["mines"]) == size
    assert (len(reply["layout"][0]), len(reply["layout"])) == size[:2]


@pytest.mark.parametrize(
    "request_",
    [
        b"\xef\xbb\xbf" + as_bytes(act("flag", 6, 0)),
        as_bytes(act("flag", 6, 0)) + b"\r\n\0\0",
        act("flag", 6.0, 0),
        act("flag", "6", "0"),
    ],
)
def test_what_ordinary_clients_send_is_accepted(peer, request_):
    assert peer.ask(request_)["layout"][0] == "      F  "


@pytest.mark.parametrize(
    ("request_", "code", "says"),
    [
        (b"hello", "malformed", "JSON"),
        (b"[]", "malformed", "object"),
        (b'{"message":"\xff"}', "malformed", "message"),
        # Python 3.14 can follow it to its end, and the others find it too deep.
        (b'{"message":"GetGameInfo","a":' + b"[" * 60_000, "malformed", "JSON"),
        ({}, "malformed", "message"),
        ({"message": 7}, "malformed", "message"),
        ({"message": "getgameinfo"}, "unknown_message", '"GetGameInfo"'),
        ({"message": "x" * 9000}, "unknown_message", "ActionFieldBatch"),
        (act("REVEAL", 0, 0), "malformed", '"reveal"'),
        (reveal(True, 0), "malformed", "x must be"),
        (reveal(0, 6.5), "malformed", "y must be"),
        (reveal(None, 0), "malformed", "x must be"),
        ({"message": "ActionField", "action": "flag", "x": 1}, "malformed", "y is missing"),
        (batch(("flag", 0, 0), ("flag", "a", 0)), "malformed", "actions[1].x"),
        (GET | {"id": -1}, "malformed", "id must be"),
        (GET | {"id": 2**53}, "malformed", "id must be"),
        (GET | {"session": "a b"}, "malformed", "session"),
        (GET | {"session": "a\n"}, "malformed", "session"),
        (GET | {"session": "a" * 65}, "malformed", "session"),
        (new_game(mine=3), "malformed", '"mines"'),
        (new_game(preset="hard"), "bad_rules", "expert"),
        (new_game(first_click="free"), "bad_rules", "opening"),
        (new_game(width=0), "bad_rules", "width"),
        (new_game(mines=-1), "bad_rules", "0 to 80"),
        (new_game(mines=81, first_click="none"), "bad_rules", "0 to 80"),
        (new_game(mines=73, first_click="opening"), "bad_rules", "0 to 72"),
        (new_game(shape=["..", "."]), "bad_rules", "row 2"),
        (new_game(shape=[".*"]), "bad_rules", "'*'"),
        (new_game(shape=[]), "bad_rules", "empty"),
        (new_game(shape=["...."], width=5), "bad_rules", "4 wide"),
        (new_game(minefield=["*N"]), "bad_rules", "no safe cell"),
        (new_game(minefield=FIELD, mines=3), "bad_rules", "2 mines"),
        (new_game(minefield=FIELD, seed=1), "bad_rules", "seed"),
        (new_game(minefield=FIELD, first_click="safe"), "bad_rules", "first_click"),
        (new_game(minefield=FIELD, shape=["."]), "bad_rules", "shape"),
        (new_game(height=251), "too_large", "250"),
        (new_game(width=10**30), "too_large", "250"),
        (new_game(shape=["." * 251]), "too_large", "250"),
        (new_game(seed="é" * 129), "too_large", "256"),
        (reveal(-1, 0), "out_of_bounds", "0 to 3"),
        (reveal(10**60, 0), "out_of_bounds", "0 to 3"),
        (reveal(1, 3), "out_of_bounds", "swapping x and y would fit"),
        (act("flag", 2, 2), "not_playable", "N"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_refusal_names_its_cause_and_changes_nothing(peer, request_, code, says):
    peer.ask(new_game(minefield=FIELD))
    before = peer.ask(reveal(1, 0, id=1))
    assert says in refusal(peer, request_, code)["detail"]
    assert peer.ask(GET | {"id": 2}) == before | {"id": 2}


def test_a_refusal_carries_the_id_without_using_it_up_or_dealing(peer):
    assert refusal(peer, reveal(99, 0, id=5), "out_of_bounds")["id"] == 5
    assert refusal(peer, reveal("a", 0, id=5), "malformed")["id"] == 5
    assert peer.ask(new_game(id=5))["game"] == 1


def test_the_last_request_again_gets_the_same_reply(peer):
    first = peer.ask_raw(new_game(id=7))
    peer.ask(act("flag", 0, 0))
    assert peer.ask_raw(new_game(id=7, cookie="whatever")) == first
    assert refusal(peer, new_game(id=6), "stale_id")["last_id"] == 7
    assert refusal(peer, new_game(id=7, mines=1), "stale_id")["last_id"] == 7
    flagged = peer.ask(act("flag", 1, 0, id=8))
    assert (flagged["game"], flagged["layout"][0][:2]) == (1, "FF")
    assert peer.ask(act("flag", 1.0, "0", id=8, cookie="c")) == flagged
    refusal(peer, act("flag", 2, 0, id=8), "stale_id")


def test_a_named_game_is_played_turn_about(server):
    with Udp(server.port) as one, Udp(server.port) as other, Http(server.port) as web:
        one.ask(new_game(minefield=["*.*.*.*"], session="shared", id=1))
        reply = web.ask(reveal(1, 0, session="shared", id=2))
        assert other.ask(reveal(1, 0, session="shared", id=2)) == reply
        assert other.ask(reveal(3, 0, session="shared"))["layout"] == [" 2 2   "]
        assert web.call("POST", "/maifi/shared", reveal(5, 0))["state"] == "won"
        assert one.ask(GET)["width"] == 9


def test_a_minefield_may_start_with_cells_open(peer):
    assert peer.ask(new_game(minefield=["*...o", ".....", "**.*o"]))["layout"] == [
        " 1000",
        " 3211",
        "    1",
    ]
    assert peer.ask(reveal(0, 1))["layout"][1] == "33211"
    assert peer.ask(new_game(minefield=["*..o"]))["state"] == "won"
    assert peer.ask(new_game(shape=["..o"]))["code"] == "bad_rules"
