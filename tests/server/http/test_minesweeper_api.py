import re

import pytest

from tests.support.wire import GET, Http, Udp, act, new_game, reveal


@pytest.fixture
def web(server):
    with Http(server.port) as web:
        yield web


def test_a_whole_game_on_one_kept_alive_connection(web):
    game = web.call("PUT", "/", {"width": 3, "height": 2, "mine_count": 5})["id"]
    assert re.fullmatch("[A-Z]{8}", game)
    connection = web.connection.sock
    assert web.call("GET", f"/{game}") == {
        "state": "First Move",
        "width": 3,
        "height": 2,
        "mine_count": 5,
        "board": [[-1, -1]] * 3,
    }
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert web.call("POST", f"/{game}/", {"x": 2, "y": 0}, form) == {"new_state": "Win"}
    assert web.call("GET", f"/{game}/")["board"] == [[-1, -1], [-1, -1], [3, -1]]
    assert (web.call_raw("DELETE", f"/{game}/"), web.status) == (b"", 200)
    assert (web.call("GET", f"/{game}")["code"], web.status) == ("not_found", 404)
    assert web.connection.sock is connection


def test_put_keeps_its_defaults_and_axes_whatever_the_server_says(serve):
    server = serve("--preset", "expert", "--first-click", "none", "--x-axis", "row", "--seed", "s")
    with Http(server.port) as web:
        board = web.call("GET", "/" + web.call("PUT", "/")["id"])
        assert (board["width"], board["height"], board["mine_count"]) == (10, 10, 10)
        boards = set()
        for _ in range(8):
            game = "/" + web.call("PUT", "/", {"width": 9, "height": 2, "mine_count": 12})["id"]
            assert web.call("POST", game, {"x": 7, "y": 1}) == {"new_state": "Playing"}
            boards.add(web.call("GET", game)["board"][7][1])
        assert len(boards) > 1  # The games are the series, and not its first board each time.
        assert -1 not in boards


def test_flags_and_mines_of_a_game_shared_with_maifi(server, web):
    with Udp(server.port) as peer:
        peer.ask(new_game(minefield=["*.*.", "N***"], session="both"))
        peer.ask(act("flag", 1, 0, session="both"))
        assert web.call("GET", "/both")["state"] == "First Move"
        assert web.call("GET", "/both")["board"] == [[-1, -1]] * 4
        assert web.call("POST", "/both", {"x": 0, "y": 1})["code"] == "not_playable"
        assert web.call("POST", "/both", {"x": 1, "y": 0}) == {"new_state": "Playing"}
        assert web.call("POST", "/both", {"x": 2, "y": 1}) == {"new_state": "Lose"}
        assert web.call("GET", "/both")["board"] == [[-1, -1], [4, -1], [-1, 9], [-1, -1]]
        assert peer.ask(GET | {"session": "both"})["layout"] == ["X4X ", "NXXX"]
    assert (web.call("POST", "/both", {"x": 3, "y": 0})["code"], web.status) == ("no_game", 409)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "says"),
    [
        ("PUT", "/x", None, 400, "PUT /"),
        ("PUT", "/x/y", None, 400, "PUT /"),
        ("PUT", "/", {"mine_count": 100}, 400, "mine_count must be from 0 to 99"),
        ("PUT", "/", {"width": "wide"}, 400, "width"),
        ("PUT", "/", {"width": 251}, 413, "250"),
        ("PUT", "/", b"{", 400, "JSON"),
        ("POST", "/known", None, 400, "JSON"),
        ("POST", "/known", {"x": 1}, 400, "y is missing"),
        ("POST", "/known", {"x": -1, "y": 0}, 400, "off the board"),
        ("POST", "/UNKNOWNX", {"x": 0, "y": 0}, 404, "PUT /"),
        ("GET", "/UNKNOWNX", None, 404, "PUT /"),
        ("DELETE", "/UNKNOWNX", None, 404, "PUT /"),
    ],
)
def test_a_clients_mistake_gets_a_reason(web, method, path, body, status, says):
    web.call("POST", "/maifi/known", new_game())
    assert says in web.call(method, path, body)["detail"]
    assert web.status == status
    assert web.call("GET", "/maifi/UNKNOWNX")["state"] == "none"
    assert web.call("POST", "/maifi/known", reveal(0, 0))["message"] == "GameInfo"
