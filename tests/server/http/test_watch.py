import json

from maifi_udp.server.http.watch import MAX_VIEWERS, WALL_BOARDS
from tests.support.processes import wait_for
from tests.support.wire import GET, Http, Udp, new_game, reveal


def open_feed(stack, server, query=""):
    connection = stack.enter_context(Http(server.port)).connection
    connection.request("GET", f"/watch/events{query}")
    return connection.getresponse()


def next_event(feed):
    line, _ = feed.readline(), feed.readline()
    return json.loads(line.removeprefix(b"data: "))


def test_the_feed_shows_only_what_the_player_sees(serve, stack):
    server = serve("--seed", "hush-seed")
    peer = stack.enter_context(Udp(server.port))
    peer.ask(GET)
    peer.ask(new_game(minefield=["*.*."], session="hush-name"))
    peer.ask(reveal(1, 0, session="hush-name"))
    event = next_event(open_feed(stack, server))
    assert event["wall"]["boards"][0] == {
        "label": 2,
        "game": 1,
        "state": "inprogress",
        "untouched": False,
        "width": 4,
        "height": 1,
        "mines": 2,
        "layout": [" 2  "],
        "hit": None,
    }
    assert not any(secret in str(event) for secret in ("hush", "127.0.0.1"))


def test_a_followed_board_stays_when_it_leaves_the_wall(serve, stack):
    server = serve()
    peer = stack.enter_context(Udp(server.port))
    peer.ask(GET | {"session": "first"})
    next_event(open_feed(stack, server))
    feed = open_feed(stack, server, "?follow=1")
    for number in range(WALL_BOARDS + 3):
        peer.ask(GET | {"session": f"s{number}"})
    wait_for(lambda: next_event(feed)["wall"]["sessions"] == WALL_BOARDS + 4)
    event = next_event(feed)
    assert [board["label"] for board in event["wall"]["boards"]] == list(range(16, 4, -1))
    assert event["followed"]["label"] == 1
    stack.enter_context(Http(server.port)).call_raw("DELETE", "/first")
    wait_for(lambda: next_event(feed)["followed"] is None)


def test_viewers_are_capped_and_one_that_leaves_frees_its_place(serve, stack):
    server = serve()
    feeds = [open_feed(stack, server, "?follow=x") for _ in range(MAX_VIEWERS + 1)]
    assert [feed.status for feed in feeds] == [200] * MAX_VIEWERS + [503]
    feeds[0].fp.raw._sock.shutdown(2)
    wait_for(lambda: open_feed(stack, server).status == 200)


def test_no_watch(serve):
    with Http(serve("--no-watch").port) as web:
        assert "--no-watch" in web.call("GET", "/")["detail"]
        assert web.call("GET", "/watch/events")["message"] == "Error"
        assert "id" in web.call("PUT", "/")
