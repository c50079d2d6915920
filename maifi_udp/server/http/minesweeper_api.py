"""The routes of MinesweeperAPI, over a server's games or a tournament seat's."""

import secrets
from string import ascii_uppercase
from typing import Protocol

from aiohttp import web
from msgspec import Struct

from maifi_udp.game.view import BoardView
from maifi_udp.protocol.codec import decode_object, encode
from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.protocol.messages import Coordinate
from maifi_udp.server.http.replies import client_of, json_response, read_body

_GAME_PATH = "/{id:(?!(?:maifi|healthz|metrics)/?$)[^/]+}{slash:/?}"
_DEEPER_PATH = "/{id:(?!(?:maifi|static|watch)/)[^/]+}/{rest:.+}"
_UNKNOWN, _MINE_HIT = -1, 9
_AS_VALUE = bytes(int(chr(byte)) if byte in b"012345678" else _UNKNOWN % 256 for byte in range(256))
_STATE_NAMES = {"inprogress": "Playing", "won": "Win", "lost": "Lose"}


class Creation(Struct):
    width: int = 10
    height: int = 10
    mine_count: int = 10


class _Move(Struct):
    x: Coordinate
    y: Coordinate


class Games(Protocol):
    """Each method may raise `Refusal`."""

    def create(self, wanted: Creation, client: tuple[str]) -> str:
        """Returns the game's ID."""

    def has(self, game_id: str) -> bool: ...

    def view(self, game_id: str) -> BoardView: ...

    def open_cell(self, game_id: str, x: int, y: int, client: tuple[str]) -> str | None:
        """Flagged or not, since this API knows no flags. The new state, or None if it was over."""

    def delete(self, game_id: str) -> None: ...


def random_id() -> str:
    return "".join(secrets.choice(ascii_uppercase) for _ in range(8))


class MinesweeperApi:
    def __init__(self, games: Games) -> None:
        self._games = games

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
        wanted = decode_object((await read_body(request)).strip() or b"{}", Creation)
        return json_response(encode({"id": self._games.create(wanted, client_of(request))}))

    async def _refuse_path(self, request: web.Request) -> web.Response:
        if request.method != "PUT":
            raise web.HTTPNotFound
        raise Refusal(Code.MALFORMED, "a game is created with an empty path; send PUT /")

    async def _read(self, request: web.Request) -> web.Response:
        view = self._games.view(self._game_id(request))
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
        game_id = self._game_id(request)
        move = decode_object(body, _Move)
        state = self._games.open_cell(game_id, move.x, move.y, client_of(request))
        if state is None:
            raise Refusal(Code.NO_GAME, "this game is over; create another with PUT /")
        return json_response(encode({"new_state": _STATE_NAMES[state]}))

    async def _delete(self, request: web.Request) -> web.Response:
        self._games.delete(self._game_id(request))
        return web.Response()

    def _game_id(self, request: web.Request) -> str:
        if not self._games.has(name := request.match_info["id"]):
            raise Refusal(Code.NOT_FOUND, "no game has this ID; create one with PUT /")
        return name


def _state(view: BoardView) -> str:
    return "First Move" if view.untouched else _STATE_NAMES[view.state]


def _columns(view: BoardView) -> list[list[int]]:
    values = memoryview("".join(view.layout).encode().translate(_AS_VALUE)).cast("b")
    columns = [values[x :: view.width].tolist() for x in range(view.width)]
    if view.hit is not None:
        columns[view.hit[0]][view.hit[1]] = _MINE_HIT
    return columns
