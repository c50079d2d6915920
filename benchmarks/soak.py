"""Ten million good and bad datagrams from churning clients, beside one well-behaved bot.

They come from 200,000 sockets, half of them untrusted, and fill the table of sessions after about
three million. A game that is left under way outlasts the run, and takes the place of a smaller idle
session. So memory can creep up, within `--max-sessions`.
"""

import json
import random
import socket
from collections.abc import Iterator
from itertools import count

from benchmarks import harness
from benchmarks.harness import report, serving, target
from benchmarks.scripts import info_of
from benchmarks.wire import udp_to
from maifi_udp import Action, Client
from maifi_udp.bots import SimpleBot
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve

DATAGRAMS = 10_000_000
BURST = 50
READINGS = 100
#: Always answered: with a cookie for a stranger, and else with an error.
PROBE = b'{"message":"NewGame","width":0}'

BAD = [
    b"",
    b"\xff\xfe junk",
    b'{"message":"GetGameInfo","deep":' + b"[" * 1200,
    b'{"message":"GameInfo"}',
    b'{"message":"actionfield"@}',
    b'{"message":"NewGame","mine":3@}',
    b'{"message":"NewGame","width":999@}',
    b'{"message":"ActionField","action":"reveal","x":99,"y":0@}',
    b'{"message":"ActionField","action":"reveal","x":true@}',
]
GOOD = [
    b'{"message":"GetGameInfo"@}',
    b'{"message":"GetGameInfo","id":#@}',
    b'{"message":"ActionField","action":"flag","x":1,"y":1,"id":#@}',
    b'{"message":"ActionField","action":"unflag","x":1,"y":1,"session":"a$"@}',
    b'{"message":"ActionFieldBatch","actions":[{"action":"flag","x":2,"y":2}],"session":"b$"@}',
    b'{"message":"NewGame","width":1#,"height":2#,"seed":"$","session":"b$"@}',
]
#: One client in ten also opens cells, and may leave a game under way for good.
PLAYING = [*GOOD, b'{"message":"ActionField","action":"reveal","x":#,"y":3@}']


def run() -> None:
    dice = random.Random(1)
    memory = []
    bursts = DATAGRAMS // BURST
    # Half of the loopback range stands in for strangers.
    with serving("--trust", "127.0.0.0/9") as server, Client("127.0.0.1", server.port) as client:
        bot = _checked_play(client)
        for burst in range(1, bursts + 1):
            source = f"127.{dice.randrange(256)}.{dice.randrange(256)}.{dice.randrange(2, 255)}"
            with udp_to(server.port, source) as sock:
                _send_burst(sock, dice, burst)
                games = next(bot)  # Its request queues behind the burst.
            if burst % (bursts // READINGS) == 0:
                memory.append(harness.resident_bytes(server.pid) / 1e6)
    report(
        "Megabytes after each million datagrams",
        ", ".join(f"{megabytes:.0f}" for megabytes in memory[9::10]),
    )
    report("Games that the bot played meanwhile, with every reply checked", f"{games:,}")
    target(
        "Memory after ten million datagrams, over that after five million",
        memory[-1] / memory[READINGS // 2 - 1],
        "×",
        at_most=1.1,
    )
    target(
        "Its growth in the last third of them",
        memory[-1] - memory[2 * READINGS // 3],
        " MB",
        at_most=0.5,
    )


def _send_burst(sock: socket.socket, dice: random.Random, burst: int) -> None:
    sock.send(PROBE)
    cookie = json.loads(sock.recv(1 << 16)).get("cookie")
    proof = b',"cookie":"%b"' % cookie.encode() if cookie and burst % 2 else b""
    for template in dice.choices(BAD + 2 * (GOOD if burst % 10 else PLAYING), k=BURST - 1):
        datagram = template.replace(b"@", proof).replace(b"$", b"%d" % burst)
        sock.send(datagram.replace(b"#", b"%d" % dice.randrange(9)))


def _checked_play(client: Client) -> Iterator[int]:
    """Makes one request for each step, holds the reply against a board of its own, and yields the
    number of the game."""
    rules = resolve(preset="intermediate")
    for game in count(1):
        board = Board(rules, str(game))
        info = client.new_game("intermediate", seed=game)
        bot = SimpleBot(info)
        yield game
        while not board.finished:
            moves = bot.moves(info)
            info = client.batch(Action("reveal", x, y) for x, y in moves)
            for x, y in moves:
                board.reveal(rules.outline.cell(x, y))
            if (info.game, info.state, info.layout) != (game, board.state, info_of(board).layout):
                raise RuntimeError(f"game {game} went wrong")
            yield game
