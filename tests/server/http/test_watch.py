from maifi_udp.server.http.watch import ROSTER_SESSIONS
from tests.support.wire import GET, Http, Udp, new_game, reveal


def test_a_snapshot_shows_only_what_the_player_sees(serve, stack):
    server = serve("--seed", "hush-seed")
    peer, web = stack.enter_context(Udp(server.port)), stack.enter_context(Http(server.port))
    peer.ask(GET)
    for x in (0, 1):
        peer.ask(new_game(minefield=["*.*."], session="hush-name"))
        peer.ask(reveal(x, 0, session="hush-name"))
    snapshot = web.call("GET", "/watch/wall?boards=2,x,9")
    shown, gone = snapshot["boards"]
    assert (shown["layout"], shown["game"], gone) == ([" 2  "], 2, None)
    assert (shown["won"], shown["lost"], shown["last_result"]) == (0, 1, "lost")
    assert [entry["label"] for entry in snapshot["wall"]["roster"]] == [2, 1]
    assert not any(secret in str(snapshot) for secret in ("hush", "127.0.0.1"))


def test_any_session_can_be_followed(serve, stack):
    server = serve()
    peer, web = stack.enter_context(Udp(server.port)), stack.enter_context(Http(server.port))
    for number in range(300):
        peer.ask(GET | {"session": f"s{number}"})
    snapshot = web.call("GET", "/watch/wall?boards=1")
    assert (snapshot["boards"][0]["label"], len(snapshot["wall"]["roster"])) == (1, ROSTER_SESSIONS)


def test_only_this_machine_learns_where_the_program_is(server):
    with Http(server.port) as web:
        assert web.call("GET", "/watch/wall")["command"].startswith(("/", "'/"))
        behind_a_proxy = web.call("GET", "/watch/wall", headers={"Host": "cup.example.org"})
        assert behind_a_proxy["command"] == "maifi-udp"


def test_no_watch(serve):
    with Http(serve("--no-watch").port) as web:
        assert "--no-watch" in web.call("GET", "/")["detail"]
        assert web.call("GET", "/watch/wall")["message"] == "Error"
        assert "id" in web.call("PUT", "/")
