"""How a game ended, and its moves in a compact form. Both are part of the results format."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

ACTIONS = ("reveal", "flag", "unflag")


class Outcome(StrEnum):
    WON = "won"
    MINE = "mine"
    RESIGNED = "resigned"
    TIMEOUT = "timeout"
    CRASH = "crash"
    FORFEIT = "forfeit"


FAULTS = frozenset({Outcome.TIMEOUT, Outcome.CRASH})


class GameRecord(Struct, tag=True, array_like=True, gc=False):
    game: int
    outcome: Outcome
    #: How many moves changed the board.
    moves: int = 0
    #: From the deal to the end.
    think_us: int = 0
    slowest_move_us: int = 0
    #: The launch that met this fault never opened a cell.
    opened_nothing: bool = False
    note: str | None = None
    trail: bytes = b""


class Move(NamedTuple):
    action: str
    x: int
    y: int


def pack_trail(moves: Iterable[Move], width: int) -> bytes:
    """Each move is the LEB128 of `3 * (y * width + x) + action`: two bytes on an expert board."""
    trail = bytearray()
    for action, x, y in moves:
        number = 3 * (y * width + x) + ACTIONS.index(action)
        while number >= 0x80:
            trail.append(number & 0x7F | 0x80)
            number >>= 7
        trail.append(number)
    return bytes(trail)


def unpack_trail(trail: bytes, width: int) -> Iterator[Move]:
    number = shift = 0
    for byte in trail:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            place, action = divmod(number, 3)
            yield Move(ACTIONS[action], place % width, place // width)
            number = shift = 0
