"""Bare clients that share no code with the product, and the requests that they send."""

import http.client
import itertools
import json
import socket
from contextlib import suppress

GET = {"message": "GetGameInfo"}


def new_game(**fields):
    return {"message": "NewGame", **fields}


def act(action, x, y, **fields):
    return {"message": "ActionField", "action": action, "x": x, "y": y, **fields}


def reveal(x, y, **fields):
    return act("reveal", x, y, **fields)


def batch(*steps, **fields):
    actions = [{"action": action, "x": x, "y": y} for action, x, y in steps]
    return {"message": "ActionFieldBatch", "actions": actions, **fields}


def as_bytes(request):
    return request if isinstance(request, bytes) else json.dumps(request).encode()


# Below the range that the system picks from. A port that was used before may have a session.
_PORTS = itertools.cycle(range(20_000, 32_000))


def bind_to_a_new_port(sock, host):
    for port in itertools.islice(_PORTS, 1000):
        with suppress(OSError):
            return sock.bind((host, port))
    raise OSError(f"no free port on {host!r}")


class Udp:
    def __init__(self, port, host="127.0.0.1", source=None):
        self.socket = socket.socket(
            socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM
        )
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 17)
        bind_to_a_new_port(self.socket, source or "")
        self.socket.connect((host, port))
        self.socket.settimeout(10)

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.socket.close()

    def send(self, request):
        self.socket.send(as_bytes(request))

    def ask_raw(self, request):
        self.send(request)
        return self.socket.recv(65536)

    def ask(self, request):
        return json.loads(self.ask_raw(request))

    def is_ignored(self, request):
        """Replies keep their order, so silence shows without waiting: the next one is a probe's."""
        self.send(request)
        return self.ask({"message": "NewGame", "width": 0, "id": 2**53 - 1}).get("id") == 2**53 - 1


class Http:
    def __init__(self, port, host="127.0.0.1", path="/maifi", source=None):
        origin = source and (source, 0)
        self.connection = http.client.HTTPConnection(host, port, timeout=10, source_address=origin)
        self.path = path
        self.status = None

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.connection.close()

    def call_raw(self, method, path, body=None, headers=None):
        self.connection.request(
            method, path, None if body is None else as_bytes(body), headers or {}
        )
        self.response = self.connection.getresponse()
        self.status = self.response.status
        return self.response.read()

    def call(self, method, path, body=None, headers=None):
        content = self.call_raw(method, path, body, headers)
        assert self.response.getheader("Content-Type") == "application/json"
        return json.loads(content)

    def ask_raw(self, request):
        return self.call_raw("POST", self.path, request)

    def ask(self, request):
        return self.call("POST", self.path, request)
