"""Counts one transport's requests, and turns what goes wrong in them into `Error` replies."""

import logging
from collections import Counter

from maifi_udp.protocol.codec import encode_error
from maifi_udp.protocol.errors import Code, Refusal

log = logging.getLogger(__name__)


class Traffic:
    __slots__ = ("errors", "last_refusal", "requests")

    def __init__(self) -> None:
        self.requests = 0
        self.errors: Counter[Code] = Counter()
        self.last_refusal = ""

    def refuse(self, refusal: Refusal, host: str, request_id: int | None = None) -> bytes:
        self.errors[refusal.code] += 1
        self.last_refusal = f"{refusal.code}: {refusal.detail}"
        log.info("%s from %s: %s", refusal.code, host, refusal.detail)
        return encode_error(refusal, request_id)


def as_refusal(error: Exception) -> Refusal:
    """The peer's fault as it is; our own as `internal`, logged with its traceback."""
    if isinstance(error, Refusal):
        return error
    log.error("a request met a bug in the server", exc_info=error)
    return Refusal(Code.INTERNAL, "a bug in the server; its log has the traceback")
