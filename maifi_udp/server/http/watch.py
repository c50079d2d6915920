"""The live wall's feed: server-sent events, from snapshots that all viewers share.

A move does nothing for it. A snapshot shows only what each player sees, under the session's public
label. A viewer is sent the newest snapshot once it has taken the last, so nothing queues for it.
"""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from itertools import islice
from time import monotonic

from aiohttp import web

from maifi_udp.game.board import State
from maifi_udp.protocol.codec import encode
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.service.server import GameService
from maifi_udp.service.table import HeldSession

MAX_VIEWERS = 64
WALL_BOARDS = 12
_SNAPSHOT_SECONDS = 0.25
_STALL_SECONDS = 30.0
_SESSIONS_SEARCHED = 200
_LABELS_KEPT = 1000


class Wall:
    def __init__(self, service: GameService, udp_port: int) -> None:
        self._service = service
        self._udp_port = udp_port
        self._viewers = 0
        self._started = monotonic()
        self._snapshot = b""
        self._taken_at = float("-inf")
        # Only boards that were on the wall can be followed, which spares an index of all labels.
        self._keys_by_label: OrderedDict[int, object] = OrderedDict()

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/watch/events", self._stream, allow_head=False)]

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        if self._viewers >= MAX_VIEWERS:
            raise Refusal(Code.SERVER_FULL, f"{MAX_VIEWERS} viewers are watching; try later")
        follow = request.query.get("follow", "")
        label = int(follow) if follow.isdecimal() and len(follow) < 20 else 0
        key = self._keys_by_label.get(label)

        response = web.StreamResponse(headers={"Cache-Control": "no-store"})
        response.content_type = "text/event-stream"
        self._viewers += 1
        try:
            with suppress(OSError):  # The viewer left, or stalled.
                await response.prepare(request)
                while True:
                    event = b'data: {"wall":%b,"followed":%b}\n\n' % (
                        self._current_snapshot(),
                        self._followed(key, label),
                    )
                    async with asyncio.timeout(_STALL_SECONDS):
                        await response.write(event)
                    await asyncio.sleep(_SNAPSHOT_SECONDS)
        finally:
            self._viewers -= 1
        if request.transport is not None:
            request.transport.abort()
        return response

    def _followed(self, key: object, label: int) -> bytes:
        session = self._service.table.by_key.get(key)
        return encode(_tile(session) if session and session.label == label else None)

    def _current_snapshot(self) -> bytes:
        now = monotonic()
        if now - self._taken_at >= _SNAPSHOT_SECONDS:
            self._snapshot, self._taken_at = self._take_snapshot(now), now
        return self._snapshot

    def _take_snapshot(self, now: float) -> bytes:
        table, results = self._service.table, self._service.dealer.results
        recent = islice(table.newest_first(), _SESSIONS_SEARCHED)
        shown = list(islice((session for session in recent if session.board), WALL_BOARDS))
        for session in shown:
            self._keys_by_label[session.label] = session.key
            self._keys_by_label.move_to_end(session.label)
        while len(self._keys_by_label) > _LABELS_KEPT:
            self._keys_by_label.popitem(last=False)
        return encode(
            {
                "time": round(now - self._started, 3),
                "port": self._udp_port,
                "sessions": len(table),
                "won": results[State.WON],
                "lost": results[State.LOST],
                "boards": [_tile(session) for session in shown],
            }
        )


def _tile(session: HeldSession) -> dict[str, object] | None:
    if session.board is None:
        return None
    return {"label": session.label, "game": session.game, **session.board.view()._asdict()}
