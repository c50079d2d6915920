"""What a server must do on every system."""

import os
import socket
import sys
from contextlib import ExitStack, suppress

import pytest

from maifi_udp import Client
from maifi_udp.system.loop import most_connections
from maifi_udp.transport.bind import _for_each_address
from tests.support.processes import cli, refused, running_server
from tests.support.wire import Http


def test_a_game_survives_a_kill_and_its_file_has_one_owner():
    with running_server("--state", "state", "--seed", 1) as server:
        with Client(port=server.port, session="a") as client:
            before = client.reveal(4, 4)
        for number in range(40):  # So that the file must grow.
            with Client(port=server.port, session=f"s{number}") as client:
                client.new_game(width=200, height=200, mines=9000)
                client.reveal(0, 0)
        assert "another server is using" in refused("serve", "--port", 0, "--state", "state")
    with running_server("--state", "state", "--seed", 1) as server:
        with Client(port=server.port, session="a") as client:
            assert client.game_info().layout == before.layout
        assert "of 3" in cli("play", "--bot", "exact", "--games", 3, env=server.env).stdout


def test_more_connections_than_a_select_holds_stop_nothing(serve):
    server = serve()
    with ExitStack() as stack:
        address = ("127.0.0.1", server.port)
        count = 600 if most_connections() > 256 else most_connections() + 20  # As on macOS.
        first, *_ = [
            stack.enter_context(socket.create_connection(address, 30)) for _ in range(count)
        ]
        with Http(server.port) as web:
            assert b"ok" in web.call_raw("GET", "/healthz")
        with suppress(ConnectionError):
            assert first.recv(1) == b""


def test_a_client_that_is_gone_before_its_reply_stops_nobody(serve):
    server = serve("--no-http")
    with Client(port=server.port, timeout=5) as client:
        for _ in range(20):
            with socket.socket(type=socket.SOCK_DGRAM) as gone:
                gone.sendto(b'{"message":"NewGame"}', ("127.0.0.1", server.port))
            assert client.new_game().state == "inprogress"


def test_the_largest_board_fits_a_reply(serve):
    with Client(port=serve("--no-http").port) as client:
        assert len(client.new_game(width=250, height=250, mines=1).layout) == 250


@pytest.mark.skipif("WINEPREFIX" in os.environ, reason="Wine binds by the rules of its host")
def test_without_pktinfo_each_address_has_a_socket_beside_the_wildcard(monkeypatch):
    monkeypatch.setattr("maifi_udp.transport.bind.HAS_PKTINFO", False)
    monkeypatch.setattr("maifi_udp.system.portable.own_addresses", lambda: ["127.0.0.1", "::1"])
    with socket.socket(type=socket.SOCK_DGRAM) as wildcard:
        wildcard.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform == "linux")
        wildcard.bind(("0.0.0.0", 0))
        (own,) = _for_each_address(wildcard)
        with own:
            assert own.getsockname() == ("127.0.0.1", wildcard.getsockname()[1])
