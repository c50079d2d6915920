"""One send and one wait, on a connected socket."""

import socket
from time import perf_counter

RECEIVE_BYTES = 65_536


def exchange(
    sock: socket.socket, datagram: bytes | None, poll_seconds: float, wait_seconds: float
) -> tuple[bytes, bool]:
    """Send any datagram, poll for one, and then sleep on the socket. It may raise `OSError`.

    Returns what came, which may be nothing, and whether it had to sleep.
    """
    if poll_seconds and sock.gettimeout():
        sock.setblocking(False)
    if datagram:
        sock.send(datagram)
    give_up_at = perf_counter() + poll_seconds
    while poll_seconds and perf_counter() < give_up_at:
        try:
            return sock.recv(RECEIVE_BYTES), False
        except BlockingIOError:
            continue
    sock.settimeout(max(0.0, wait_seconds))
    try:
        return sock.recv(RECEIVE_BYTES), True
    except (TimeoutError, BlockingIOError):
        return b"", True
