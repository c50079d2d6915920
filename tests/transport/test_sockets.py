import asyncio
import errno
import socket
import sys
import time

import pytest

from maifi_udp import Client
from maifi_udp.core import twin
from maifi_udp.protocol.patience import Patience
from maifi_udp.transport import bind as binding
from maifi_udp.transport.ancillary import enable_stamps
from maifi_udp.transport.bind import bind
from maifi_udp.transport.polling import PollingTransport
from maifi_udp.transport.pump import Pump
from tests.support.processes import need_address, unavailable
from tests.support.proxy import Proxy
from tests.support.wire import GET, Http, Udp, act, batch, reveal


@pytest.mark.parametrize("name", ["GameInfo", "Error", "Cookie", "Wait"])
def test_a_reply_is_never_answered(server, name):
    with Udp(server.port) as peer:
        assert peer.is_ignored({"message": name, "id": "not even a number"})
        assert not peer.is_ignored({"message": name + "s"})


def test_no_action_replies(serve):
    server = serve("--no-action-replies")
    with Udp(server.port) as peer, Http(server.port) as web:
        assert peer.is_ignored(act("flag", 0, 0))
        assert peer.is_ignored(batch(("flag", 1, 0)))
        assert peer.ask(reveal(99, 0))["code"] == "out_of_bounds"
        assert peer.ask(act("flag", 2, 0, id=1))["layout"][0] == "FFF      "
        assert web.ask(act("flag", 0, 0))["layout"][0] == "F        "


@pytest.mark.parametrize("wildcard", ["0.0.0.0", "::"])
def test_on_a_wildcard_the_reply_leaves_from_the_address_asked(serve, wildcard):
    if sys.platform != "linux":
        unavailable("only Linux is promised this")
    need_address("::1" if wildcard == "::" else "127.0.0.1")
    server = serve("--host", wildcard)
    for asked in ("127.0.0.5", "127.0.0.6", *(["::1"] if wildcard == "::" else [])):
        with Udp(server.port, asked) as peer:  # A connected socket drops replies from elsewhere.
            assert peer.ask(GET)["message"] == "GameInfo"
    assert "Trusted: 127.0.0.0/8, ::1/128" in server.log()


def test_localhost_is_both_families(serve):
    need_address("::1")
    server = serve("--host", "localhost")
    for host in ("127.0.0.1", "::1"):
        with Udp(server.port, host) as peer, Http(server.port, host) as web:
            assert peer.ask(GET) == web.ask(GET)
    assert "beyond loopback" not in server.log()


def test_a_client_of_localhost_finds_an_ipv6_server(serve):
    need_address("::1")
    server = serve("--host", "::1")
    assert server.urls[0] == f"udp://[::1]:{server.port}"
    with Client("localhost", server.port) as client:
        assert client.new_game().state == "inprogress"


def test_trust_replaces_loopback(serve):
    need_address("127.0.0.2")
    server = serve("--trust", "127.0.0.2/32")
    with Udp(server.port, source="127.0.0.2") as friend, Udp(server.port) as stranger:
        assert friend.ask(GET)["message"] == "GameInfo"
        assert stranger.is_ignored(b"junk")
        assert stranger.ask(GET | {"cookie": stranger.ask(GET)["cookie"]})["message"] == "GameInfo"


def test_vanished_clients_do_not_stop_the_server(server):
    for _ in range(50):
        with Udp(server.port) as gone:
            gone.send(GET)
    with Udp(server.port) as peer:
        assert peer.ask(b"")["code"] == "malformed"
        assert peer.ask(GET)["message"] == "GameInfo"


class Recorder(asyncio.DatagramProtocol):
    def __init__(self, answer):
        self.answer = answer
        self.received = 0

    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, addr):
        self.received += 1
        self.transport.sendto(self.answer(data), addr)


async def test_a_failed_send_does_not_stop_the_reading():
    (sock,) = bind("127.0.0.1", 0)
    transport = PollingTransport(sock, Recorder(lambda data: data * 40_000))
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.setblocking(False)
        client.sendto(b"too long", sock.getsockname())
        client.sendto(b"x", sock.getsockname())
        assert await asyncio.get_running_loop().sock_recv(client, 65536) == b"x" * 40_000
    transport.close()


async def test_a_socket_that_is_never_empty_still_lets_timers_run():
    (sock,) = bind("127.0.0.1", 0)
    echo = Recorder(lambda data: data)
    transport = PollingTransport(sock, echo)
    sock.sendto(b"it answers itself, until it is closed", sock.getsockname())
    await asyncio.sleep(0.02)
    transport.close()
    received = echo.received
    await asyncio.sleep(0)
    assert echo.received == received > 0


async def test_a_queue_from_many_clients_is_answered_in_order_each_to_its_own(stack):
    need_address("127.0.0.9")
    (sock,) = bind("0.0.0.0" if sys.platform == "linux" else "127.0.0.9", 0)
    clients = [stack.enter_context(Udp(sock.getsockname()[1], "127.0.0.9")) for _ in range(7)]
    echo = Recorder(lambda data: data * 40_000 if data == b"too long" else data)
    transport = PollingTransport(sock, echo)
    for turn in range(9):
        for number, client in enumerate(clients):
            client.send(b"too long" if turn == number else b"%d %d" % (number, turn))
    await transport.drain()
    transport.close()
    for number, client in enumerate(clients):
        expected = [b"%d %d" % (number, turn) for turn in range(9) if turn != number]
        assert [client.socket.recv(99) for _ in expected] == expected


async def test_a_bug_in_a_protocol_loses_only_its_own_datagram(stack):
    asyncio.get_running_loop().set_exception_handler(lambda *_: None)
    (sock,) = bind("127.0.0.1", 0)
    client = stack.enter_context(Udp(sock.getsockname()[1]))
    transport = PollingTransport(sock, Recorder(lambda data: b"%d" % (60 // int(data))))
    for number in (1, 2, 3, 4, 0, 5, 6):
        client.send(b"%d" % number)
    await transport.drain()
    transport.close()
    assert [int(client.socket.recv(9)) for _ in range(6)] == [60, 30, 20, 15, 12, 10]


@pytest.fixture
def polls(monkeypatch):
    """For each time that something went to sleep, whether it had polled first."""
    polls, about_to_sleep = [], Patience.about_to_sleep
    monkeypatch.setattr(
        Patience,
        "about_to_sleep",
        lambda self: (polls.append(self.seconds > 0), about_to_sleep(self)),
    )
    return polls


async def test_polling_backs_off_from_a_client_that_it_never_catches(polls):
    # This client shares the server's thread, so every poll comes up empty.
    (sock,) = bind("127.0.0.1", 0)
    transport = PollingTransport(sock, Recorder(lambda data: data), poll_seconds=500e-6)
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.setblocking(False)
        for _ in range(300):
            client.sendto(b"x", sock.getsockname())
            await asyncio.get_running_loop().sock_recv(client, 10)
    transport.close()
    assert len(polls) == 300
    assert 0 < sum(polls) < 30


def test_a_client_backs_off_from_a_server_that_it_never_catches(server, polls):
    def slow_link(direction, data):
        time.sleep(0.001)
        return "pass"

    with Proxy(server.port, slow_link) as proxy, Client(port=proxy.port) as client:
        for _ in range(100):
            client.game_info()
    assert len(polls) > 80
    assert 0 < sum(polls) < 30


def test_a_stamped_pump_tells_when_a_datagram_came_and_not_when_it_was_read():
    if sys.platform != "linux":
        unavailable("only Linux stamps datagrams")
    with socket.socket(type=socket.SOCK_DGRAM) as ours, socket.socket(type=ours.type) as theirs:
        ours.bind(("127.0.0.1", 0))
        ours.setblocking(False)
        theirs.settimeout(10)
        enable_stamps(ours)
        time.sleep(0.1)  # The kernel starts stamping a moment later.
        arrivals = []

        def echo(data, address):
            arrivals.append(pump.arrived_at)
            pump.sendto(data, address)

        pump = twin(Pump)(ours, echo, pktinfo=False, stamped=True)
        before = time.monotonic()
        for number in range(9):  # Enough for a batch.
            theirs.sendto(b"%d" % number, ours.getsockname())
        time.sleep(0.2)
        read_at = time.monotonic()
        pump.run(10, 0)
        assert [int(theirs.recv(9)) for _ in range(9)] == list(range(9))
    assert before - 1e-3 < arrivals[0] < read_at - 0.1
    assert read_at < pump.sending_at < pump.sent_at


@pytest.mark.parametrize("wildcard", ["0.0.0.0", "::"])
async def test_a_stamped_wildcard_can_answer_later_from_the_address_that_was_asked(wildcard):
    need_address("127.0.0.2")
    need_address("::1")
    held = []

    class Holding(asyncio.DatagramProtocol):
        def datagram_received(self, data, address):
            held.append((data, address, pump.arrival(), pump.arrived_at))

    (sock,) = bind(wildcard, 0)
    transport = PollingTransport(sock, Holding(), stamped=True)
    pump = transport.pump
    await asyncio.sleep(0.1)
    port = sock.getsockname()[1]
    with Udp(port, "127.0.0.2") as first, Udp(port, "127.0.0.1") as second:
        first.send(b"1")
        second.send(b"2")
        time.sleep(0.2)
        read_at = time.perf_counter()
        for datagram in pump.take(2):  # As under a flood.
            pump.hand_on(*datagram)
        for data, address, arrival, arrived_at in held:
            assert arrived_at < read_at - 0.1
            pump.send_back(data, address, arrival)
        assert (first.socket.recv(9), second.socket.recv(9)) == (b"1", b"2")
    transport.close()


def test_a_reserved_port_is_tried_again_and_is_not_blamed_on_its_number(monkeypatch):
    bind_one = binding._bind_one
    refusals = [PermissionError(errno.EACCES, "access is forbidden")] * 3

    def reserved_for_tcp(address, port, kind, **options):
        if kind == binding.TCP and refusals:
            raise refusals.pop()
        return bind_one(address, port, kind, **options)

    monkeypatch.setattr(binding, "_bind_one", reserved_for_tcp)
    with pytest.raises(binding.BindError) as error:
        binding.bind("127.0.0.1", 50_000, [binding.TCP])
    assert "1023" not in str(error.value)
    udp, tcp = binding.bind("127.0.0.1", 0, [binding.UDP, binding.TCP])
    with udp, tcp:
        assert (udp.getsockname(), refusals) == (tcp.getsockname(), [])
