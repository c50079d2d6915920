"""Collects one game's moves, which request made each, and when.

It packs them as `records.unpack_trail` and `records.unpack_requests` read them.
"""

from maifi_udp.game.outline import Outline
from maifi_udp.protocol.messages import ACTION_NUMBERS
from maifi_udp.tournament.model.records import GameRecord

_ACTION_NUMBERS = ACTION_NUMBERS  # Under this name the compiled core knows its type.


class Recorder:
    def __init__(self, outline: Outline, dealt_at: float) -> None:
        self._origin = outline.origin
        self._stride = outline.stride
        self._trail = bytearray()
        self.moves = 0
        # Flags and unflags since the last reveal: by cell, the other arguments of `add`.
        self._marks: dict[int, tuple[int, float, str]] = {}
        self._request = -1
        # For the deal and each request that was kept: its time, its first move, and whether it
        # restarted the move clock.
        self._times = [dealt_at]
        self._first_moves = [0]
        self._opens = [True]
        self._last_settled = 0

    def add(self, request: int, at: float, action: str, cell: int) -> None:
        """`request` is the same number for all the moves of one request."""
        if action == "reveal":
            self._keep_marks(at)
            self._keep(request, at, action, cell)
            self._opens[-1] = True
        # A flag that is set and taken back cancels out, so toggling cannot grow the record.
        elif not self._marks.pop(cell, None):
            self._marks[cell] = (request, at, action)

    def correct(self, at: float, correction: float) -> None:
        """The clock was settled, and that moved it to `at`. Share the change among its moves.

        A long wait ends a stretch at once, so it is taken out of the newest turn first.
        """
        times = self._times
        start = min(self._last_settled, len(self._times) - 1)
        base = times[start]
        earlier = times[-1] - base
        settled = max(0.0, at - base)
        newest = max(0.0, settled - correction - earlier)
        if correction < 0:
            newest = max(settled - earlier, min(newest, settled / (len(times) - start)))
        elif newest:
            newest *= settled / (earlier + newest)
        if earlier:
            for place in range(start + 1, len(times)):
                times[place] = base + (times[place] - base) * (settled - newest) / earlier
        self._last_settled = len(times)

    def finish(self, record: GameRecord, at: float) -> None:
        """Fill in the record of a game that ended at this time."""
        self._keep_marks(at)
        self._first_moves.append(self.moves)
        dealt_at = self._times[0]
        requests = bytearray()
        whole = _in_micros(at - dealt_at)
        before = opened = slowest = 0
        for place in range(1, len(self._times)):
            micros = min(whole, _in_micros(self._times[place] - dealt_at))
            _pack(requests, self._first_moves[place + 1] - self._first_moves[place])
            _pack(requests, micros - before)
            before = micros
            if self._opens[place]:
                slowest = max(slowest, micros - opened)
                opened = micros
        record.moves = self.moves
        record.trail = bytes(self._trail)
        record.think_us = whole
        record.slowest_move_us = max(slowest, whole - opened)
        record.requests = bytes(requests)

    def _keep_marks(self, now: float) -> None:
        if self._marks:
            for cell, (request, at, action) in self._marks.items():
                self._keep(request, min(at, now), action, cell)
            self._marks.clear()

    def _keep(self, request: int, at: float, action: str, cell: int) -> None:
        if request != self._request:
            self._request = request
            self._times.append(max(at, self._times[-1]))
            self._first_moves.append(self.moves)
            self._opens.append(False)
        cell -= self._origin
        place = cell - cell // self._stride  # Less each row's border.
        _pack(self._trail, 3 * place + _ACTION_NUMBERS[action])
        self.moves += 1


def _in_micros(seconds: float) -> int:
    return int(seconds * 1e6 + 0.5) if seconds > 0 else 0


def _pack(packed: bytearray, number: int) -> None:
    """Seven bits to a byte, lowest first. The eighth says that more follow."""
    while number >= 0x80:
        packed.append(number & 0x7F | 0x80)
        number >>= 7
    packed.append(number)
