"""The twin of exchange.py, for Linux. It raises no exception for an empty socket."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.errno cimport EAGAIN, errno
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from os import strerror

cdef extern from "<sys/socket.h>" nogil:
    enum: MSG_DONTWAIT
    ssize_t send(int, const void *, size_t, int)
    ssize_t recv(int, void *, size_t, int)

cdef extern from "<poll.h>" nogil:
    enum: POLLIN
    struct pollfd:
        int fd
        short events
    int poll(pollfd *, unsigned long, int)

cdef enum:
    RECEIVE_BYTES = 65536


def exchange(sock, bytes datagram, double poll_seconds, double wait_seconds):
    cdef char[RECEIVE_BYTES] reply
    cdef pollfd wanted
    wanted.fd, wanted.events = sock.fileno(), POLLIN
    cdef const char *request = PyBytes_AS_STRING(datagram) if datagram else NULL
    cdef ssize_t size = len(datagram) if datagram else 0
    cdef double give_up_at
    cdef int failure = EAGAIN
    cdef bint slept = False
    with nogil:
        if request != NULL and send(wanted.fd, request, size, MSG_DONTWAIT) < 0:
            failure = errno
        give_up_at = _now() + poll_seconds
        while failure == EAGAIN and not slept:
            if not poll_seconds or _now() >= give_up_at:
                slept = True
                if wait_seconds > 0:
                    poll(&wanted, 1, <int> (1000 * wait_seconds) + 1)  # A signal ends it early.
            size = recv(wanted.fd, reply, RECEIVE_BYTES, MSG_DONTWAIT)
            failure = errno if size < 0 else 0
    if failure == EAGAIN:
        return b"", slept
    if failure:
        raise OSError(failure, strerror(failure))
    return PyBytes_FromStringAndSize(reply, size), slept


cdef inline double _now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + time.tv_nsec * 1e-9
