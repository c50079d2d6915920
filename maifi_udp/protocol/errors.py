"""The ways in which a request is refused."""

from enum import StrEnum

import msgspec

# Deep nesting raises RecursionError, and older releases let UnicodeDecodeError out.
DECODE_FAILURES = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)

MAX_DETAIL = 200
_MAX_QUOTED = 40


class Code(StrEnum):
    MALFORMED = "malformed"
    UNKNOWN_MESSAGE = "unknown_message"
    BAD_RULES = "bad_rules"
    OUT_OF_BOUNDS = "out_of_bounds"
    NOT_PLAYABLE = "not_playable"
    NO_GAME = "no_game"
    STALE_ID = "stale_id"
    SESSION_LOST = "session_lost"
    TAKEN_OVER = "taken_over"
    TOO_LARGE = "too_large"
    SERVER_FULL = "server_full"
    INTERNAL = "internal"
    ILLEGAL_ACTION = "illegal_action"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"


class Refusal(Exception):
    """The peer's request cannot be served. Raise it before changing anything.

    Any other exception out of a handler is our own fault, and is reported as `internal`.
    """

    def __init__(self, code: Code, detail: str, *, last_id: int | None = None) -> None:
        self.code = code
        self.detail = detail if len(detail) <= MAX_DETAIL else detail[: MAX_DETAIL - 3] + "..."
        self.last_id = last_id
        super().__init__(self.detail)


def quoted(value: object) -> str:
    """Show a peer's value in a message: short, and with no control character."""
    text = ascii(value[:_MAX_QUOTED] if isinstance(value, str) else value)
    return text if len(text) <= _MAX_QUOTED else text[: _MAX_QUOTED - 3] + "..."
