"""Moves datagrams between a socket and a function, for one turn at a time."""

import select
import socket
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Any

from maifi_udp.transport import ancillary

_RECEIVE_BYTES = 65_536
_NAP_SECONDS = 5e-3


class Pump:
    #: Whether it has taken datagrams from the socket that it has not handed on.
    has_backlog = False
    #: If it is `stamped`: when the last datagram arrived, and when the last send began and ended.
    arrived_at = sending_at = sent_at = 0.0
    #: If it is a descriptor, `run` sleeps briefly on an empty socket, until that has work for the
    #: caller. Going back to an event loop for each datagram costs more than serving it.
    naps_beside = -1

    def __init__(
        self,
        sock: socket.socket,
        received: Callable[[bytes, Any], None],
        *,
        pktinfo: bool,
        stamped: bool = False,
    ) -> None:
        """With `pktinfo`, each reply leaves from the address that its request was sent to."""
        #: For how long the last turn had not found the socket empty, when it ended.
        self.behind_seconds = 0.0
        self._has_ancillary = pktinfo or stamped
        self._recvfrom = self._receive if self._has_ancillary else sock.recvfrom
        self._arrival = ancillary.Arrival()
        self._sock = sock
        self._received = received

    def sendto(self, data: bytes, address: Any) -> None:
        """What the socket will not take is dropped, as the network might have dropped it."""
        if self._has_ancillary:
            self.send_back(data, address, self._arrival)
            return
        try:  # noqa: SIM105 (contextlib.suppress would add a tenth to a move)
            self._sock.sendto(data, address)
        except OSError:
            pass

    def arrival(self) -> Any:
        """What `send_back` needs to answer the datagram in hand at some later time."""
        return self._arrival

    def send_back(self, data: bytes, address: Any, arrival: Any) -> None:
        self.sending_at = perf_counter()
        with suppress(OSError):
            ancillary.send_back(self._sock, data, address, arrival)
        self.sent_at = perf_counter()

    def _receive(self, size: int) -> tuple[bytes, Any]:
        data, address, self._arrival = ancillary.receive(self._sock, size)
        self.arrived_at = self._arrival.at
        return data, address

    def run(self, turn_seconds: float, patience: float) -> tuple[int, bool]:
        """Serve until the turn ends, or the socket has been empty for `patience` seconds.

        Returns how many were served, and whether it was the socket that ended the turn.
        """
        recvfrom, received = self._recvfrom, self._received
        now = perf_counter()
        turn_ends, give_up_at = now + turn_seconds, now + patience
        served, empty_at = 0, now
        while now < turn_ends:
            try:
                data, address = recvfrom(_RECEIVE_BYTES)
            except OSError:
                # Usually the socket is empty. Windows also reports here that an earlier reply
                # found no listener, which must not stop the reading.
                now = empty_at = perf_counter()
                if now >= give_up_at and not self._nap():
                    return served, True
            else:
                received(data, address)
                served += 1
                now = perf_counter()
                give_up_at = now + patience
        self.behind_seconds = now - empty_at
        return served, False

    def _nap(self) -> bool:
        """Whether a datagram has come, and nothing else."""
        if self.naps_beside < 0:
            return False
        wanted = [self._sock.fileno(), self.naps_beside]
        return select.select(wanted, [], [], _NAP_SECONDS)[0] == wanted[:1]

    def take(self, most: int) -> list[tuple[bytes, Any, Any]]:
        """Read about this many that are waiting, to be handed on later and in any order."""
        taken = []
        with suppress(OSError):
            for _ in range(most):
                data, address = self._recvfrom(_RECEIVE_BYTES)
                taken.append((data, address, self._arrival))
        return taken

    def hand_on(self, data: bytes, address: Any, arrival: Any) -> None:
        """One that `take` gave. Not while the pump has a backlog."""
        self._arrival = arrival
        self.arrived_at = arrival.at
        self._received(data, address)
