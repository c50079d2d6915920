"""What the kernel tells beside a datagram: where it arrived, and when.

A socket bound to a wildcard picks its source address by the routing table. On a host with several
addresses that may not be the one that the client asked, and the client then drops the reply. So a
reply names the address that was asked (ip(7); RFC 3542, section 6).

The kernel's stamp (socket(7)) says when a datagram came, however long it then waited for us.
"""

import socket
import sys
from struct import Struct
from time import perf_counter, time_ns
from typing import Any, NamedTuple

#: Elsewhere `bind` gives each address a socket of its own.
HAS_PKTINFO = sys.platform == "linux"

_IP_PKTINFO = 8  # Linux's number; `socket` has the name only from Python 3.12.
_SO_TIMESTAMPNS = 35  # Linux's number; `socket` has no name for it.
_TIMESPEC = Struct("ll")
_ANCILLARY_BYTES = 96
_ANY_INTERFACE = bytes(4)


class Arrival(NamedTuple):
    #: By `perf_counter`.
    at: float = 0.0
    #: The ancillary data with which a reply leaves from the address that was asked.
    source: tuple[tuple[int, int, bytes], ...] = ()


def enable_pktinfo(sock: socket.socket) -> bool:
    """Have the socket tell where each datagram arrived, if it needs to, and say whether it does."""
    if not HAS_PKTINFO or sock.getsockname()[0] not in ("0.0.0.0", "::"):
        return False
    if sock.family == socket.AF_INET6:
        sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
    else:
        sock.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)
    return True


def enable_stamps(sock: socket.socket) -> None:
    """Only Linux gives them. Elsewhere a datagram counts as arriving when it is read."""
    if sys.platform == "linux":
        sock.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)


def receive(sock: socket.socket, size: int) -> tuple[bytes, Any, Arrival]:
    if sys.platform == "linux":
        data, ancillary, _, address = sock.recvmsg(size, _ANCILLARY_BYTES)
    else:
        data, address = sock.recvfrom(size)
        ancillary = list[Any]()
    age = 0
    source = []
    for level, kind, info in ancillary:
        if level == socket.SOL_SOCKET:  # The stamp is a time of day, so only its age is used.
            seconds, nanoseconds = _TIMESPEC.unpack(info)
            age = max(0, time_ns() - seconds * 10**9 - nanoseconds)
        # Keep the address and clear the interface: the way back may differ from the way in.
        elif level == socket.IPPROTO_IP:
            source.append((level, kind, _ANY_INTERFACE + info[4:]))
        else:
            source.append((level, kind, info[:16] + _ANY_INTERFACE))
    return data, address, Arrival(perf_counter() - age / 1e9, tuple(source))


def send_back(sock: socket.socket, data: bytes, address: Any, arrival: Arrival) -> None:
    if sys.platform == "linux" and arrival.source:
        sock.sendmsg((data,), arrival.source, 0, address)
    else:
        sock.sendto(data, address)
