"""Collects one game's moves, and which request made each."""

from maifi_udp.game.outline import Outline
from maifi_udp.tournament.model.records import pack_requests, pack_trail


class Recorder:
    def __init__(self, outline: Outline, dealt_at: float) -> None:
        self._origin, self._stride = outline.origin, outline.stride
        self._dealt_at = dealt_at
        self._moves: list[tuple[str, int]] = []
        self._requests: list[tuple[int, int]] = []
        # Flags and unflags since the last reveal: by cell, the other arguments of `add`.
        self._marks: dict[int, tuple[int, float, str]] = {}
        # The request of the last move that was kept, its first move, and its time from the deal.
        self._request = -1
        self._first_move = self._micros = self._micros_before = 0

    def add(self, request: int, now: float, action: str, cell: int) -> None:
        """`request` is the same number for all the moves of one request."""
        if action == "reveal":
            self._keep_marks()
            self._keep(request, now, action, cell)
        # A flag that is set and taken back cancels out, so toggling cannot grow the record.
        elif not self._marks.pop(cell, None):
            self._marks[cell] = (request, now, action)

    def finish(self) -> tuple[int, bytes, bytes]:
        """The record's `moves`, `trail` and `requests`."""
        self._keep_marks()
        self._end_request()
        return len(self._moves), pack_trail(self._moves), pack_requests(self._requests)

    def _keep_marks(self) -> None:
        if self._marks:
            for cell, (request, now, action) in self._marks.items():
                self._keep(request, now, action, cell)
            self._marks.clear()

    def _keep(self, request: int, now: float, action: str, cell: int) -> None:
        if request != self._request:
            self._end_request()
            self._request, self._micros = request, round((now - self._dealt_at) * 1e6)
        cell -= self._origin
        self._moves.append((action, cell - cell // self._stride))  # Less each row's border.

    def _end_request(self) -> None:
        if moves := len(self._moves) - self._first_move:
            self._requests.append((moves, self._micros - self._micros_before))
            self._first_move, self._micros_before = len(self._moves), self._micros
