"""Proof that an address receives, with no state kept for it until then (RFC 9000, 8.1)."""

import secrets
from base64 import urlsafe_b64encode
from hashlib import blake2s
from hmac import compare_digest
from typing import Any

from maifi_udp.protocol.codec import encode
from maifi_udp.protocol.messages import Cookie

ROTATION_SECONDS = 3600.0
KEY_BYTES = 32
MAX_AMPLIFICATION = 3
_COOKIE_BYTES = 15  # 20 characters, with no padding.
_MOST_PROVEN = 4096


class CookieGate:
    """A cookie is good under the current secret and the one before, so for one to two periods."""

    def __init__(
        self,
        rotation_seconds: float = ROTATION_SECONDS,
        *,
        key: bytes | None = None,
        clock_offset: float = 0.0,
    ) -> None:
        """Each period's secret comes from `key`.

        A gate admits an earlier one's cookies if it has its key, and `now + clock_offset` goes on
        from that one's.
        """
        self._period = rotation_seconds
        self._key = key or secrets.token_bytes(KEY_BYTES)
        self._clock_offset = clock_offset
        self._rotate_at = float("-inf")
        self._current = self._previous = b""
        # Cookies that have proved good, since checking one costs as much as a move.
        self._proven: dict[str | None, tuple[Any, ...]] = {}

    def admits(self, cookie: str | None, address: tuple[Any, ...], now: float) -> bool:
        if now < self._rotate_at and self._proven.get(cookie) == address:
            return True
        if cookie is None:
            return False
        self._rotate(now)
        shown = cookie.encode()
        for secret in (self._current, self._previous):
            if compare_digest(shown, _bake(secret, address)):
                if len(self._proven) >= _MOST_PROVEN:
                    self._proven.clear()
                self._proven[cookie] = address
                return True
        return False

    def challenge(
        self, request_id: int | None, request_bytes: int, address: tuple[Any, ...], now: float
    ) -> bytes | None:
        """The `Cookie` reply, unless it would make the server an amplifier."""
        self._rotate(now)
        reply = encode(Cookie(_bake(self._current, address).decode(), id=request_id))
        return reply if len(reply) <= MAX_AMPLIFICATION * request_bytes else None

    def _rotate(self, now: float) -> None:
        if now < self._rotate_at:
            return
        self._proven.clear()
        number = int((now + self._clock_offset) // self._period)
        self._rotate_at = (number + 1) * self._period - self._clock_offset
        self._current = blake2s(b"%d" % number, key=self._key).digest()
        self._previous = blake2s(b"%d" % (number - 1), key=self._key).digest()


def _bake(secret: bytes, address: tuple[Any, ...]) -> bytes:
    digest = blake2s(f"{address[0]} {address[1]}".encode(), key=secret, digest_size=_COOKIE_BYTES)
    return urlsafe_b64encode(digest.digest())
