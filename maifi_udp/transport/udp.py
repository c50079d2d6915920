"""One datagram in, at most one out."""

import asyncio
from collections.abc import Callable
from time import perf_counter
from typing import Any, cast

from maifi_udp.protocol.codec import Decoder, RequestT, Undecodable
from maifi_udp.protocol.errors import DECODE_FAILURES, Code, Refusal
from maifi_udp.protocol.messages import MAX_DATAGRAM
from maifi_udp.transport.cookies import CookieGate
from maifi_udp.transport.traffic import Traffic, as_refusal
from maifi_udp.transport.trust import Trust

Address = tuple[Any, ...]
#: (request, client, now) to the reply, if any. It raises `Refusal` for the client's mistakes.
Handler = Callable[[RequestT, Address, float], bytes | None]


class _Responder:
    """The work of `RequestProtocol`. A class that derives from asyncio's cannot be compiled."""

    def __init__(
        self,
        decoder: Decoder[RequestT],
        handle: Handler[RequestT],
        *,
        trust: Trust | None = None,
        gate: CookieGate | None = None,
        traffic: Traffic | None = None,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        self._decode_tidy: Callable[[bytes], Any] = decoder.decode_tidy
        self._decode: Callable[[bytes], Any] = decoder.decode
        self._handle: Handler[Any] = handle
        self._untrusted_source = (trust or Trust()).untrusted_source
        self._gate = gate or CookieGate()
        self._last_trusted: Address | None = None
        self._traffic = traffic or Traffic()
        self._clock = clock

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._sendto = cast(asyncio.DatagramTransport, transport).sendto

    def datagram_received(self, data: bytes, addr: Any) -> None:
        self._traffic.requests += 1
        now = self._clock()
        try:
            try:
                request = self._decode_tidy(data)
            except DECODE_FAILURES:
                request = self._decode(data)
        except Undecodable as failure:
            self._refuse_undecodable(failure, addr, now)
            return

        if self._is_trusted(addr) or self._gate.admits(request.cookie, addr, now):
            try:
                reply = self._handle(request, addr, now)
            except Exception as error:
                reply = self._traffic.refuse(as_refusal(error), addr[0], request.id)
        else:
            reply = self._gate.challenge(request.id, len(data), addr, now)
        if reply is not None:
            self._sendto(reply, addr)

    def _is_trusted(self, addr: Address) -> bool:
        if addr is not self._last_trusted:  # Most requests come from the same client as the last.
            if self._untrusted_source(addr[0]) is not None:
                return False
            self._last_trusted = addr
        return True

    def _refuse_undecodable(self, failure: Undecodable, addr: Address, now: float) -> None:
        if failure.is_reply:  # Answering would let two servers be set talking to each other.
            return
        if self._is_trusted(addr) or self._gate.admits(failure.cookie, addr, now):
            self._sendto(self._traffic.refuse(failure.refusal, addr[0], failure.id), addr)


class RequestProtocol(_Responder, asyncio.DatagramProtocol):
    """Decodes each datagram with msgspec, checks its sender, and sends the handler's reply."""


def within_a_datagram(handle: Handler[RequestT]) -> Handler[RequestT]:
    """Wrap a handler that changes nothing, and whose replies may be too large for UDP."""

    def handle_if_it_fits(request: RequestT, client: Address, now: float) -> bytes | None:
        reply = handle(request, client, now)
        if reply is not None and len(reply) > MAX_DATAGRAM:
            detail = "the reply does not fit a datagram; send the request over HTTP, to POST /maifi"
            raise Refusal(Code.TOO_LARGE, detail)
        return reply

    return handle_if_it_fits
