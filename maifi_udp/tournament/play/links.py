"""How requests reach a seat: as datagrams, or over HTTP."""

import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Protocol

from maifi_udp.protocol.codec import MAIFI_DECODER
from maifi_udp.protocol.messages import MaifiRequest
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.tournament.play.seat import Seat
from maifi_udp.transport.bind import TCP
from maifi_udp.transport.cookies import CookieGate
from maifi_udp.transport.polling import PollingTransport
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.trust import Trust
from maifi_udp.transport.udp import Handler, RequestProtocol


class OpenLink(Protocol):
    #: The bot could learn only from an error that no board is left, so it may well exit with one.
    has_refused_a_deal: bool

    async def drain(self) -> None:
        """Wait until what has arrived so far has been served."""

    def stop_reading(self) -> None:
        """Let nothing more reach the seat, but keep the port, so that no rival gets it."""

    def poll_for(self, seconds: float) -> None:
        """From now on, if it is a link that polls."""


class _Datagrams:
    has_refused_a_deal = False

    def __init__(self) -> None:
        self.transports: list[PollingTransport] = []

    async def drain(self) -> None:
        for transport in self.transports:
            await transport.drain()

    def stop_reading(self) -> None:
        for transport in self.transports:
            transport.stop_reading()

    def poll_for(self, seconds: float) -> None:
        for transport in self.transports:
            transport.poll_for(seconds)


@asynccontextmanager
async def open_link(
    sockets: Sequence[socket.socket],
    seat: Seat,
    handle: Handler[MaifiRequest],
    clock: BotClock,
    traffic: Traffic,
    *,
    poll_seconds: float = 0.0,
    output: int = -1,
    trust: Trust | None = None,
    admit: Callable[[str | None], None] | None = None,
) -> AsyncIterator[OpenLink]:
    """Serve the seat through `handle`, on sockets of either kind, and then close them.

    `output` is the descriptor that a local bot prints to, which must not be kept waiting.

    For a remote entrant, `admit` raises `Refusal` unless it is given the secret. Only
    a local bot's datagrams are stamped, since a network's delay dwarfs what that would leave out.
    """
    async with AsyncExitStack() as stack:
        if sockets[0].type == TCP:
            from maifi_udp.server.http.listener import listening
            from maifi_udp.tournament.play.http_link import HttpLink

            http = HttpLink(seat, handle, clock.at_request)
            await stack.enter_async_context(
                listening(sockets, http.routes(traffic, admit), traffic)
            )
            yield http
            return
        datagrams = _Datagrams()
        gate = CookieGate()
        for sock in sockets:
            protocol = RequestProtocol(
                MAIFI_DECODER,
                handle,
                trust=trust,
                gate=gate,
                traffic=traffic,
                clock=clock.at_request,
            )
            is_local = admit is None
            link = PollingTransport(sock, protocol, poll_seconds=poll_seconds, stamped=is_local)
            stack.callback(link.close)
            datagrams.transports.append(link)
            link.pump.naps_beside = output
            clock.stamps = link.pump if is_local else None
        yield datagrams
