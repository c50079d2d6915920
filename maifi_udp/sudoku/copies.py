"""Keeps the latest replies, so that a spare copy of a request costs no work and gets the same."""

from collections.abc import Callable, Hashable

from msgspec.structs import replace

from maifi_udp.protocol.codec import encode
from maifi_udp.sudoku.messages import SudokuRequest

_REPLIES_KEPT = 128

_Handler = Callable[[SudokuRequest, Hashable, float], bytes]


def answering_copies_once(handle: _Handler) -> _Handler:
    """A copy comes from the same client, with the same `id`. Its cookie may differ."""
    replies: dict[Hashable, bytes] = {}

    def handle_once(request: SudokuRequest, client: Hashable, now: float) -> bytes:
        if request.id is None:
            return handle(request, client, now)
        key = client, encode(replace(request, cookie=None))
        if key not in replies:
            replies[key] = handle(request, client, now)
            if len(replies) > _REPLIES_KEPT:
                del replies[next(iter(replies))]
        return replies[key]

    return handle_once
