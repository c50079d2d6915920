import json
import signal
from collections import Counter

import pytest

from maifi_udp.transport.fairness import FairQueue
from maifi_udp.transport.trust import Trust
from tests.support.processes import need_address, wait_for
from tests.support.wire import GET, Udp, new_game, reveal

HOG, POLITE = ("127.0.0.1", 1), ("127.0.0.1", 2)


def queue_of(*datagrams):
    queue = FairQueue(Trust().untrusted_source)
    queue.add((data, address, None) for data, address in datagrams)
    return queue


def serve_all(queue, cost=lambda address: 1):
    while queue:
        data, address, _ = queue.take()
        queue.charge(cost(address))
        yield data, address


def test_clients_get_equal_time_and_each_keeps_its_order():
    sent = [(b"%03d" % number, address) for address in (HOG, POLITE) for number in range(100)]
    served = list(serve_all(queue_of(*sent), {HOG: 10, POLITE: 1}.get))
    assert Counter(address for _, address in served[:55]) == {HOG: 5, POLITE: 50}
    assert sorted(served, key=lambda each: each[1]) == sent


@pytest.mark.parametrize(("host", "place"), [("203.0.113.9", 1), ("127.0.0.1", 50)])
def test_the_ports_of_an_untrusted_address_are_one_client(host, place):
    queue = queue_of(*((b"", (host, 100 + port)) for port in range(50)), (b"", POLITE))
    assert [address for _, address in serve_all(queue)].index(POLITE) == place


def test_a_full_queue_drops_the_newest_of_whoever_has_the_most():
    flood = [(b"%05d" % number + bytes(60_000), HOG) for number in range(300)]
    served = list(serve_all(queue_of(*flood, (bytes(60_000), POLITE))))
    kept = [each for each in served if each[1] == HOG]
    assert 100 < len(kept) == len(served) - 1 < 150
    assert kept == flood[: len(kept)]


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_polite_client_is_not_behind_a_burst_and_the_burst_loses_nothing(serve, stack, host):
    asked = "127.0.0.1" if host == "127.0.0.1" else "127.0.0.2"
    need_address(asked)
    server = serve("--host", host)
    hog, polite = (
        stack.enter_context(Udp(server.port, asked)),
        stack.enter_context(Udp(server.port)),
    )
    server.process.send_signal(signal.SIGSTOP)  # So that it finds all of this waiting.
    for game in range(60):
        hog.send(new_game(width=250, height=250, mines=60_000, session="shared", id=3 * game))
        hog.send(reveal(0, 0, session="shared", id=3 * game + 1))
        hog.send(new_game(width=0, id=3 * game + 2))
    polite.send(GET | {"session": "shared", "id": 0})
    server.process.send_signal(signal.SIGCONT)
    assert json.loads(polite.socket.recv(65536))["last_id"] < 30
    hog.socket.close()
    wait_for(lambda: polite.ask(GET | {"session": "shared", "id": 0})["last_id"] == 178)


def test_each_of_a_backlog_is_answered_from_the_address_that_it_asked(serve, stack):
    need_address("127.0.0.2")
    server = serve("--host", "0.0.0.0")
    peers = [stack.enter_context(Udp(server.port, host)) for host in ("127.0.0.1", "127.0.0.2")]
    server.process.send_signal(signal.SIGSTOP)
    peers[0].send(new_game(width=250, height=250, mines=60_000))
    peers[0].send(reveal(0, 0))
    for number in range(40):
        for peer in peers:
            peer.send(new_game(id=number))
    server.process.send_signal(signal.SIGCONT)
    for peer, earlier in zip(peers, ([None, None], []), strict=True):
        expected = [*earlier, *range(40)]
        assert [json.loads(peer.socket.recv(65536)).get("id") for _ in expected] == expected
