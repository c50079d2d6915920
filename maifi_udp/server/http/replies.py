"""Reading bodies and writing JSON, and the middleware that makes every error JSON too."""

import asyncio

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware

from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.transport.traffic import Traffic, as_refusal

MAX_BODY_BYTES = 1 << 20
_BODY_SECONDS = 30.0

_STATUS = {
    Code.NOT_FOUND: 404,
    Code.METHOD_NOT_ALLOWED: 405,
    Code.NO_GAME: 409,
    Code.STALE_ID: 409,
    Code.SESSION_LOST: 409,
    Code.TAKEN_OVER: 409,
    Code.TOO_LARGE: 413,
    Code.INTERNAL: 500,
    Code.SERVER_FULL: 503,
}


def json_response(body: bytes, status: int = 200) -> web.Response:
    return web.Response(body=body, status=status, content_type="application/json")


def error_response(
    traffic: Traffic, request: web.BaseRequest, error: Exception, request_id: int | None = None
) -> web.Response:
    refusal = as_refusal(error)
    body = traffic.refuse(refusal, request.remote or "?", request_id)
    return json_response(body, _STATUS.get(refusal.code, 400))


def client_of(request: web.Request) -> tuple[str]:
    """An HTTP client is known by its IP address alone: each connection has a new port."""
    return (request.remote or "0.0.0.0",)


async def read_body(request: web.Request) -> bytes:
    try:
        if (request.content_length or 0) > MAX_BODY_BYTES:
            raise _too_large()
        if request.content.is_eof():  # It has all arrived, so it needs no timer.
            return await request.read()
        async with asyncio.timeout(_BODY_SECONDS):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise _too_large() from None
    except (OSError, web.RequestPayloadError, HttpProcessingError):
        detail = "the body did not arrive whole; check Content-Length"
        raise Refusal(Code.MALFORMED, detail) from None


def _too_large() -> Refusal:
    return Refusal(Code.TOO_LARGE, f"the body must be at most {MAX_BODY_BYTES} bytes")


def json_errors(traffic: Traffic) -> Middleware:
    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        traffic.requests += 1
        try:
            return await handler(request)
        except web.HTTPNotFound:
            refusal = Refusal(Code.NOT_FOUND, "no such route; send MAIFI requests to POST /maifi")
            return error_response(traffic, request, refusal)
        except web.HTTPMethodNotAllowed as error:
            allowed = ", ".join(sorted(error.allowed_methods))
            refusal = Refusal(Code.METHOD_NOT_ALLOWED, f"this route takes only {allowed}")
            response = error_response(traffic, request, refusal)
            response.headers["Allow"] = allowed
            return response
        except Exception as error:
            return error_response(traffic, request, error)

    return middleware
