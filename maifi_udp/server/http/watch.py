"""What the live page shows, as snapshots that it asks for a few times a second.

A move does nothing for it. A snapshot shows only what each player sees, under the session's public
label. No connection is held open for a viewer, since a browser allows only six to one server.
"""

import shlex
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from time import perf_counter

from aiohttp import web

from maifi_udp.game.board import State
from maifi_udp.protocol.codec import encode
from maifi_udp.server.http.replies import json_response
from maifi_udp.service.server import GameService
from maifi_udp.service.table import HeldSession
from maifi_udp.transport.trust import parse_host

WALL_BOARDS = 12
ROSTER_SESSIONS = 100
_SNAPSHOT_SECONDS = 0.2
_SESSIONS_SEARCHED = 200
_BY_HAND = "web-"  # How the page's own sessions are named.


class Wall:
    def __init__(self, service: GameService, udp_port: int) -> None:
        self._service = service
        self._udp_port = udp_port
        self._started = perf_counter()
        self._taken_at = float("-inf")
        # All viewers share these, until the next snapshot.
        self._summary = b""
        self._tiles: dict[int, bytes] = {}

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/watch/wall", self._reply)]

    async def _reply(self, request: web.Request) -> web.Response:
        """`?boards=3,17` names the sessions whose boards are wanted. One that is gone is null."""
        now = perf_counter()
        if now - self._taken_at >= _SNAPSHOT_SECONDS:
            self._summary, self._tiles, self._taken_at = self._summarise(now), {}, now
        words = request.query.get("boards", "").split(",")[:WALL_BOARDS]
        labels = [int(word) for word in words if word.isdecimal() and len(word) < 19]
        boards = b",".join(self._tile(label, now) for label in labels)
        reply = b'{"wall":%b,"boards":[%b],"command":%b}'
        response = json_response(reply % (self._summary, boards, encode(_command_for(request))))
        response.headers["Cache-Control"] = "no-store"
        return response

    def _summarise(self, now: float) -> bytes:
        table, results = self._service.table, self._service.dealer.results
        recent = filter(_is_worth_showing, islice(table.newest_first(), _SESSIONS_SEARCHED))
        return encode(
            {
                "identity": self._service.identity,
                "time": round(now - self._started, 3),
                "port": self._udp_port,
                "sessions": len(table),
                "won": results[State.WON],
                "lost": results[State.LOST],
                "roster": [_entry(session, now) for session in islice(recent, ROSTER_SESSIONS)],
            }
        )

    def _tile(self, label: int, now: float) -> bytes:
        if label not in self._tiles:
            session = self._service.table.by_label.get(label)
            if session is None:
                return b"null"
            board = {} if session.board is None else session.board.view()._asdict()
            self._tiles[label] = encode(_entry(session, now) | board)
        return self._tiles[label]


def _entry(session: HeldSession, now: float) -> dict[str, object]:
    return {
        "label": session.label,
        "game": session.game,
        "won": session.won,
        "lost": session.lost,
        "last_result": session.last_result,
        "idle": int(now - session.seen),
        "by_hand": _is_by_hand(session),
    }


def _is_by_hand(session: HeldSession) -> bool:
    return isinstance(session.key, str) and session.key.startswith(_BY_HAND)


def _is_worth_showing(session: HeldSession) -> bool:
    """Just opening Play deals a board, and that is no game yet."""
    board = session.board
    return board is not None and (board.under_way or board.finished or not _is_by_hand(session))


def _command_for(request: web.Request) -> str:
    """How to call this program. On its own machine that is its path, which needs no activating."""
    script = Path(sys.executable).with_name("maifi-udp")
    with suppress(ValueError):  # A name, as behind a proxy.
        asked_for = request.url.host or ""
        hosts = (request.remote or "", "::1" if asked_for == "localhost" else asked_for)
        if all(parse_host(host).is_loopback for host in hosts):
            return shlex.join(
                [str(script)] if script.exists() else [sys.executable, "-m", "maifi_udp"]
            )
    return "maifi-udp"
