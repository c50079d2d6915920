"""A link on loopback with a delay and seeded loss, in a process of its own. It has one client."""

import multiprocessing
import random
import select
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import perf_counter
from typing import Any


@dataclass(frozen=True)
class Link:
    round_trip: float
    #: The share of the datagrams that is lost in each direction.
    loss: float = 0.0
    #: How many datagrams in a row each loss takes.
    burst: int = 1
    seed: int = 1

    def fates(self, direction: str) -> Iterator[bool]:
        """Whether each datagram arrives."""
        dice = random.Random(f"{self.seed} {direction}")
        chance_of_a_burst = self.loss / (self.burst - self.loss * (self.burst - 1))
        while True:
            yield from [False] * self.burst if dice.random() < chance_of_a_burst else [True]


@dataclass(frozen=True)
class Relay:
    port: int
    #: Its `value` is the number of datagrams that the client has sent.
    sent: Any


@contextmanager
def relayed(port: int, link: Link) -> Iterator[Relay]:
    forking = multiprocessing.get_context("fork")
    with (
        socket.socket(type=socket.SOCK_DGRAM) as front,
        socket.socket(type=socket.SOCK_DGRAM) as back,
    ):
        front.bind(("127.0.0.1", 0))
        back.connect(("127.0.0.1", port))
        relay = Relay(front.getsockname()[1], forking.RawValue("q"))
        process = forking.Process(target=_forward, args=(front, back, link, relay), daemon=True)
        process.start()
        try:
            yield relay
        finally:
            process.kill()
            process.join()


def _forward(front: socket.socket, back: socket.socket, link: Link, relay: Relay) -> None:
    fates = {front: link.fates("up"), back: link.fates("down")}
    under_way: deque[tuple[float, socket.socket, bytes]] = deque()
    client = None
    while True:
        wait = max(0.0, under_way[0][0] - perf_counter()) if under_way else None
        with suppress(ConnectionError):
            for source in select.select([front, back], [], [], wait)[0]:
                data, sender = source.recvfrom(1 << 16)
                if source is front:
                    client = sender
                    relay.sent.value += 1
                if next(fates[source]):
                    under_way.append((perf_counter() + link.round_trip / 2, source, data))
            while under_way and under_way[0][0] <= perf_counter():
                _, source, data = under_way.popleft()
                back.send(data) if source is front else front.sendto(data, client)
