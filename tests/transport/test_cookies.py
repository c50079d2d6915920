"""Strangers, on an injected clock. Their documentation addresses never reach a socket."""

import json

import pytest

from maifi_udp.transport.cookies import ROTATION_SECONDS
from maifi_udp.transport.trust import Trust, parse_network
from tests.support.core import Core
from tests.support.wire import GET, new_game

STRANGER = ("203.0.113.9", 4000)


@pytest.mark.parametrize(
    "request_",
    [
        b'{"message":"NewGame"}',
        b'{"message":"NewGame","id":9e15}',
        b'{"message":"GetGameInfo","cookie":""}',
    ],
)
def test_a_stranger_gets_a_small_cookie_and_nothing_else(request_):
    core = Core()
    raw = core.ask_raw(request_, STRANGER)
    reply = json.loads(raw)
    assert (reply["message"], reply.get("id")) == ("Cookie", json.loads(request_).get("id"))
    assert len(reply["cookie"]) <= 22
    assert len(raw) <= 3 * len(request_)
    assert len(core.table) == 0


def test_a_cookie_is_good_for_its_address_alone():
    core = Core()
    request = GET | {"cookie": core.ask(GET, STRANGER)["cookie"]}
    assert core.ask(request, STRANGER)["message"] == "GameInfo"
    assert core.ask(request, ("203.0.113.8", 4000))["message"] == "Cookie"
    assert core.ask(request, ("203.0.113.9", 4001))["message"] == "Cookie"
    assert core.ask(GET | {"cookie": "é" * 20}, STRANGER)["message"] == "Cookie"
    assert Core().ask(request, STRANGER)["message"] == "Cookie"


def test_only_a_proven_stranger_hears_of_its_mistakes():
    core = Core()
    assert [core.ask(bad, STRANGER) for bad in (b"", b"{", {"message": "No"}, new_game(a=1))] == [
        None
    ] * 4
    cookie = core.ask(GET, STRANGER)["cookie"]
    assert core.ask(new_game(a=1, cookie=cookie), STRANGER)["code"] == "malformed"


def test_a_cookie_outlives_one_rotation_and_the_game_outlives_the_cookie():
    core = Core(idle_timeout=10 * ROTATION_SECONDS)
    old = core.ask(GET, STRANGER)["cookie"]
    core.now += 1.5 * ROTATION_SECONDS
    dealt = core.ask(new_game(id=1, session="a", cookie=old), STRANGER)
    assert dealt["game"] == 1
    core.now += ROTATION_SECONDS
    new = core.ask(new_game(id=1, session="a", cookie=old), STRANGER)["cookie"]
    assert core.ask(new_game(id=1, session="a", cookie=new), STRANGER) == dealt
    core.now += 2 * ROTATION_SECONDS
    assert core.ask(GET | {"cookie": new}, STRANGER)["message"] == "Cookie"


@pytest.mark.parametrize(
    ("networks", "host", "trusted"),
    [
        (None, "127.9.9.9", True),
        (None, "::1", True),
        (None, "::ffff:127.0.0.1", True),
        (None, "192.168.1.2", False),
        (None, "fe80::1%eth0", False),
        (["10.1.2.3/8"], "::ffff:10.0.0.1", True),
        (["::ffff:10.0.0.0/104"], "10.0.0.1", True),
        (["10.0.0.0/8"], "127.0.0.1", False),
    ],
)
def test_who_is_trusted(networks, host, trusted):
    trust = Trust([parse_network(text) for text in networks]) if networks else Trust()
    assert (trust.untrusted_source(host) is None) == trusted
