# cython: boundscheck=False, cdivision=True
"""The twin of minefield.py."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from hashlib import shake_256

from maifi_udp.game.minefield import protected_cells

cdef enum:
    # What `marks` holds for a cell.
    MINED = 1
    PROTECTED = 2

cdef enum:
    RUN = 256


def lay_mines(rules, seed, first_cell):
    outline = rules.outline
    cdef bytes blank = outline.blank, fixed = rules.fixed_mines
    cdef Py_ssize_t size = len(blank), stride = outline.stride
    if fixed:
        return _as_layout(<unsigned char *> fixed, len(fixed), stride)

    cdef unsigned char *marks = <unsigned char *> PyMem_Calloc(size, 1)
    cdef uint32_t *cells = <uint32_t *> PyMem_Calloc(size, sizeof(uint32_t))
    try:
        if marks == NULL or cells == NULL:
            raise MemoryError
        _draw_mines(marks, cells, blank, rules.mines, seed, protected_cells(rules, first_cell))
        return _as_layout(marks, size, stride)
    finally:
        PyMem_Free(marks)
        PyMem_Free(cells)


cdef _draw_mines(
    unsigned char *marks, uint32_t *cells, bytes blank, Py_ssize_t missing, seed, set protected
):
    cdef const char *run = blank
    cdef Py_ssize_t size = len(blank), count = 0, cell, place, other
    for cell in range(size):
        cells[count] = cell
        count += run[cell] == b" "
    for cell in protected:
        if 0 <= cell < size:
            marks[cell] = PROTECTED

    cdef Py_ssize_t draws = min(missing + len(protected), count)
    cdef bytes stream = shake_256(seed.encode()).digest(8 * draws)
    cdef const unsigned char *words = stream
    cdef uint32_t[RUN] others
    for place in range(draws):
        if not missing:
            break
        if place % RUN == 0:  # Apart from the swaps, the CPU can overlap these.
            for other in range(place, min(place + RUN, draws)):
                others[other - place] = other + _remainder(words + 8 * other, count - other)
        other = others[place % RUN]
        cell = cells[other]
        cells[other] = cells[place]
        if marks[cell] != PROTECTED:
            marks[cell] = MINED
            missing -= 1
    for cell in protected:
        if 0 <= cell < size:
            marks[cell] = 0


cdef inline int64_t _remainder(const unsigned char *word, int64_t divisor) noexcept:
    """Of a little-endian 64-bit word, in two steps that each fit a double.

    That is several times quicker than a 64-bit division on many CPUs.
    """
    cdef uint64_t number = _half(word) | _half(word + 4) << 32
    cdef double inverse = 1.0 / divisor
    cdef int64_t rest = number >> 16
    # Rounding may leave a quotient one out, so `rest` is from -divisor to 2 * divisor each time.
    rest -= <int64_t> (rest * inverse) * divisor
    rest = (rest + divisor) << 16 | number & 0xFFFF
    rest -= <int64_t> (rest * inverse) * divisor
    return rest + divisor if rest < 0 else rest - divisor if rest >= divisor else rest


cdef inline uint64_t _half(const unsigned char *word) noexcept:
    return word[0] | word[1] << 8 | word[2] << 16 | <uint32_t> word[3] << 24


cdef bytes _as_layout(const unsigned char *marks, Py_ssize_t size, Py_ssize_t stride):
    cdef bytes field = PyBytes_FromStringAndSize(NULL, size)
    cdef char *shown = PyBytes_AS_STRING(field)
    cdef Py_ssize_t cell, origin = stride + 1
    cdef unsigned char around
    memset(shown, b"0", size)
    for cell in range(origin, size - origin):  # With no branch, the compiler can do many at once.
        around = _row(marks + cell - stride) + _row(marks + cell) + _row(marks + cell + stride)
        shown[cell] = c"X" if marks[cell] else c"0" + around
    return field


cdef inline unsigned char _row(const unsigned char *centre) noexcept:
    return centre[-1] + centre[0] + centre[1]
