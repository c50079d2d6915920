"""A Python function as a tournament launches it. The function is pickled on standard input.

If it fails, it prints the cause as its last line, and exits with a status that says so.
"""

import linecache
import operator
import pickle
import sys
import traceback
from collections.abc import Callable
from math import inf
from typing import Any, NoReturn

from maifi_udp.protocol.messages import GameInfo
from maifi_udp.sdk.client import Client
from maifi_udp.system.exits import STATUS_WITH_A_CAUSE


def play(policy: Callable[[GameInfo], Any]) -> None:
    has_warned = False
    with Client(timeout=inf) as client:  # Its seat stops it if need be, so it waits out any pause.
        while (info := client.new_game()).state != "none":
            while info.state == "inprogress":
                x, y = _as_a_cell(policy(info), info)
                if info.layout[y][x] != " " and not has_warned:
                    print(f"x={x} y={y} was chosen, and is not a closed cell")
                    has_warned = True
                info = client.reveal(x, y)


def _as_a_cell(choice: Any, info: GameInfo) -> tuple[int, int]:
    try:
        x, y = map(operator.index, choice)
    except (TypeError, ValueError):
        _fail(f"its function returned {choice!a:.60}, and must return a cell (x, y)")
    if not (0 <= x < info.width and 0 <= y < info.height):
        _fail(f"its function chose x={x} y={y}, off the {info.width}x{info.height} board")
    return x, y


def _fail(cause: str) -> NoReturn:
    print(cause, file=sys.stderr, flush=True)
    sys.exit(STATUS_WITH_A_CAUSE)


if __name__ == "__main__":
    try:
        sys.path[:], cells = pickle.load(sys.stdin.buffer)
        linecache.cache.update({name: (0, None, lines, name) for name, lines in cells.items()})
        play(pickle.load(sys.stdin.buffer))
    except Exception as error:
        traceback.print_exc()
        said = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())
        _fail(f"its function raised {said:.200}")
