#!/usr/bin/env python3
"""A Minesweeper bot to copy: MAIFI over UDP, on the standard library alone.

    python udp_client.py --games 100

It finds the server in MAIFI_HOST and MAIFI_PORT. Put your own logic in `choose`.
"""

import argparse
import contextlib
import json
import os
import socket
import sys
import time

Cell = tuple[int, int]


class Server:
    def __init__(self, host: str, port: str, session: str | None) -> None:
        self.name = f"{host} port {port}"
        try:
            found = socket.getaddrinfo(host.strip("[]"), 1, type=socket.SOCK_DGRAM)
            family, kind, _, _, address = min(found)
            self.socket = socket.socket(family, kind)
            self.socket.connect((address[0], int(port)))
        except (OSError, ValueError, OverflowError):
            sys.exit(f"cannot reach {self.name}; check MAIFI_HOST and MAIFI_PORT")
        # Ids start from the clock, so that a restarted bot never repeats one.
        self.envelope = {"id": time.time_ns() // 1000, "session": session, "cookie": None}

    def ask(self, message: str, **fields: object) -> dict:
        """Send a request until its reply comes. The id keeps it from running twice."""
        self.envelope["id"] += 1
        wait = 0.05
        tries = 0
        while tries < 14:  # About 10 s. Tries are counted, so that a pause uses up just one.
            try:
                self.socket.settimeout(wait)
                request = {"message": message, **fields, **self.envelope}
                self.socket.send(json.dumps(request, separators=(",", ":")).encode())
                reply = {}
                while reply.get("id") != self.envelope["id"]:  # Skip late copies of old replies.
                    reply = json.loads(self.socket.recv(65536))
            except OSError as error:  # It was lost, or nothing listens yet.
                time.sleep(0 if isinstance(error, TimeoutError) else wait)
                wait = min(2 * wait, 1)
                tries += 1
                continue
            if reply["message"] == "Error":
                sys.exit(f"{reply['code']}: {reply['detail']}")
            if reply["message"] == "GameInfo":
                return reply
            if reply["message"] == "Wait":  # A match has yet to deal; ask again, with new patience.
                tries = 0
            else:
                self.envelope["cookie"] = reply["cookie"]  # Proof of our address; ask with it.
                tries += 1
        sys.exit(
            f"no reply from {self.name}; is `maifi-udp serve` running? If so, the board's size is "
            "the likely cause, since some networks drop datagrams over 1,232 bytes"
        )

    def next_game(self, is_first: bool) -> dict:
        """After a restart the session may have a game under way, which NewGame would resign."""
        info = self.ask("GetGameInfo") if is_first and self.envelope["session"] else {}
        return info if info.get("state") == "inprogress" else self.ask("NewGame")


def choose(layout: list[str]) -> list[Cell]:
    """The (x, y) cells to reveal: those that one number proves safe, or else a guess."""
    board = {(x, y): shown for y, row in enumerate(layout) for x, shown in enumerate(row)}
    closed = {cell for cell, shown in board.items() if shown == " "}
    clues = [
        (int(shown), closed & {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)})
        for (x, y), shown in board.items()
        if shown in "12345678"
    ]
    mines = {cell for count, around in clues if count == len(around) for cell in around}
    safe = {cell for count, around in clues if count == len(around & mines) for cell in around}
    return sorted(safe - mines)[:27] or [min(closed - mines)]  # 27 cross any network.


def main() -> None:
    parser = argparse.ArgumentParser(description="Play Minesweeper against maifi-udp.")
    parser.add_argument("--games", type=int, help="default: until none are left, or Ctrl-C")
    games = parser.parse_args().games
    server = Server(
        os.environ.get("MAIFI_HOST") or "127.0.0.1",
        os.environ.get("MAIFI_PORT") or "8080",
        os.environ.get("MAIFI_SESSION") or None,
    )
    played = won = 0
    with contextlib.suppress(KeyboardInterrupt):
        while played != games and (info := server.next_game(played == 0))["state"] != "none":
            while info["state"] == "inprogress":
                actions = [{"action": "reveal", "x": x, "y": y} for x, y in choose(info["layout"])]
                # With `after`, a server that has lost the game says so, and deals no other.
                before, info = (
                    info,
                    server.ask("ActionFieldBatch", actions=actions, after=info["id"]),
                )
                if (info["state"], info["layout"]) == (before["state"], before["layout"]):
                    sys.exit("a move changed nothing; this bot needs a server with --x-axis column")
            played += 1
            won += info["state"] == "won"
    print(f"won {won} of {played} games")


if __name__ == "__main__":
    main()
