from __future__ import annotations

from typing import TYPE_CHECKING, Any

from maifi_udp.protocol.codec import Decoder
from maifi_udp.sudoku.copies import answering_copies_once
from maifi_udp.sudoku.service import SUDOKU_DECODER, handle
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.udp import Handler, within_a_datagram

if TYPE_CHECKING:
    from aiohttp.web import RouteDef


class HostedSudoku:
    def __init__(self, *, watch: bool) -> None:
        self._watch = watch
        self.decoder: Decoder[Any] = SUDOKU_DECODER
        self.udp_handler: Handler[Any] = within_a_datagram(answering_copies_once(handle))

    def http_routes(self, traffic: dict[str, Traffic], udp_port: int) -> list[RouteDef]:
        from maifi_udp.server.http.bridge import request_routes
        from maifi_udp.server.http.metrics import TrafficCollector, monitoring_routes
        from maifi_udp.server.http.page import bundled_page, no_page_routes

        page = [bundled_page("/", "sudoku.html", "sudoku.css")] if self._watch else no_page_routes()
        return [
            *request_routes(SUDOKU_DECODER, handle, traffic["http"]),
            *monitoring_routes(TrafficCollector(traffic)),
            *page,
        ]

    async def housekeeping(self) -> None:
        """Nothing that the server keeps can expire."""
