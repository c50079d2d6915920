"""The datagram protocol of any game, over HTTP."""

from collections.abc import Callable, Hashable
from time import perf_counter
from typing import Any

from aiohttp import web

from maifi_udp.protocol.codec import Decoder, RequestT, Undecodable, checked_session_name
from maifi_udp.server.http.replies import client_of, error_response, json_response, read_body
from maifi_udp.transport.traffic import Traffic

_PATHS = ("/maifi{slash:/?}", "/maifi/{session}{slash:/?}")


def request_routes(
    decoder: Decoder[RequestT],
    handle: Callable[[RequestT, tuple[Any, ...], float], bytes],
    traffic: Traffic,
) -> list[web.RouteDef]:
    async def post(http_request: web.Request) -> web.Response:
        try:
            request = decoder.decode(await read_body(http_request))
        except Undecodable as failure:
            return error_response(traffic, http_request, failure.refusal, failure.id)
        try:
            request.session = _named_session(http_request) or request.session
            return json_response(handle(request, client_of(http_request), perf_counter()))
        except Exception as error:
            return error_response(traffic, http_request, error, request.id)

    return [web.post(path, post) for path in _PATHS]


def peek_routes(peek: Callable[[Hashable, float], bytes]) -> list[web.RouteDef]:
    async def get(request: web.Request) -> web.Response:
        return json_response(peek(_named_session(request) or client_of(request), perf_counter()))

    return [web.get(path, get) for path in _PATHS]


def _named_session(request: web.Request) -> str | None:
    name = request.match_info.get("session")
    return None if name is None else checked_session_name(name)
