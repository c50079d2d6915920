"""Bare clients, so thin that a round trip is mostly the server's."""

import json
import select
import socket
import time


def udp_to(port: int, source: str = "127.0.0.1") -> socket.socket:
    sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.bind((source, 0))
    sock.connect(("127.0.0.1", port))
    sock.settimeout(10)
    return sock


def tcp_to(port: int) -> socket.socket:
    sock = socket.create_connection(("127.0.0.1", port))
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


def http_request(method: str, path: str, body: object = None) -> bytes:
    content = b"" if body is None else json.dumps(body).encode()
    head = f"{method} {path} HTTP/1.1\r\nHost: bench\r\nContent-Length: {len(content)}\r\n\r\n"
    return head.encode() + content


def call(sock: socket.socket, request: bytes) -> bytes:
    """The body of a reply that must be a 200."""
    sock.sendall(request)
    head, _, body = sock.recv(1 << 16).partition(b"\r\n\r\n")
    length = int(head.partition(b"Content-Length: ")[2].partition(b"\r")[0])
    while len(body) < length:
        body += sock.recv(1 << 20)
    if not head.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(body.decode())
    return body


def timed_post(sock: socket.socket, message: dict) -> tuple[float, dict]:
    """Milliseconds, and the reply."""
    request = http_request("POST", "/maifi", message)
    started = time.perf_counter()
    body = call(sock, request)
    return (time.perf_counter() - started) * 1e3, json.loads(body)


def timed_datagram(sock: socket.socket, message: dict) -> float:
    """Microseconds until a reply that must be a board."""
    request = json.dumps(message, separators=(",", ":")).encode()
    started = time.perf_counter()
    sock.send(request)
    # It polls, as the echo's client does, so that its own wake-up is not measured.
    while not select.select([sock], [], [], 0)[0] and time.perf_counter() < started + 1:
        pass
    reply = sock.recv(1 << 16)
    took = time.perf_counter() - started
    if not reply.startswith(b'{"message":"GameInfo"'):
        raise RuntimeError(reply.decode())
    return took * 1e6
