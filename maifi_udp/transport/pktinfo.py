"""Replies that leave from the address that was asked (ip(7); RFC 3542, section 6).

A socket bound to a wildcard picks its source address by the routing table. On a host with several
addresses that may not be the one that the client asked, and the client then drops the reply.
"""

import socket
import sys
from typing import Any

#: Elsewhere `bind` gives each address a socket of its own.
HAS_PKTINFO = sys.platform == "linux"

_IP_PKTINFO = 8  # Linux's number; `socket` has the name only from Python 3.12.
_ANCILLARY_BYTES = 64
_ANY_INTERFACE = bytes(4)


def enable_pktinfo(sock: socket.socket) -> bool:
    """Have the socket tell where each datagram arrived, if it needs to, and say whether it does."""
    if not HAS_PKTINFO or sock.getsockname()[0] not in ("0.0.0.0", "::"):
        return False
    if sock.family == socket.AF_INET6:
        sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
    else:
        sock.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)
    return True


class PktinfoSocket:
    """`recvfrom` and `sendto`, where each send answers the datagram that was received last."""

    def __init__(self, sock: socket.socket) -> None:
        self._sock = sock
        #: Where the datagram to be answered arrived.
        self.arrival: list[tuple[int, int, bytes]] = []

    def recvfrom(self, size: int) -> tuple[bytes, Any]:
        data, self.arrival, _, address = self._sock.recvmsg(size, _ANCILLARY_BYTES)
        return data, address

    def sendto(self, data: bytes, address: Any) -> int:
        # Keep the address and clear the interface: the way back may differ from the way in.
        source = [
            (level, kind, _ANY_INTERFACE + info[4:])
            if level == socket.IPPROTO_IP
            else (level, kind, info[:16] + _ANY_INTERFACE)
            for level, kind, info in self.arrival
        ]
        return self._sock.sendmsg((data,), source, 0, address)
