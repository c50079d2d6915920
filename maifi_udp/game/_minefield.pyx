# cython: boundscheck=False, cdivision=True
"""The twin of minefield.py."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t, uint16_t, uint64_t
from libc.string cimport memset

from maifi_udp.game.rules import FirstClick

include "_shake.pxi"

cdef object _SAFE = FirstClick.SAFE, _OPENING = FirstClick.OPENING

cdef enum:
    # What `marks` holds for a cell.
    MINED = 1
    PROTECTED = 2
    # A run of up to this many cells needs no memory from the heap.
    SMALL = 1024


def lay_mines(rules, str seed not None, first_cell):
    outline = rules.outline
    cdef bytes blank = outline.blank, fixed = rules.fixed_mines
    cdef Py_ssize_t size = len(blank), stride = outline.stride
    if fixed:
        return _as_layout(<unsigned char *> fixed, len(fixed), stride)
    if size > 1 << 16:
        raise ValueError("a cell must fit 16 bits")

    cdef Py_ssize_t[9] protected
    cdef Py_ssize_t protected_count = 0, place, first = -1 if first_cell is None else first_cell
    first_click = rules.first_click if first_cell is not None else None
    for place in range(9):
        if first_click is _OPENING or (first_click is _SAFE and place == 4):
            protected[protected_count] = first + (place // 3 - 1) * stride + place % 3 - 1
            protected_count += 0 <= protected[protected_count] < size

    cdef uint16_t[2 * SMALL] small
    cdef uint16_t *cells = &small[0] if size <= SMALL else <uint16_t *> PyMem_Malloc(3 * size)
    if cells == NULL:
        raise MemoryError
    cdef unsigned char *marks = <unsigned char *> (cells + size)
    try:
        memset(marks, 0, size)
        for place in range(protected_count):
            marks[protected[place]] = PROTECTED
        _draw_mines(marks, cells, blank, rules.mines, seed.encode())
        for place in range(protected_count):
            marks[protected[place]] = 0
        return _as_layout(marks, size, stride)
    finally:
        if size > SMALL:
            PyMem_Free(cells)


cdef _draw_mines(unsigned char *marks, uint16_t *cells, bytes blank, Py_ssize_t missing, bytes seed):
    cdef const char *run = blank
    cdef Py_ssize_t count = 0, cell, place = 0, start, word
    for cell in range(len(blank)):
        cells[count] = cell
        count += run[cell] == b" "

    cdef uint64_t[25] lanes
    cdef Py_ssize_t[RATE] others
    _absorb(lanes, seed, len(seed))
    while missing and place < count:
        shake_permute(lanes)
        start = place
        for word in range(min(RATE, count - start)):  # Apart from the swaps, these can overlap.
            others[word] = start + word + _remainder(lanes[word], count - start - word)
        while missing and place < min(start + RATE, count):
            cell = cells[others[place - start]]
            cells[others[place - start]] = cells[place]
            place += 1
            if marks[cell] != PROTECTED:
                marks[cell] = MINED
                missing -= 1


cdef inline int64_t _remainder(uint64_t number, int64_t divisor) noexcept:
    """In two steps that each fit a double.

    That is several times quicker than a 64-bit division on many CPUs.
    """
    cdef double inverse = 1.0 / divisor
    cdef int64_t rest = number >> 16
    # Rounding may leave a quotient one out, so `rest` is from -divisor to 2 * divisor each time.
    rest -= <int64_t> (rest * inverse) * divisor
    rest = (rest + divisor) << 16 | number & 0xFFFF
    rest -= <int64_t> (rest * inverse) * divisor
    return rest + divisor if rest < 0 else rest - divisor if rest >= divisor else rest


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
