"""A league as a team reaches it. A proxy on the way may answer in the league's place."""

import asyncio
import io
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec
from yarl import URL

from maifi_udp.league.model import LeagueError
from maifi_udp.league.rules import seconds_for_an_upload

_PAUSES = (1, 2, 4, 8)
_LONGEST_PAUSE = 10
_SECONDS_TO_CONNECT = 30
_SECONDS_FOR_A_REPLY = 60


class Unanswered(LeagueError):
    """The league did not answer, but may do so later."""

    def __init__(self, problem: str, *, was_reached: bool = True, pause: int = 0) -> None:
        super().__init__(problem)
        #: Whether anything at all was listening at its address.
        self.was_reached = was_reached
        self.pause = pause


class RemoteLeague:
    def __init__(self, session: aiohttp.ClientSession, address: str) -> None:
        self._session = session
        self.base = _base(address)
        self._proxy = _proxy_for(self.base)
        self._has_answered = False

    async def insist(
        self, say: Callable[[str], None], method: str, route: str, body: bytes = b"", **query: str
    ) -> dict[str, Any]:
        """Ask, and ask again a few times. That is safe, since the same bytes count only once."""
        for pause in _PAUSES:
            try:
                return await self.ask(method, route, body, **query)
            except Unanswered as error:
                if not (error.was_reached or self._has_answered):  # It is likelier a wrong address.
                    raise
                pause = min(_LONGEST_PAUSE, max(pause, error.pause))
                say(f"{str(error).partition(';')[0]}; trying again in {pause} s")
                await asyncio.sleep(pause)
        return await self.ask(method, route, body, **query)

    async def ask(self, method: str, route: str, body: bytes = b"", **query: str) -> dict[str, Any]:
        reply = _as_json(await self.text(method, route, body, **query))
        if "uploads_left" not in reply and "number" not in reply:
            raise LeagueError(f"{self.base} is not a league; check --to")
        self._has_answered = True
        return reply

    async def text(self, method: str, route: str, body: bytes = b"", **query: str) -> str:
        seconds = _SECONDS_FOR_A_REPLY + (seconds_for_an_upload(len(body)) if body else 0)
        try:
            async with self._session.request(
                method,
                self.base / "api" / route,
                params=query,
                data=io.BytesIO(body) if body else None,
                allow_redirects=False,  # The token must go only where the team has said.
                proxy=self._proxy,
                timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=_SECONDS_TO_CONNECT),
            ) as reply:
                text = await reply.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._why_no_answer(error) from None
        if reply.status < 300:
            return text
        raise self._why_refused(reply, route, _as_json(text), len(body))

    def _why_no_answer(self, error: Exception) -> LeagueError:
        if isinstance(error, aiohttp.ClientSSLError):
            return LeagueError(f"no secure connection to {self.base} ({error}); check --to")
        if self._proxy and isinstance(error, aiohttp.ClientHttpProxyError):
            problem = f"your proxy {self._proxy.origin()} answered {error.status} {error.message}"
            return LeagueError(f"{problem}; check HTTPS_PROXY and NO_PROXY")
        if self._proxy and isinstance(error, aiohttp.ClientProxyConnectionError):
            problem = f"your proxy {self._proxy.origin()} does not answer"
            return LeagueError(f"{problem}; check HTTP_PROXY, HTTPS_PROXY and NO_PROXY")
        hint = "try later" if self._has_answered else "check --to, or try later"
        return Unanswered(
            f"no answer from {self.base} ({str(error) or 'it took too long'}); {hint}",
            was_reached=not isinstance(error, aiohttp.ClientConnectorError),
        )

    def _why_refused(
        self, reply: aiohttp.ClientResponse, route: str, said: dict[str, Any], size: int
    ) -> LeagueError:
        status = reply.status
        answer = f"{status} {reply.reason}"
        if "detail" in said and not (status == 404 and route == "team"):
            if status >= 500 or said.get("code") in ("busy", "too_slow"):
                pause = reply.headers.get("Retry-After", "")
                return Unanswered(str(said["detail"]), pause=int(pause) if pause.isdigit() else 0)
            return LeagueError(str(said["detail"]))
        if status < 400 and (target := _redirected_to(reply, route)):
            problem = f"{self.base} redirects to {target} ({answer})"
            return LeagueError(f"{problem}; if that is the league, give it as --to")
        if status == 413:
            return LeagueError(
                f"a proxy in front of the league finds {size:,} bytes too large ({answer}); "
                "send less, or ask the organiser to raise the proxy's limit"
            )
        if status in (408, 429, 502, 503, 504):
            problem = f"the league is down or busy, and a proxy answered for it ({answer})"
            return Unanswered(f"{problem}; try later, or tell the organiser")
        if status in (401, 403, 407):
            return LeagueError(
                f"a proxy does not let you through to the league ({answer}); "
                "ask the organiser, or check HTTP_PROXY"
            )
        return LeagueError(f"{self.base} answered {answer}; check --to")


def _redirected_to(reply: aiohttp.ClientResponse, route: str) -> str | None:
    """Where the league would be, if the redirect keeps the route."""
    with suppress(KeyError, ValueError):
        target = reply.url.join(URL(reply.headers["Location"])).with_query(None)
        return str(target).removesuffix(f"/api/{route}")
    return None


def _proxy_for(base: URL) -> URL | None:
    """As the usual variables say. aiohttp's own way would also send a password from `.netrc`."""
    proxies = getproxies()
    proxy = proxies.get(base.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(base.host_port_subcomponent or ""):
        return None
    with suppress(ValueError):
        if (url := URL(proxy if "://" in proxy else f"http://{proxy}")).scheme in ("http", "https"):
            return url
    raise LeagueError("your proxy is not an address like http://HOST:PORT; check HTTPS_PROXY")


def _base(address: str) -> URL:
    """A team may well copy the address of its own page."""
    try:
        base = URL(address.strip().rstrip("/").removesuffix("/team")).with_fragment(None)
    except ValueError:
        base = URL()
    if base.scheme not in ("http", "https") or not base.host or base.user:
        raise LeagueError(f"--to {address!r} is not an address like https://league.example.org")
    return base


def _as_json(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict)
    except msgspec.DecodeError:
        return {}
