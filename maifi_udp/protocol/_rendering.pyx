# cython: boundscheck=False, cdivision=True
"""The twin of rendering.py."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memchr, memcpy

cdef enum:
    MOST_TAIL_BYTES = 64
    SHORT_ROW = 32


def encode_game_info(bytes head not None, bytearray run not None, request_id, unsigned long long game):
    cdef const char *rows = run
    cdef const char *end = rows + len(run)
    while rows < end and rows[0] == b"\n":
        rows += 1
    while rows < end and end[-1] == b"\n":
        end -= 1
    cdef const char *newline = <const char *> memchr(rows, b"\n", end - rows)
    cdef Py_ssize_t width = (newline if newline else end) - rows
    cdef Py_ssize_t height = (end - rows + 1) // (width + 1)

    cdef char[MOST_TAIL_BYTES] room
    cdef char *tail = _put_before(&room[0] + MOST_TAIL_BYTES, b"}", 1)
    if request_id is not None:
        tail = _put_before(_digits_before(tail, game), b',"game":', 8)
        tail = _put_before(_digits_before(tail, request_id), b',"id":', 6)
    tail = _put_before(tail, b'"]', 2)
    cdef Py_ssize_t tail_size = &room[0] + MOST_TAIL_BYTES - tail

    cdef bytes reply = PyBytes_FromStringAndSize(NULL, len(head) + height * (width + 3) - 3 + tail_size)
    cdef char *out = _put(PyBytes_AS_STRING(reply), head, len(head))
    out = _put(out, rows, width)
    # A copy of a fixed size needs no call. The next rows overwrite what is too much.
    cdef Py_ssize_t row, quick = height - (SHORT_ROW + width - 1) // width if width <= SHORT_ROW else 0
    for row in range(1, quick):
        out = _put(out, b'","', 3)
        memcpy(out, rows + row * (width + 1), SHORT_ROW)
        out += width
    for row in range(max(1, quick), height):
        out = _put(_put(out, b'","', 3), rows + row * (width + 1), width)
    _put(out, tail, tail_size)
    return reply


cdef inline char *_put(char *out, const char *text, Py_ssize_t size) noexcept:
    memcpy(out, text, size)
    return out + size


cdef inline char *_put_before(char *out, const char *text, Py_ssize_t size) noexcept:
    return <char *> memcpy(out - size, text, size)


cdef inline char *_digits_before(char *out, unsigned long long number) noexcept:
    while True:
        out -= 1
        out[0] = c"0" + number % 10
        number //= 10
        if not number:
            return out
