"""Collects one game's moves, and which request made each."""

from itertools import groupby

from maifi_udp.game.outline import Outline
from maifi_udp.tournament.storage.records import Move, TimedRequest, pack_requests, pack_trail


class Recorder:
    def __init__(self, outline: Outline, dealt_at: float) -> None:
        self._outline = outline
        self._dealt_at = dealt_at
        # Each has its request's serial number and time, its action and its cell.
        self._moves: list[tuple[int, float, str, int]] = []
        self._marks: dict[int, tuple[int, float, str, int]] = {}

    def add(self, request: int, now: float, action: str, cell: int) -> None:
        if action == "reveal":
            if self._marks:
                self._keep_marks()
            self._moves.append((request, now, action, cell))
        # A flag that is set and taken back cancels out, so toggling cannot grow the record.
        elif not self._marks.pop(cell, None):
            self._marks[cell] = (request, now, action, cell)

    def finish(self) -> tuple[int, bytes, bytes]:
        """The record's `moves`, `trail` and `requests`."""
        self._keep_marks()
        position = self._outline.position
        moves = (Move(action, *position(cell)) for _, _, action, cell in self._moves)
        requests = []
        elapsed = 0
        for (_, now), own_moves in groupby(self._moves, key=lambda move: move[:2]):
            before, elapsed = elapsed, round((now - self._dealt_at) * 1e6)
            requests.append(TimedRequest(len(list(own_moves)), elapsed - before))
        return len(self._moves), pack_trail(moves, self._outline.width), pack_requests(requests)

    def _keep_marks(self) -> None:
        self._moves += self._marks.values()
        self._marks.clear()
