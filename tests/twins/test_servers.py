"""The same requests to a server of each core, over real sockets."""

import random
import socket
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maifi_udp import core
from tests.protocol.test_fuzz import near_misses, spliced
from tests.support.processes import need_address, running_server, unavailable
from tests.support.strategies import examples
from tests.support.wire import GET, Udp, act, batch, new_game
from tests.tournament.cups import cup, games, scripted

pytestmark = pytest.mark.xdist_group("twins")  # So that they share two servers.

PLAIN = {"MAIFI_PURE_PYTHON": "1"}
LAST = new_game(width=0, id=2**53 - 1, session="the-last-word")
LAST_REPLY = (
    b'{"message":"Error","code":"bad_rules","detail":"width must be at least 1","id":%d}'
    % LAST["id"]
)


@contextmanager
def server_of_each_core():
    if not core.is_compiled():
        unavailable(core.description())
    need_address("::1")
    flags = ("--host", "::", "--seed", "twins", "--no-http")
    with running_server(*flags) as compiled, running_server(*flags, env=PLAIN) as plain:
        assert "core: compiled" in compiled.log()
        assert "core: plain Python, because MAIFI_PURE_PYTHON is set" in plain.log()
        yield compiled, plain


@pytest.fixture(scope="module")
def servers():
    with server_of_each_core() as servers:
        yield servers


def replies(server, host, requests):
    """They are sent in one burst, so that they queue."""
    with Udp(server.port, host) as peer:
        peer.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        for request in [*requests, LAST]:
            peer.send(request)
        return list(iter(lambda: peer.socket.recv(65536), LAST_REPLY))


@settings(max_examples=examples(60))
@given(
    st.sampled_from(["127.0.0.1", "127.0.0.7", "::1"]), st.lists(near_misses | spliced, max_size=40)
)
def test_any_datagrams_get_the_same_bytes(servers, host, requests):
    compiled, plain = (replies(server, host, requests) for server in servers)
    assert compiled == plain


def test_whole_games_get_the_same_bytes(servers):
    dice = random.Random(1)
    for game in range(30):
        requests = [new_game(preset="expert", mines=dice.choice([5, 30, 99]))]
        for number in range(40):
            step = (
                dice.choice(["reveal", "reveal", "flag", "unflag"]),
                dice.randrange(31),
                dice.randrange(16),
            )
            request = dice.choice([act(*step), batch(step, ("flag", 1, 1)), GET])
            requests += [request | ({"id": number} if game % 2 else {})] * dice.choice([1, 1, 2])
        compiled, plain = (replies(server, "127.0.0.1", requests) for server in servers)
        assert len(compiled) == len(requests)
        assert compiled == plain


def test_a_tournament_has_the_same_games(in_tmp):
    flags = ("--seed", 1, "--games", 20, "--preset", "intermediate", "--bot", "builtin:exact")
    flags += ("--bot", "b=" + scripted("2=fire-and-exit", "3=resign"))
    cup(*flags, db="compiled.db")
    cup(*flags, db="plain.db", env=PLAIN)
    assert games("compiled.db") == games("plain.db")
