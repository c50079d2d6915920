import json
import socket
from contextlib import suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families

from maifi_udp.server.http.listener import MAX_CONNECTIONS
from tests.support.processes import free_port, wait_for
from tests.support.wire import GET, Http, Udp, batch, new_game, reveal


def metrics(server):
    with Http(server.port) as web:
        families = text_string_to_metric_families(web.call_raw("GET", "/metrics").decode())
    samples = (sample for family in families for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_get_never_deals_and_a_client_is_known_by_its_ip(serve):
    server = serve()
    with Http(server.port) as one, Http(server.port) as other:
        assert one.call("GET", "/maifi")["state"] == one.call("GET", "/maifi/a")["state"] == "none"
        assert metrics(server)["maifi_sessions",] == 0
        dealt = one.ask(GET)
        assert other.call("GET", "/maifi/") == dealt
        reply = other.ask(batch(*(("reveal", i % 9, i // 9) for i in range(81))))
        assert reply["state"] != "inprogress"
        assert [one.call("GET", "/maifi") for _ in range(3)] == [reply] * 3
        assert one.ask(GET) == reply


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "/no/such/route", None, 404, "not_found"),
        ("GET", "/static/..%2f__init__.py", None, 404, "not_found"),
        ("DELETE", "/maifi", None, 405, "method_not_allowed"),
        ("POST", "/healthz", None, 405, "method_not_allowed"),
        ("PUT", "/maifi/a", None, 405, "method_not_allowed"),
        ("POST", "/maifi/not%20a%20name", GET, 400, "malformed"),
        ("POST", "/maifi", {"message": "GameInfo"}, 400, "unknown_message"),
        ("POST", "/maifi", b" " * (2**20 + 1), 413, "too_large"),
        ("POST", "/maifi", batch(*[("flag", 0, 0)] * 4097), 413, "too_large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_error_is_json(server, method, path, body, status, code):
    with Http(server.port) as web:
        assert (web.call(method, path, body)["code"], web.status) == (code, status)
        assert (web.response.getheader("Allow") is not None) == (status == 405)


def test_the_largest_batch(server):
    with Http(server.port, path="/maifi/largest") as web:
        web.ask(new_game(width=64, height=64))
        flags = batch(*(("flag", i % 64, i // 64) for i in range(4096)))
        assert web.ask(flags)["layout"] == ["F" * 64] * 64


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET /maifi/secret HTTP/1.1\r\nHost: a\r\nContent-Length: x\r\n\r\n", b"400"),
        (b"POST /maifi HTTP/1.1\r\nHost: a\r\nExpect: more\r\n\r\n", b"400"),
        (b"POST /maifi HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999999\r\n\r\n", b"413"),
        (
            b"POST /maifi HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n110000\r\n"
            + b" " * 0x110000,
            b"413",
        ),
    ],
    ids=["bad header", "bad expectation", "huge length", "huge chunk"],
)
def test_bad_http_is_refused_in_json_without_waiting_for_the_rest(serve, sent, status):
    server = serve("--verbose")
    with socket.create_connection(("127.0.0.1", server.port), timeout=5) as sock:
        sock.sendall(sent)
        head, _, body = sock.recv(65536).partition(b"\r\n\r\n")
    assert head.split()[1] == status
    assert json.loads(body)["message"] == "Error"
    assert "secret" not in server.log()


def test_stalled_clients_hold_up_nobody(serve, stack):
    server = serve()
    stalled = []
    for number in range(MAX_CONNECTIONS + 20):
        sock = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=10))
        sock.sendall(
            b"POST /maifi HTTP/1.1\r\nHost: a\r\nContent-Length: 50\r\n\r\n{"[: 10 + number % 60]
        )
        stalled.append(sock)
    with Http(server.port) as web, Udp(server.port) as peer:
        assert web.call("GET", "/healthz") == {"status": "ok"}
        assert peer.ask(GET)["message"] == "GameInfo"
    with suppress(ConnectionResetError):
        assert stalled[0].recv(1) == b""


def test_metrics(serve):
    server = serve("--idle-timeout", 3)
    with Udp(server.port) as peer, Http(server.port) as web:
        for x in (0, 0, 1):
            peer.ask(new_game(minefield=["*."]))
            peer.ask(reveal(x, 0))
        peer.ask(b"junk")
        web.ask(b"junk")
    seen = metrics(server)
    assert seen["maifi_requests_total", "udp"] == 7
    assert seen["maifi_requests_total", "http"] == 2
    assert seen["maifi_errors_total", "malformed"] == 2
    assert (seen["maifi_games_total", "won"], seen["maifi_games_total", "lost"]) == (1, 2)
    assert seen["maifi_sessions",] == 1
    wait_for(lambda: metrics(server)["maifi_sessions",] == 0)


def test_http_port_and_no_http(serve):
    port = free_port()
    assert serve("--http-port", port).urls[1] == f"http://127.0.0.1:{port}"
    with Http(port) as web:
        assert web.call("GET", "/healthz") == {"status": "ok"}
    with Http(serve("--no-http").port) as web, pytest.raises(ConnectionRefusedError):
        web.call("GET", "/healthz")
