"""Listens for one game, on UDP and HTTP, until a signal says to stop."""

from __future__ import annotations

import asyncio
import gc
import logging
import socket
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from maifi_udp import core
from maifi_udp.protocol.codec import Decoder
from maifi_udp.system import loop
from maifi_udp.transport.bind import TCP, UDP, bind, url
from maifi_udp.transport.cookies import CookieGate
from maifi_udp.transport.fairness import FairQueue
from maifi_udp.transport.polling import PollingTransport
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.trust import Trust, parse_host
from maifi_udp.transport.udp import Handler, RequestProtocol

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

log = logging.getLogger(__name__)


class HostedGame(Protocol):
    decoder: Decoder[Any]
    udp_handler: Handler[Any]

    def http_routes(self, traffic: dict[str, Traffic], udp_port: int) -> list[RouteDef]:
        """Called only if HTTP is on, so that a UDP-only server never imports aiohttp."""

    async def housekeeping(self) -> None:
        """Runs beside the transports, and is cancelled when they stop."""


@dataclass(frozen=True, kw_only=True)
class Listen:
    host: str
    port: int
    http: bool
    #: None is the same number as UDP's.
    http_port: int | None
    trust: Trust
    poll_seconds: float
    #: None for one that ends with the process.
    cookie_key: bytes | None = None


def run(game: HostedGame, listen: Listen, announce: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM. Raises `BindError` if it cannot listen."""
    loop.run(_serve(game, listen, announce))


async def _serve(game: HostedGame, listen: Listen, announce: Callable[[str], None]) -> None:
    udp_sockets, tcp_sockets = _bind(listen)
    udp_port = udp_sockets[0].getsockname()[1]
    urls = [url("udp", listen.host, udp_port)]
    traffic = {"udp": Traffic(), "http": Traffic()}
    gate = CookieGate(key=listen.cookie_key, clock_offset=time.time() - time.perf_counter())
    stop = asyncio.Event()

    async with AsyncExitStack() as stack:
        stack.enter_context(loop.on_stop_signal(stop.set))
        for sock in udp_sockets:
            protocol = RequestProtocol(
                game.decoder,
                game.udp_handler,
                trust=listen.trust,
                gate=gate,
                traffic=traffic["udp"],
            )
            fair = FairQueue(listen.trust.untrusted_source)
            link = PollingTransport(sock, protocol, poll_seconds=listen.poll_seconds, fair=fair)
            stack.callback(link.close)
        if tcp_sockets:
            from maifi_udp.server.http.listener import listening

            routes = game.http_routes(traffic, udp_port)
            await stack.enter_async_context(listening(tcp_sockets, routes, traffic["http"]))
            urls.append(url("http", listen.host, tcp_sockets[0].getsockname()[1]))
        stack.callback(asyncio.create_task(game.housekeeping()).cancel)

        gc.freeze()  # Spares every later collection a walk through the imported modules.
        log.warning(core.description())
        announce("\n".join(urls))
        _say_who_is_trusted(udp_sockets, listen.trust)
        await stop.wait()


def _bind(listen: Listen) -> tuple[list[socket.socket], list[socket.socket]]:
    if listen.http and listen.http_port is None:
        sockets = bind(listen.host, listen.port, (UDP, TCP))
    else:
        sockets = bind(listen.host, listen.port)
        if listen.http and listen.http_port is not None:
            sockets += bind(listen.host, listen.http_port, (TCP,))
    return [s for s in sockets if s.type == UDP], [s for s in sockets if s.type == TCP]


def _say_who_is_trusted(sockets: list[socket.socket], trust: Trust) -> None:
    if not all(parse_host(sock.getsockname()[0]).is_loopback for sock in sockets):
        log.warning(
            "listening beyond loopback. Trusted: %s. Any other UDP client must answer a cookie; "
            "--trust CIDR replaces the list",
            ", ".join(map(str, trust.networks)),
        )
