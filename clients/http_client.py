#!/usr/bin/env python3
"""A Minesweeper bot to copy: the MinesweeperAPI routes, on the standard library alone.

    python http_client.py --games 100

It finds the server in MAIFI_HOST and MAIFI_PORT. Put your own logic in `choose`.
"""

import argparse
import http.client
import json
import os
import sys

UNKNOWN = -1


def call(server: http.client.HTTPConnection, method: str, path: str, **body: int) -> dict:
    try:
        server.request(method, path, json.dumps(body).encode() if body else None)
        response = server.getresponse()
        reply = json.loads(response.read() or "{}")
    except OSError as error:
        sys.exit(f"{server.host} port {server.port}: {error}; is `maifi-udp serve` running?")
    if response.status != 200:
        sys.exit(f"{reply['code']}: {reply['detail']}")
    return reply


def choose(board: list[list[int]]) -> list[tuple[int, int]]:
    """The (x, y) cells to open: those that one number proves safe, or else a guess."""
    values = {(x, y): value for x, column in enumerate(board) for y, value in enumerate(column)}
    closed = {cell for cell, value in values.items() if value == UNKNOWN}
    clues = [
        (value, closed & {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)})
        for (x, y), value in values.items()
        if value > 0
    ]
    mines = {cell for count, around in clues if count == len(around) for cell in around}
    safe = {cell for count, around in clues if count == len(around & mines) for cell in around}
    return sorted(safe - mines) or [min(closed - mines)]


def play(server: http.client.HTTPConnection) -> str:
    game = "/" + call(server, "PUT", "/", width=9, height=9, mine_count=10)["id"]
    state = "First Move"
    while state not in ("Win", "Lose"):
        for x, y in choose(call(server, "GET", game)["board"]):
            state = call(server, "POST", game, x=x, y=y)["new_state"]
            if state != "Playing":
                break
    call(server, "DELETE", game)
    return state


def main() -> None:
    parser = argparse.ArgumentParser(description="Play Minesweeper against maifi-udp, over HTTP.")
    parser.add_argument("--games", type=int, default=10)
    games = parser.parse_args().games
    host, port = os.environ.get("MAIFI_HOST") or "127.0.0.1", os.environ.get("MAIFI_PORT") or "8080"
    if not (port.isdecimal() and 0 < int(port) < 65536):
        sys.exit("MAIFI_PORT must be a port number")
    server = http.client.HTTPConnection(host, int(port), timeout=10)
    won = sum(play(server) == "Win" for _ in range(games))
    print(f"won {won} of {games} games")


if __name__ == "__main__":
    main()
