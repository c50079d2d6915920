"""Serves the web pages and their files."""

from base64 import b64encode
from hashlib import sha256

from aiohttp import web

from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.web import CONTENT_TYPES, assets, bundle

_BUNDLE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; frame-src blob:; frame-ancestors 'self'; form-action 'none'"
)


def _headers() -> dict[str, str]:
    # An import map must be inline, so the policy admits this one by its hash.
    import_map = assets()["index.html"].partition('"importmap">')[2].partition("</script>")[0]
    digest = b64encode(sha256(import_map.encode()).digest()).decode()
    return {
        "Cache-Control": "no-cache",
        "Content-Security-Policy": (
            f"default-src 'self'; script-src 'self' 'sha256-{digest}'; img-src 'self' data:"
        ),
        "X-Content-Type-Options": "nosniff",
    }


def page_routes() -> list[web.RouteDef]:
    texts, headers = assets(), _headers()

    async def file(request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        if name not in texts:
            raise web.HTTPNotFound
        content_type = CONTENT_TYPES[name.rpartition(".")[2]]
        return web.Response(text=texts[name], content_type=content_type, headers=headers)

    return [web.get("/", file), web.get("/static/{name}", file)]


def bundled_page(path: str, name: str, *styles: str) -> web.RouteDef:
    """A page that has its stylesheets and modules in itself."""
    html = bundle(name, *styles)

    async def page(request: web.Request) -> web.Response:
        headers = {"Content-Security-Policy": _BUNDLE_POLICY}
        return web.Response(text=html, content_type="text/html", headers=headers)

    return web.get(path, page)


def no_page_routes() -> list[web.RouteDef]:
    async def refuse(request: web.Request) -> web.Response:
        raise Refusal(Code.NOT_FOUND, "the web page is off; start the server without --no-watch")

    return [web.get("/", refuse)]
