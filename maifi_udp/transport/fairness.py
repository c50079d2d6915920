"""Serves a backlog of datagrams in turn, by the time that each client has cost.

This is start-time fair queueing (Goyal, Vin and Cheng, 1996), with a request's cost measured after
it has run. When the queue is full, the client with the most in it loses its newest (RFC 8290, 4.1).
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from heapq import heappop, heappush
from itertools import count
from typing import Any, TypeAlias

#: Its data, its sender's address, and whatever the pump needs to answer it.
Datagram: TypeAlias = tuple[bytes, Any, Any]

MAX_QUEUED_BYTES = 8 << 20  # As much as the socket's own buffer holds.
_BYTES_FOR_ANY_DATAGRAM = 768
_MOST_IDLE_FLOWS = 4096


class _Flow:
    __slots__ = ("queued_bytes", "spent", "waiting")

    def __init__(self) -> None:
        self.waiting: deque[Datagram] = deque()
        self.queued_bytes = 0
        #: Its place on the virtual clock, which each of its requests moves on by what it cost.
        self.spent = 0.0


class FairQueue:
    def __init__(self, untrusted_source: Callable[[str], str | None]) -> None:
        """All the ports of an untrusted source are one client."""
        self._untrusted_source = untrusted_source
        self._flows: dict[Hashable, _Flow] = {}
        self._in_turn: list[tuple[float, int, _Flow]] = []
        self._arrivals = count()
        self._virtual_now = 0.0
        self._queued_bytes = 0
        self._fattest = self._served = _Flow()

    def __bool__(self) -> bool:
        return bool(self._in_turn)

    @property
    def is_lopsided(self) -> bool:
        """Some client has sent again without waiting for its reply."""
        return len(self._fattest.waiting) > 1

    def add(self, datagrams: Iterable[Datagram]) -> None:
        if len(self._flows) > len(self._in_turn) + _MOST_IDLE_FLOWS:
            self._flows = {client: flow for client, flow in self._flows.items() if flow.waiting}
        sender, flow = None, self._fattest
        for datagram in datagrams:
            if datagram[1] is not sender:
                sender = datagram[1]
                client = self._untrusted_source(sender[0]) or sender
                flow = self._flows.get(client) or self._flows.setdefault(client, _Flow())
            size = len(datagram[0]) + _BYTES_FOR_ANY_DATAGRAM
            if self._queued_bytes + size <= MAX_QUEUED_BYTES or self._make_room(flow, size):
                self._append(flow, datagram, size)

    def take(self) -> Datagram:
        """The next to serve. Call `charge` before anything else."""
        self._virtual_now, _, self._served = heappop(self._in_turn)
        return self._forget(self._served, self._served.waiting.popleft())

    def charge(self, seconds: float) -> None:
        flow = self._served
        flow.spent += seconds
        if flow.waiting:
            heappush(self._in_turn, (flow.spent, next(self._arrivals), flow))

    def _append(self, flow: _Flow, datagram: Datagram, size: int) -> None:
        if not flow.waiting:
            flow.spent = max(flow.spent, self._virtual_now)  # Idling earns no credit.
            heappush(self._in_turn, (flow.spent, next(self._arrivals), flow))
        flow.waiting.append(datagram)
        flow.queued_bytes += size
        self._queued_bytes += size
        if flow.queued_bytes > self._fattest.queued_bytes:
            self._fattest = flow

    def _make_room(self, needy: _Flow, size: int) -> bool:
        fattest = self._fattest
        while self._queued_bytes + size > MAX_QUEUED_BYTES:
            if len(fattest.waiting) < 2 or fattest.queued_bytes <= needy.queued_bytes + size:
                return False
            self._forget(fattest, fattest.waiting.pop())
        return True

    def _forget(self, flow: _Flow, datagram: Datagram) -> Datagram:
        size = len(datagram[0]) + _BYTES_FOR_ANY_DATAGRAM
        flow.queued_bytes -= size
        self._queued_bytes -= size
        return datagram
