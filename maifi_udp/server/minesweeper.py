from __future__ import annotations

import asyncio
from time import perf_counter
from typing import TYPE_CHECKING, Any

from maifi_udp.protocol.codec import MAIFI_DECODER, Decoder
from maifi_udp.service.quiet import without_action_replies
from maifi_udp.service.server import GameService
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.udp import Handler

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

_SWEEP_SECONDS = 1.0
_EXPIRED_PER_PASS = 500  # About a millisecond of work.


class HostedMinesweeper:
    def __init__(self, service: GameService, *, action_replies: bool, watch: bool) -> None:
        self.decoder: Decoder[Any] = MAIFI_DECODER
        self.udp_handler: Handler[Any] = (
            service.handle if action_replies else without_action_replies(service.handle)
        )
        self._service = service
        self._watch = watch

    def http_routes(self, traffic: dict[str, Traffic], udp_port: int) -> list[RouteDef]:
        from maifi_udp.server.http.bridge import peek_routes, request_routes
        from maifi_udp.server.http.metrics import GameCollector, TrafficCollector, monitoring_routes
        from maifi_udp.server.http.minesweeper_api import MinesweeperApi
        from maifi_udp.server.http.page import no_page_routes, page_routes
        from maifi_udp.server.http.served_games import ServedGames
        from maifi_udp.server.http.setup import setup_route
        from maifi_udp.server.http.watch import Wall

        service = self._service
        if self._watch:
            wall = Wall(service, udp_port)
            page = [*page_routes(), *wall.routes(), setup_route(service.settings, udp_port)]
        else:
            page = no_page_routes()
        return [
            *MinesweeperApi(ServedGames(service)).routes(),
            *request_routes(MAIFI_DECODER, service.handle, traffic["http"]),
            *peek_routes(service.peek),
            *monitoring_routes(TrafficCollector(traffic), GameCollector(service)),
            *page,
        ]

    async def housekeeping(self) -> None:
        while True:
            expired = self._service.expire(perf_counter(), _EXPIRED_PER_PASS)
            await asyncio.sleep(0 if expired == _EXPIRED_PER_PASS else _SWEEP_SECONDS)
