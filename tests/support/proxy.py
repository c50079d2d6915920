"""A real UDP proxy on loopback that loses, repeats and reorders datagrams."""

import random
import selectors
import socket
import threading
from collections import Counter
from contextlib import suppress


def bad_link(seed):
    """Drops 20%, duplicates 10%, and holds 10% back until the next one has passed."""
    dice = {"request": random.Random(f"{seed} up"), "reply": random.Random(f"{seed} down")}

    def fate(direction, data):
        return dice[direction].choices(["drop", "duplicate", "delay", "pass"], [2, 1, 1, 6])[0]

    return fate


def narrow(direction, data):
    return "drop" if len(data) > 1232 else "pass"


def once(wanted_fate, wanted_direction, text):
    """A clean link, but for the first datagram in one direction that holds `text`."""
    pending = [wanted_fate]

    def fate(direction, data):
        return (
            pending.pop() if pending and direction == wanted_direction and text in data else "pass"
        )

    return fate


class Proxy:
    """For one client at a time."""

    def __init__(self, server_port, fate, source="127.0.0.1", longest_delay=None):
        """`longest_delay` keeps a client that times its round trips from backing off for long."""
        self._longest_delay = longest_delay
        self.fates = Counter()
        self._fate = fate
        self._front, self._back = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
        self._front.bind(("127.0.0.1", 0))
        self._back.bind((source, 0))
        self.port = self._front.getsockname()[1]
        self._targets = {"request": ("127.0.0.1", server_port)}
        self._held = {"request": [], "reply": []}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exc_info):
        self._stop.set()
        self._thread.join()
        self._front.close()
        self._back.close()

    def _run(self):
        with selectors.DefaultSelector() as selector:
            selector.register(self._front, selectors.EVENT_READ, ("request", self._back))
            selector.register(self._back, selectors.EVENT_READ, ("reply", self._front))
            while not self._stop.is_set():
                ready = selector.select(self._longest_delay or 0.02)
                for key, _ in ready:
                    with suppress(ConnectionError):
                        self._forward(key.fileobj, *key.data)
                if self._longest_delay and not ready:
                    with suppress(ConnectionError):
                        self._release("request", self._back)
                        self._release("reply", self._front)

    def _forward(self, incoming, direction, outgoing):
        data, sender = incoming.recvfrom(65536)
        if direction == "request":
            self._targets["reply"] = sender
        fate = self._fate(direction, data)
        self.fates[fate] += 1
        if fate == "delay":
            self._held[direction].append(data)
        elif fate != "drop":
            self._release(direction, outgoing, [data] * (2 if fate == "duplicate" else 1))

    def _release(self, direction, outgoing, overtaking=()):
        held, self._held[direction] = self._held[direction], []
        for datagram in (*overtaking, *held):
            outgoing.sendto(datagram, self._targets[direction])
