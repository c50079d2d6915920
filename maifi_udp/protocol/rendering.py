"""The reply to nearly every request, written straight from a board's bytes."""


def encode_game_info(head: bytes, run: bytearray, request_id: int | None, game: int) -> bytes:
    """Encode a `GameInfo` from its head and its rows, which are equally long and between newlines.

    Layout characters need no escaping, so quoting the rows is one pass over the bytes: twice as
    quick as a string for each row.
    """
    layout = run.strip(b"\n").replace(b"\n", b'","')
    tail = b'"]}' if request_id is None else b'"],"id":%d,"game":%d}' % (request_id, game)
    return b"".join((head, layout, tail))
