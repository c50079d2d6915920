"""A match's datagrams: one port for all the remote entrants, and one for each of our own bots."""

import socket
from collections.abc import Mapping
from typing import Any

from maifi_udp.protocol.codec import MAIFI_DECODER
from maifi_udp.protocol.messages import MaifiRequest
from maifi_udp.protocol.patience import DEFAULT_POLL_SECONDS
from maifi_udp.tournament.engine.remote_seat import no_secret
from maifi_udp.tournament.match.entrant import Entrant
from maifi_udp.transport.cookies import CookieGate
from maifi_udp.transport.fairness import FairQueue
from maifi_udp.transport.polling import PollingTransport
from maifi_udp.transport.trust import Trust
from maifi_udp.transport.udp import Address, RequestProtocol

_MOST_CHALLENGES_TIMED = 1024


class TimedGate(CookieGate):
    """A client answers a cookie at once, so that tells its round trip."""

    def __init__(self) -> None:
        super().__init__()
        self.challenged_at: dict[Address, float] = {}

    def challenge(
        self, request_id: int | None, request_bytes: int, address: Address, now: float
    ) -> bytes | None:
        if len(self.challenged_at) >= _MOST_CHALLENGES_TIMED:
            self.challenged_at.clear()
        self.challenged_at.setdefault(address, now)
        return super().challenge(request_id, request_bytes, address, now)


class SharedPort:
    """One socket of the match's port. Each request names its entrant by its secret."""

    def __init__(self, sock: socket.socket, by_secret: Mapping[str, Entrant], trust: Trust) -> None:
        self._by_secret = dict(by_secret)
        self._gate = TimedGate()
        protocol = RequestProtocol(MAIFI_DECODER, self._handle, trust=trust, gate=self._gate)
        self.transport = PollingTransport(
            sock,
            protocol,
            poll_seconds=DEFAULT_POLL_SECONDS,
            fair=FairQueue(trust.untrusted_source),
            stamped=True,
        )
        self._pump: Any = self.transport.pump

    def _handle(self, request: MaifiRequest, client: Address, now: float) -> None:
        entrant = self._by_secret.get(request.session or "")
        if entrant is None:
            raise no_secret()
        if client in self._gate.challenged_at:
            entrant.note_round_trip(now - self._gate.challenged_at.pop(client))
        request = entrant.takeover.check(request, client, entrant.seat)
        entrant.handle(request, client, self._pump)
        entrant.takeover.note(request, client)


def own_port(sock: socket.socket, entrant: Entrant) -> PollingTransport:
    """A bot that we start needs no secret, as in a tournament. It is timed as the others are."""

    def handle(request: MaifiRequest, client: Address, now: float) -> None:
        entrant.handle(request, client, transport.pump)

    protocol = RequestProtocol(MAIFI_DECODER, handle)
    transport = PollingTransport(sock, protocol, poll_seconds=0.0, stamped=True)
    return transport
