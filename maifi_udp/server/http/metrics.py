"""`/healthz` and `/metrics`. Counters are plain integers that are read only at a scrape."""

from collections.abc import Iterator, Mapping

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from maifi_udp.game.board import State
from maifi_udp.protocol.errors import Code
from maifi_udp.server.http.replies import json_response
from maifi_udp.service.server import GameService
from maifi_udp.transport.traffic import Traffic


class TrafficCollector(Collector):
    def __init__(self, by_transport: Mapping[str, Traffic]) -> None:
        self._by_transport = by_transport

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily("maifi_requests", "Requests received.", labels=["transport"])
        errors = CounterMetricFamily("maifi_errors", "Error replies sent.", labels=["code"])
        for transport, traffic in self._by_transport.items():
            requests.add_metric([transport], traffic.requests)
        for code in Code:
            errors.add_metric([code], sum(t.errors[code] for t in self._by_transport.values()))
        yield from (requests, errors)


class GameCollector(Collector):
    def __init__(self, service: GameService) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        table = self._service.table
        yield GaugeMetricFamily("maifi_sessions", "Live sessions.", len(table))
        yield GaugeMetricFamily("maifi_cells", "Cells on the live sessions' boards.", table.cells)
        games = CounterMetricFamily("maifi_games", "Games finished.", labels=["result"])
        for state in (State.WON, State.LOST):
            games.add_metric([state], self._service.dealer.results[state])
        yield games


def monitoring_routes(*collectors: Collector) -> list[web.RouteDef]:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    for collector in collectors:
        registry.register(collector)

    async def healthz(request: web.Request) -> web.Response:
        return json_response(b'{"status":"ok"}')

    async def metrics(request: web.Request) -> web.Response:
        render, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=render(registry), headers={"Content-Type": content_type})

    return [web.get("/healthz{slash:/?}", healthz), web.get("/metrics{slash:/?}", metrics)]
