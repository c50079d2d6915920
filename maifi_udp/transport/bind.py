"""Opens listening sockets for a host: one for each of its addresses, all on one port."""

import errno
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import product

from maifi_udp.transport.ancillary import HAS_PKTINFO

# Room for bursts. macOS needs it to send over 9,216 bytes, and refuses a size that is too high.
_BUFFER_BYTES = (1 << 18, 4 << 20)
_TRIES_FOR_A_FREE_PORT = 20
_NO_SUCH_FAMILY = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)

UDP, TCP = socket.SOCK_DGRAM, socket.SOCK_STREAM


class BindError(Exception):
    """The message names the address, the cause and the cure."""

    def __init__(self, message: str, *, busy: bool = False) -> None:
        super().__init__(message)
        self.busy = busy


def url(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def bind(host: str, port: int, kinds: Sequence[socket.SocketKind] = (UDP,)) -> list[socket.socket]:
    """Bind every address of `host` for each kind of socket. Port 0 picks one free for them all."""
    addresses = _resolve(host)
    for _ in range(_TRIES_FOR_A_FREE_PORT if port == 0 else 0):
        try:
            return _bind_all(addresses, port, kinds)
        except BindError as error:
            if not error.busy:
                raise
    return _bind_all(addresses, port, kinds)


def _resolve(host: str) -> list[str]:
    if host.lower() == "localhost":  # Many hosts files list only one of the two.
        return ["127.0.0.1", "::1"]
    try:
        found = socket.getaddrinfo(host, None, type=UDP)
    except (OSError, UnicodeError):
        raise BindError(f"cannot resolve the host {host!r}; give --host an address") from None
    numeric = socket.NI_NUMERICHOST | socket.NI_NUMERICSERV
    found.sort(key=lambda entry: entry[0] != socket.AF_INET)
    return list(dict.fromkeys(socket.getnameinfo(entry[4], numeric)[0] for entry in found))


def _bind_all(
    addresses: Sequence[str], port: int, kinds: Sequence[socket.SocketKind]
) -> list[socket.socket]:
    sockets: list[socket.socket] = []
    with ExitStack() as on_failure:
        for kind in kinds:
            for address in addresses:
                try:
                    sockets.append(on_failure.enter_context(_bind_one(address, port, kind)))
                except OSError as error:
                    if address != addresses[0] and error.errno in _NO_SUCH_FAMILY:
                        continue
                    raise _explain(error, address, port, kind) from None
                port = sockets[-1].getsockname()[1]
        on_failure.pop_all()
    return [*sockets, *(each for sock in sockets for each in _for_each_address(sock))]


def _for_each_address(wildcard: socket.socket) -> Iterator[socket.socket]:
    """Only on Linux can a wildcard's reply leave from the address that was asked (ancillary.py)."""
    host, port = wildcard.getsockname()[:2]
    if not HAS_PKTINFO and wildcard.type == UDP and host in ("0.0.0.0", "::"):
        from maifi_udp.system.portable import own_addresses

        for address in own_addresses():
            with suppress(OSError):  # The wildcard then serves it.
                if host == "::" or ":" not in address:
                    yield _bind_one(address, port, UDP, beside_a_wildcard=True)


def _bind_one(
    address: str, port: int, kind: socket.SocketKind, *, beside_a_wildcard: bool = False
) -> socket.socket:
    family, _, _, _, target = socket.getaddrinfo(address, port, type=kind)[0]
    sock = socket.socket(family, kind)
    try:
        if address == "::":
            sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        if kind == UDP:
            for option, size in product((socket.SO_RCVBUF, socket.SO_SNDBUF), _BUFFER_BYTES):
                with suppress(OSError):
                    sock.setsockopt(socket.SOL_SOCKET, option, size)
        if os.name == "posix" and (kind == TCP or beside_a_wildcard):
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(target)
        if kind == TCP:
            sock.listen()
    except OSError:
        sock.close()
        raise
    return sock


def _explain(error: OSError, address: str, port: int, kind: socket.SocketKind) -> BindError:
    cures = {
        errno.EADDRINUSE: "stop what uses it, or choose another port (0 picks a free one)",
        # Windows keeps ranges of ports for Hyper-V, and they differ for TCP and UDP.
        errno.EACCES: (
            "choose a port above 1023"
            if 0 < port < 1024 and os.name == "posix"
            else "the system reserves that port; choose another"
        ),
    }
    code = errno.EACCES if isinstance(error, PermissionError) else error.errno or 0
    hint = cures.get(code, "give --host an address of this machine")
    where = url("udp" if kind == UDP else "http", address, port)
    return BindError(f"cannot listen on {where}: {error.strerror}; {hint}", busy=code in cures)
