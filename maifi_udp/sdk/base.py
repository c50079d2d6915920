"""What both clients share: the settings and the socket."""

import os
import re
import socket
import time
from collections import deque
from contextlib import suppress

from maifi_udp.core import twin
from maifi_udp.protocol.messages import (
    SESSION_PATTERN,
    SESSION_RULE,
)
from maifi_udp.protocol.patience import DEFAULT_POLL_SECONDS, Patience
from maifi_udp.sdk.conversation import Conversation
from maifi_udp.sdk.errors import MaifiError
from maifi_udp.sdk.exchange import RECEIVE_BYTES, exchange
from maifi_udp.sdk.player import Answer, Player

_exchange = twin(exchange)


class BaseClient(Player[Answer]):
    def __init__(
        self,
        host: str | None = None,
        port: int | None = None,
        *,
        session: str | None = None,
        timeout: float = 10.0,
    ) -> None:
        """Defaults: `MAIFI_HOST` or 127.0.0.1, `MAIFI_PORT` or 8080, and `MAIFI_SESSION`."""
        self.host = host or os.environ.get("MAIFI_HOST") or "127.0.0.1"
        self.port = _checked_port(os.environ.get("MAIFI_PORT") or 8080 if port is None else port)
        self.session = session or os.environ.get("MAIFI_SESSION") or None
        # Checked here, since a server does not answer a stranger's malformed request.
        if self.session is not None and not re.match(SESSION_PATTERN, self.session):
            raise MaifiError(f"the session (or MAIFI_SESSION) must be {SESSION_RULE}")
        self._conversation = Conversation(
            f"{self.host} port {self.port}",
            self.session,
            timeout,
            first_id=time.time_ns() // 1000,  # So that a restart or a reused port is never stale.
        )
        self._patience = Patience(0.0 if os.environ.get("MAIFI_NO_POLL") else DEFAULT_POLL_SECONDS)
        self._addresses = deque(_resolve(self.host, self.port))
        self._socket = self._connect()

    def close(self) -> None:
        """Close the socket, as leaving a `with` block does."""
        self._socket.close()

    def _exchange(self, due: bytes | None, wait_seconds: float) -> bytes:
        """Send what is due, poll for as long as that pays, and then wait. Returns what came."""
        patience = self._patience
        try:
            datagram, slept = _exchange(self._socket, due, patience.seconds, wait_seconds)
        except OSError:
            datagram, slept = b"", True
            self._on_unreachable()
        if slept:
            patience.about_to_sleep()
        else:
            patience.polling_paid()
        return datagram

    def _connect(self) -> socket.socket:
        """A socket to the first of the host's addresses that this machine has a route to."""
        for _ in range(len(self._addresses)):
            family, address = self._addresses[0]
            with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as sock:
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * RECEIVE_BYTES)
                sock.connect(address)
                sock.setblocking(False)
                return sock.dup()
            self._addresses.rotate(-1)
        raise MaifiError(f"there is no route to {self.host}; check the host and the network")

    def _on_unreachable(self) -> None:
        """Nothing listens there, or not yet. The retransmission tries the host's next address."""
        if self._socket.fileno() < 0:
            raise MaifiError("this client is closed; make a new one")
        if len(self._addresses) > 1 and not self._conversation.answered:
            self._addresses.rotate(-1)
            self._socket.close()
            self._socket = self._connect()


def _checked_port(port: str | int) -> int:
    with suppress(ValueError):
        if 0 < int(port) < 65_536:
            return int(port)
    raise MaifiError(f"the port (or MAIFI_PORT) must be a number from 1 to 65535, not {port!r}")


def _resolve(host: str, port: int) -> list[tuple[socket.AddressFamily, tuple[object, ...]]]:
    """IPv4 first, since that is where a server listens by default."""
    if host.lower() == "localhost":
        return [(socket.AF_INET, ("127.0.0.1", port)), (socket.AF_INET6, ("::1", port))]
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        raise MaifiError(f"cannot resolve the host {host!r}; check it, or MAIFI_HOST") from None
    found.sort(key=lambda entry: entry[0] != socket.AF_INET)
    return [(family, address) for family, _, _, _, address in found]
