#!/usr/bin/env python3
"""Solves a Sudoku through `maifi-udp serve --game sudoku`, on the standard library alone.

    python sudoku_client.py --seed 7

It finds the server in MAIFI_HOST and MAIFI_PORT. The server keeps no state, so the game tree is
here: a stack of the boards that are not yet tried.
"""

import argparse
import contextlib
import itertools
import json
import os
import socket
import sys

OPERATORS = ["inclusion", "pointingpairs", "nakedpairs", "hiddenpairs"]
OPERATORS += ["nakedtriples", "hiddentriples", "xwings", "ywings"]

ids = itertools.count()
proof = {}  # The cookie, if the server asks for one.


def ask(server: socket.socket, message: str, **fields: object) -> list[dict]:
    """The boards that a request returns. Sending it twice does no harm."""
    request = {"message": message, "id": next(ids), **fields}
    for wait in (0.25, 0.5, 1, 2, 4, 8, 16):  # Ever longer: each copy makes a busy server busier.
        server.settimeout(wait)
        with contextlib.suppress(OSError):  # It was lost, or nothing listens.
            server.send(json.dumps(request | proof).encode())
            while (reply := json.loads(server.recv(65536))).get("id") != request["id"]:
                pass
            if reply["message"] == "Error":
                sys.exit(f"{reply['code']}: {reply['detail']}")
            if reply["message"] == "SudokuBoards":
                return reply["boards"]
            proof["cookie"] = reply["cookie"]
    sys.exit("no reply; is `maifi-udp serve --game sudoku` running?")


def solve(server: socket.socket, first: dict) -> tuple[dict | None, int, int]:
    """The solved board if there is one, and how many pivots and dead ends the search met."""
    untried, pivots, dead_ends = [first], 0, 0
    while untried:
        (board,) = ask(
            server, "SudokuAction", board=untried.pop(), action="applyops", operators=OPERATORS
        )
        if board["solved"]:
            return board, pivots, dead_ends
        if board["conflictingCells"]:
            dead_ends += 1
            continue
        moves = board["availableMoves"]
        cell = min(board["accessibleCells"], key=lambda cell: len(moves[cell[0]][cell[1]]))
        untried += ask(server, "SudokuAction", board=board, action="pivot", cell=cell)
        pivots += 1
    return None, pivots, dead_ends


def main() -> None:
    parser = argparse.ArgumentParser(description="Solve a Sudoku through maifi-udp.")
    parser.add_argument("--puzzle", help="digits, with . for a blank; default: a generated one")
    parser.add_argument("--degree", type=int, help="2, 3 (default) or 4")
    parser.add_argument("--seed", help="repeats a generated puzzle")
    wanted = vars(parser.parse_args())
    host, port = os.environ.get("MAIFI_HOST") or "127.0.0.1", os.environ.get("MAIFI_PORT") or "8080"
    if not (port.isdecimal() and 0 < int(port) < 65536):
        sys.exit("MAIFI_PORT must be a port number")
    try:
        family, kind, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
    except (OSError, ValueError):
        sys.exit(f"cannot resolve {host}; check MAIFI_HOST")
    with socket.socket(family, kind) as server:
        server.connect(address)
        (first,) = ask(server, "NewSudoku", **wanted)
        board, pivots, dead_ends = solve(server, first)
    if board is None:
        sys.exit("this puzzle has no solution")
    for row in board["assignments"]:
        print("".join("123456789ABCDEFG"[value] for value in row))
    print(f"solved at a cost of {board['cost']:g}, with {pivots} pivots and {dead_ends} dead ends")


if __name__ == "__main__":
    main()
