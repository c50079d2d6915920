"""Judges a server's replies by the naive model of the rules. It shares only the decoder.

A request that is plainly well formed must decode, so a decoder that refuses everything fails too.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from maifi_udp.protocol.codec import MAIFI_DECODER, Undecodable
from tests.support.model import Model

PRESETS = {"beginner": (9, 9, 10), "intermediate": (16, 16, 40), "expert": (30, 16, 99)}
PLAIN_REQUEST = re.compile(
    rb'{"message": "(GetGameInfo"|NewGame"|ActionField", "action": "reveal", "x": \d, "y": \d)'
    rb'(, "id": \d)?(, "session": "\w")?(, "cookie": "\w")?}'
)


@dataclass
class Player:
    board: Model | None = None
    game: int = 0
    asks_for_boards: bool = False
    saw_the_end: bool = False
    last_id: int = -1
    last_request: dict | None = None
    last_reply: dict | None = None


class Referee:
    """For one client of a server with the default rules and this seed."""

    def __init__(self, series):
        self.series = series
        self.players = {}

    def keep_only(self, names):
        """Sessions expire and are evicted, which other tests judge. None is the unnamed one."""
        self.players = {name: player for name, player in self.players.items() if name in names}

    def judge(self, datagram, reply):
        try:
            request = msgspec.to_builtins(MAIFI_DECODER.decode(datagram))
        except Undecodable:
            assert not PLAIN_REQUEST.fullmatch(datagram)
            if reply is None:
                assert re.search(rb"GameInfo|Error|Cookie|\\u", datagram)
                assert claimed_message(datagram) in ("GameInfo", "Error", "Cookie", None)
            else:
                assert reply["code"] in ("malformed", "unknown_message", "too_large")
            return
        assert reply is not None
        assert reply.get("id") == request.get("id")
        name = request.pop("session", None)
        request.pop("cookie", None)
        player = self.players.get(name, Player())
        if request.get("id", float("inf")) <= player.last_id:
            is_repeat = request == player.last_request
            assert reply == player.last_reply if is_repeat else reply["code"] == "stale_id"
        elif refusal := self.refusal(player, request):
            assert reply["code"] in refusal
        elif reply.get("code") != "server_full" or not self.players.keys() - {name}:
            self.players[name] = player
            self.carry_out(player, request)
            assert reply == expected_reply(player, request)
            if "id" in request:
                player.last_id, player.last_request = request["id"], request
                player.last_reply = reply

    def refusal(self, player, request):
        """The codes that may refuse this request, if any must."""
        if request["message"] == "NewGame":
            return None if self.board_for(request, 1) else ("bad_rules", "too_large")
        shape = player.board.shape if player.board else ["." * 9] * 9
        for move in moves_of(request):
            if move["y"] not in range(len(shape)) or move["x"] not in range(len(shape[0])):
                return ("out_of_bounds",)
            if shape[move["y"]][move["x"]] == "N":
                return ("not_playable",)
        return None

    def carry_out(self, player, request):
        asks, looks = request["message"] == "NewGame", request["message"] == "GetGameInfo"
        player.asks_for_boards |= asks
        if asks or player.board is None or (looks and player.saw_the_end):
            player.game += 1
            player.board = self.board_for(request if asks else {}, player.game)
            player.saw_the_end = False
        elif looks and not player.asks_for_boards:
            player.saw_the_end = player.board.state != "inprogress"
        for move in moves_of(request):
            player.board.act(move["action"], (move["x"], move["y"]))

    def board_for(self, wish, game):
        """The board that `NewGame` asks for; None if there is no such board."""
        first_click, seed = (
            wish.get("first_click", "safe"),
            wish.get("seed", f"{self.series}/{game}"),
        )
        preset = PRESETS.get(wish.get("preset", "beginner"))
        if (
            not preset
            or first_click not in ("safe", "opening", "none")
            or len(str(seed).encode()) > 256
        ):
            return None
        width, height = wish.get("width", preset[0]), wish.get("height", preset[1])
        grid = wish.get("minefield", wish.get("shape"))
        if grid is None:
            grid = (
                ["." * width] * height
                if 0 < min(width, height) <= max(width, height) <= 250
                else []
            )
        if not is_grid(grid, "*.No" if "minefield" in wish else ".N"):
            return None
        for side, wanted, found in (("width", width, len(grid[0])), ("height", height, len(grid))):
            if wanted != found and wish.keys() & {side, "preset"}:
                return None
        if "minefield" in wish:
            return fixed_board(wish)
        board = Model(grid, wish.get("mines", preset[2]), first_click, seed)
        kept_free = max(1, *(len(board.kept_free(cell)) for cell in board.cells))
        return board if 0 <= board.count <= len(board.cells) - kept_free else None


def claimed_message(datagram):
    """None if Python's own parser cannot tell."""
    with suppress(ValueError, RecursionError):
        return json.loads(datagram).get("message", "")
    return None


def is_grid(rows, alphabet):
    cells = "".join(rows)
    is_rectangle = len({len(row) for row in rows}) == 1 and max(len(rows), len(rows[0])) <= 250
    return is_rectangle and bool({".", "o"} & set(cells)) and set(cells) <= set(alphabet)


def fixed_board(wish):
    rows = wish["minefield"]
    mines = {(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "*"}
    if wish.keys() & {"preset", "shape", "seed"} or wish.get("first_click", "none") != "none":
        return None
    board = Model([re.sub("[*o]", ".", row) for row in rows], len(mines), "none", "")
    board.mines = mines
    for x, y in board.cells:
        if rows[y][x] == "o":
            board.act("reveal", (x, y))
    return board if wish.get("mines", len(mines)) == len(mines) else None


def moves_of(request):
    return [request] if "action" in request else request.get("actions", [])


def expected_reply(player, request):
    board = player.board
    numbers = {"id": request["id"], "game": player.game} if "id" in request else {}
    return numbers | {
        "message": "GameInfo",
        "state": board.state,
        "height": len(board.shape),
        "width": len(board.shape[0]),
        "mines": board.count,
        "layout": board.layout(),
    }
