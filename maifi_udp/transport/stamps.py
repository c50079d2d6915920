"""When each datagram arrived, by the kernel's stamp (socket(7)), and when each reply left."""

import socket
import sys
from struct import Struct
from time import perf_counter, time_ns
from typing import Any

_SO_TIMESTAMPNS = 35  # Linux's number; `socket` has no name for it.
_TIMESPEC = Struct("ll")
_ANCILLARY_BYTES = 64


def enable_stamps(sock: socket.socket) -> None:
    """Only Linux gives them. Elsewhere a datagram counts as arriving when it is read."""
    if sys.platform == "linux":
        sock.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)


class StampedSocket:
    """`recvfrom` and `sendto`, which note their times on `pump`, by `perf_counter`."""

    def __init__(self, sock: socket.socket, pump: Any) -> None:
        self._sock, self._pump = sock, pump

    def recvfrom(self, size: int) -> tuple[bytes, Any]:
        if sys.platform == "linux":
            data, stamps, _, address = self._sock.recvmsg(size, _ANCILLARY_BYTES)
        else:
            (data, address), stamps = self._sock.recvfrom(size), list[Any]()
        age = 0
        for _, _, stamp in stamps:  # It is a time of day, so only its age is used.
            seconds, nanoseconds = _TIMESPEC.unpack(stamp)
            age = max(0, time_ns() - seconds * 10**9 - nanoseconds)
        self._pump.arrived_at = perf_counter() - age / 1e9
        return data, address

    def sendto(self, data: bytes, address: Any) -> int:
        self._pump.sending_at = perf_counter()
        try:
            return self._sock.sendto(data, address)
        finally:
            self._pump.sent_at = perf_counter()
