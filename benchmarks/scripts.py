"""Records the exact bot's expert games as requests, one reveal for each, and replays them."""

import asyncio
import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import BUILD, Figures, percentile
from maifi_udp import AsyncClient, Client
from maifi_udp.bots import ExactBot
from maifi_udp.game.board import Board, State
from maifi_udp.game.rules import resolve
from maifi_udp.protocol.messages import GameInfo

SERIES = "bench"


@dataclass(frozen=True)
class Script:
    path: Path
    requests: list[dict]
    games: int
    wins: int


class _Game(NamedTuple):
    won: bool
    requests: list[dict]
    positions: list[GameInfo]


@cache
def expert_games(games: int, *, only_wins: bool) -> Script:
    played = (game for game in _played() if game.won or not only_wins)
    chosen = list(islice(played, games))
    requests = [request for game in chosen for request in game.requests]
    path = write_script(f"expert-{games}-{only_wins}", requests)
    return Script(path, requests, games, sum(game.won for game in chosen))


def write_script(name: str, requests: Iterable[dict]) -> Path:
    BUILD.mkdir(parents=True, exist_ok=True)
    path = BUILD / f"{name}.jsonl"
    path.write_text("".join(json.dumps(request) + "\n" for request in requests))
    return path


def play_blocking(port: int, requests: list[dict]) -> Figures:
    round_trips = []
    with Client("127.0.0.1", port) as client:
        for request in requests:
            started = time.perf_counter()
            if "seed" in request:
                client.new_game("expert", seed=request["seed"])
            else:
                client.reveal(request["x"], request["y"])
            round_trips.append((time.perf_counter() - started) * 1e6)
    return _percentiles(round_trips)


def play_async(port: int, requests: list[dict]) -> Figures:
    async def play() -> Figures:
        round_trips = []
        async with AsyncClient("127.0.0.1", port) as client:
            for request in requests:
                started = time.perf_counter()
                if "seed" in request:
                    await client.new_game("expert", seed=request["seed"])
                else:
                    await client.reveal(request["x"], request["y"])
                round_trips.append((time.perf_counter() - started) * 1e6)
        return _percentiles(round_trips)

    return asyncio.run(play())


def _percentiles(round_trips: list[float]) -> Figures:
    return {"p50": percentile(round_trips, 0.5), "p99": percentile(round_trips, 0.99)}


def expert_positions(games: int) -> list[GameInfo]:
    """Every board that the bot had to move on, after its first click."""
    return [info for game in islice(_played(), games) for info in game.positions[1:]]


def _played() -> Iterator[_Game]:
    rules = resolve(preset="expert")
    for number in count(1):
        seed = f"{SERIES}/{number}"
        board = Board(rules, seed)
        requests: list[dict] = [{"message": "NewGame", "preset": "expert", "seed": seed}]
        positions = []
        bot = ExactBot(info_of(board))
        while not board.finished:
            positions.append(info_of(board))
            for x, y in bot.moves(positions[-1]):
                if board.reveal(rules.outline.cell(x, y)):
                    requests.append({"message": "ActionField", "action": "reveal", "x": x, "y": y})
        yield _Game(board.state is State.WON, requests, positions)


def info_of(board: Board) -> GameInfo:
    view = board.view()
    return GameInfo("inprogress", view.height, view.width, view.mines, view.layout)
