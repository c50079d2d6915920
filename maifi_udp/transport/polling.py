"""A datagram transport that drains its socket, and polls briefly before it sleeps.

Waking a sleeping process is much of a round trip, and asyncio's own transport reads one datagram
for each pass of the loop. This one keeps four promises:

- It returns to the loop every millisecond, so timers and HTTP stay prompt.
- It polls only while polling pays. Slow clients, or a client that needs this very core, make
  polls come up empty, and each empty poll doubles the number of sleeps before the next.
- Idle, it costs nothing.
- It never queues: a reply that the socket will not take is dropped, as the network might have.

It needs a selector loop, which Windows does not use by default.
"""

import asyncio
import socket
from time import monotonic
from typing import Any

from maifi_udp.transport.pktinfo import PktinfoSocket, needs_pktinfo

DEFAULT_POLL_SECONDS = 200e-6
_TURN_SECONDS = 1e-3
_MOST_SLEEPS_BETWEEN_POLLS = 256
_RECEIVE_BYTES = 65_536


class PollingTransport(asyncio.DatagramTransport):
    def __init__(
        self,
        sock: socket.socket,
        protocol: asyncio.DatagramProtocol,
        *,
        poll_seconds: float = DEFAULT_POLL_SECONDS,
    ) -> None:
        """Take over a bound socket, and start to read it on the running loop."""
        super().__init__({"sockname": sock.getsockname()})
        sock.setblocking(False)
        self._sock = sock
        endpoint = PktinfoSocket(sock) if needs_pktinfo(sock) else sock
        self._recvfrom = endpoint.recvfrom
        self._sendto = endpoint.sendto
        self._protocol = protocol
        self._poll_seconds = poll_seconds
        self._sleeps_left = 0
        self._back_off = 0
        self._next_turn: asyncio.Handle | None = None
        self._loop = asyncio.get_running_loop()
        protocol.connection_made(self)
        self._loop.add_reader(sock, self._on_readable)

    def sendto(self, data: Any, addr: Any = None) -> None:
        try:  # noqa: SIM105 (contextlib.suppress would add a tenth to a move)
            self._sendto(data, addr)
        except OSError:
            pass

    def is_closing(self) -> bool:
        return self._sock.fileno() < 0

    def stop_reading(self) -> None:
        """Fall silent, but keep the port. Not to be called from within `datagram_received`."""
        if self._next_turn is not None:
            self._next_turn.cancel()
        self._loop.remove_reader(self._sock)

    def close(self) -> None:
        """Not to be called from within `datagram_received`."""
        if self.is_closing():
            return
        self.stop_reading()
        self._sock.close()
        self._protocol.connection_lost(None)

    def _on_readable(self) -> None:
        if self._next_turn is None:
            self._take_turn()

    def _take_turn(self) -> None:
        self._next_turn = None
        recvfrom, received = self._recvfrom, self._protocol.datagram_received
        patience = 0.0 if self._sleeps_left else self._poll_seconds
        now = monotonic()
        turn_ends, give_up_at = now + _TURN_SECONDS, now + patience
        served = 0
        while now < turn_ends:
            try:
                data, address = recvfrom(_RECEIVE_BYTES)
            except OSError:
                # Usually the socket is empty. Windows also reports here that an earlier reply
                # found no listener, which must not stop the reading.
                now = monotonic()
                if now >= give_up_at:
                    self._before_sleep(served)
                    return
            else:
                received(data, address)
                served += 1
                now = monotonic()
                give_up_at = now + patience
        if served > 1:
            self._back_off = 0
        self._next_turn = self._loop.call_soon(self._take_turn)

    def _before_sleep(self, served: int) -> None:
        if self._sleeps_left:
            self._sleeps_left -= 1
        elif served > 1:
            self._back_off //= 2
        else:
            self._sleeps_left = self._back_off
            self._back_off = min(2 * self._back_off + 1, _MOST_SLEEPS_BETWEEN_POLLS)
