"""A drop-in for MinesweeperAPI. A game's ID is a session name, so MAIFI reaches the same game."""

import secrets
from string import ascii_uppercase
from time import monotonic

from aiohttp import web
from msgspec import Struct

from maifi_udp.game.view import BoardView
from maifi_udp.protocol.codec import decode_object, encode
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.protocol.messages import Coordinate, NewGame
from maifi_udp.seeds import series_seed
from maifi_udp.server.http.replies import client_of, json_response, read_body
from maifi_udp.service.server import GameService

_GAME_PATH = "/{id:(?!(?:maifi|healthz|metrics)/?$)[^/]+}{slash:/?}"
_DEEPER_PATH = "/{id:(?!(?:maifi|static|watch)/)[^/]+}/{rest:.+}"
_UNKNOWN, _MINE_HIT = -1, 9
_AS_VALUE = bytes(int(chr(byte)) if byte in b"012345678" else _UNKNOWN % 256 for byte in range(256))
_STATE_NAMES = {"inprogress": "Playing", "won": "Win", "lost": "Lose"}


class _Creation(Struct):
    width: int = 10
    height: int = 10
    mine_count: int = 10


class _Move(Struct):
    x: Coordinate
    y: Coordinate


class MinesweeperApi:
    def __init__(self, service: GameService) -> None:
        self._service = service
        self._created = 0

    def routes(self) -> list[web.RouteDef]:
        return [
            web.put("/", self._create),
            web.get(_GAME_PATH, self._read),
            web.post(_GAME_PATH, self._play),
            web.delete(_GAME_PATH, self._delete),
            web.put(_GAME_PATH, self._refuse_path),
            web.route("*", _DEEPER_PATH, self._refuse_path),
        ]

    async def _create(self, request: web.Request) -> web.Response:
        wanted = decode_object((await read_body(request)).strip() or b"{}", _Creation)
        # Each of these sessions has one game, so they share the series out between them.
        series = self._service.settings.series
        new_game = NewGame(
            width=wanted.width,
            height=wanted.height,
            mines=wanted.mine_count,
            first_click="safe",
            seed=None if series is None else series_seed(series, self._created + 1),
            session=self._unused_id(),
        )
        try:
            self._service.handle(new_game, client_of(request), monotonic())
        except Refusal as refusal:
            raise Refusal(refusal.code, refusal.detail.replace("mines ", "mine_count ")) from None
        self._created += 1
        return json_response(encode({"id": new_game.session}))

    async def _refuse_path(self, request: web.Request) -> web.Response:
        if request.method != "PUT":
            raise web.HTTPNotFound
        raise Refusal(Code.MALFORMED, "a game is created with an empty path; send PUT /")

    async def _read(self, request: web.Request) -> web.Response:
        view = self._service.view(self._game_id(request, monotonic()))
        reply = {
            "state": _state(view),
            "width": view.width,
            "height": view.height,
            "mine_count": view.mines,
            "board": _columns(view),
        }
        return json_response(encode(reply))

    async def _play(self, request: web.Request) -> web.Response:
        body = await read_body(request)
        now = monotonic()
        name = self._game_id(request, now)
        move = decode_object(body, _Move)
        # This API knows no flags, so one that was set through MAIFI must not block the move.
        state = self._service.open_cell(name, move.x, move.y, client_of(request), now)
        if state is None:
            raise Refusal(Code.NO_GAME, "this game is over; create another with PUT /")
        return json_response(encode({"new_state": _STATE_NAMES[state]}))

    async def _delete(self, request: web.Request) -> web.Response:
        self._service.close(self._game_id(request, monotonic()))
        return web.Response()

    def _game_id(self, request: web.Request, now: float) -> str:
        if not self._service.has_a_board(name := request.match_info["id"], now):
            raise Refusal(Code.NOT_FOUND, "no game has this ID; create one with PUT /")
        return name

    def _unused_id(self) -> str:
        while True:
            name = "".join(secrets.choice(ascii_uppercase) for _ in range(8))
            if not self._service.holds(name):
                return name


def _state(view: BoardView) -> str:
    return "First Move" if view.untouched else _STATE_NAMES[view.state]


def _columns(view: BoardView) -> list[list[int]]:
    values = memoryview("".join(view.layout).encode().translate(_AS_VALUE)).cast("b")
    columns = [values[x :: view.width].tolist() for x in range(view.width)]
    if view.hit is not None:
        columns[view.hit[0]][view.hit[1]] = _MINE_HIT
    return columns
