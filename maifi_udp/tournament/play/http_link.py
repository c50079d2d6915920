"""A seat over HTTP: `POST /maifi`, and MinesweeperAPI. Both come down to the seat's requests."""

import asyncio
from collections.abc import Callable
from typing import Any

from aiohttp import web

from maifi_udp.game.board import Board
from maifi_udp.game.view import BoardView
from maifi_udp.protocol.codec import MAIFI_DECODER
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.protocol.messages import ActionFieldBatch, MaifiRequest, NewGame
from maifi_udp.server.http.bridge import request_routes
from maifi_udp.server.http.minesweeper_api import Creation, MinesweeperApi, random_id
from maifi_udp.service.actions import opening
from maifi_udp.tournament.play.seat import Seat
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.udp import Address, Handler

# A client may look at a finished game after it has made the next, and need not delete any.
_GAMES_KEPT = 16
_PASSES_TO_DRAIN = 10  # Accepting, reading and routing a request each take a pass of the loop.


class HttpLink:
    def __init__(
        self, seat: Seat, handle: Handler[MaifiRequest], clock: Callable[[], float]
    ) -> None:
        self.has_refused_a_deal = False
        self._seat = seat
        self._handle = handle
        self._clock = clock
        self._boards: dict[str, Board] = {}
        #: The board whose ending no move has been told of. A late one is told that it lost.
        self._untold: Board | None = None
        self._is_reading = True

    def routes(
        self, traffic: Traffic, admit: Callable[[str | None], None] | None
    ) -> list[web.RouteDef]:
        """With `admit`, MAIFI has the secret as its session, and the API's paths start with it."""
        api = MinesweeperApi(self).routes()

        def handle(request: MaifiRequest, client: Address, _wall_time: float) -> bytes:
            if admit is not None:
                admit(request.session)
            return self._ask(request, client)

        maifi = request_routes(MAIFI_DECODER, handle, traffic)
        if admit is None:
            return [*maifi, *api]
        create = next(route.handler for route in api if route.path == "/")
        paths = [("PUT", path, create) for path in ("/", "/{secret}")]
        paths += [(route.method, "/{secret}" + route.path, route.handler) for route in api]
        return [
            *maifi,
            *(web.route(method, path, _guarded(to, admit)) for method, path, to in paths),
        ]

    async def drain(self) -> None:
        for _ in range(_PASSES_TO_DRAIN):
            await asyncio.sleep(0)

    def poll_for(self, seconds: float) -> None:
        """HTTP never polls."""

    def stop_reading(self) -> None:
        self._is_reading = False

    def create(self, wanted: Creation, client: tuple[str]) -> str:
        self._ask(
            NewGame(width=wanted.width, height=wanted.height, mines=wanted.mine_count), client
        )
        if (board := self._seat.shown) is None:
            self.has_refused_a_deal = True
            raise Refusal(Code.NO_GAME, "there are no games left; the bot should now exit")
        self._untold = None if board.finished else board
        self._boards[game_id := random_id()] = board
        if len(self._boards) > _GAMES_KEPT:
            del self._boards[next(iter(self._boards))]
        return game_id

    def has(self, game_id: str) -> bool:
        return game_id in self._boards

    def view(self, game_id: str) -> BoardView:
        self._check_clocks()
        return self._boards[game_id].view()

    def open_cell(self, game_id: str, x: int, y: int, client: tuple[str]) -> str | None:
        self._check_clocks()
        if not (board := self._boards[game_id]).finished:
            self._ask(ActionFieldBatch(opening(board.outline, x, y, self._seat.x_is_row)), client)
        elif board is not self._untold:
            return None
        self._untold = None if board.finished else self._untold
        return board.state

    def delete(self, game_id: str) -> None:
        self._check_clocks()
        if (board := self._boards.pop(game_id)) is self._seat.board and board.under_way:
            self._seat.resign()

    def _check_clocks(self) -> float:
        if not self._is_reading:
            raise Refusal(Code.NO_GAME, "this seat has closed; the bot should now exit")
        now = self._clock()
        self._seat.judge_request()
        return now

    def _ask(self, request: MaifiRequest, client: Address) -> bytes:
        if (reply := self._handle(request, client, self._check_clocks())) is None:
            raise Refusal(Code.INTERNAL, "the runner is stopping; try again when it is back")
        return reply


def _guarded(handler: Any, admit: Callable[[str | None], None]) -> Any:
    async def check_first(request: web.Request) -> Any:
        admit(request.match_info.get("secret"))
        return await handler(request)

    return check_first
