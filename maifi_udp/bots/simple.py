"""The two bots to beat first."""

import random

from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver.knowledge import Knowledge


class RandomBot:
    """Opens closed cells in a random order, which the game's number decides."""

    def __init__(self, info: GameInfo) -> None:
        self._order = info.cells(" F")
        random.Random(info.game).shuffle(self._order)

    def moves(self, info: GameInfo) -> list[tuple[int, int]]:
        while True:
            x, y = self._order.pop()
            if info.layout[y][x] in " F":
                return [(x, y)]


class SimpleBot:
    """Reasons from one number at a time, and guesses when that finds nothing."""

    def __init__(self, info: GameInfo) -> None:
        self._knowledge = Knowledge(info)

    def moves(self, info: GameInfo) -> list[tuple[int, int]]:
        knowledge = self._knowledge
        knowledge.read(info.layout)
        return [knowledge.position(cell) for cell in knowledge.deduce() or self._when_stuck()]

    def _when_stuck(self) -> list[int]:
        return [self._knowledge.rough_guess()]
