"""The server's settings for the Play tab, which asks each time since it can outlive a restart."""

from contextlib import suppress

from aiohttp import web

from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import PRESETS, resolve
from maifi_udp.protocol.codec import encode
from maifi_udp.server.http.replies import json_response
from maifi_udp.service.server import Settings


def setup_route(settings: Settings, udp_port: int) -> web.RouteDef:
    body = encode({"x_is_row": settings.x_is_row, "port": udp_port, "boards": _boards(settings)})

    async def setup(request: web.Request) -> web.Response:
        response = json_response(body)
        response.headers["Cache-Control"] = "no-store"
        return response

    return web.get("/watch/setup", setup)


def _boards(settings: Settings) -> dict[str, tuple[int, int, int]]:
    """The width, height and mines of the server's own board, as "", and of each preset it deals."""
    boards = {"": settings.rules}
    for preset in PRESETS:
        with suppress(RulesError):
            boards[preset] = resolve(settings.rules, preset=preset, max_side=settings.max_side)
    return {
        str(name): (rules.outline.width, rules.outline.height, rules.mines)
        for name, rules in boards.items()
        if rules.outline.width * rules.outline.height <= settings.limits.max_cells
    }
