# cython: boundscheck=False, wraparound=False, cdivision=True
"""The twin of minefield.py."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport uint32_t, uint64_t

from hashlib import shake_256

from maifi_udp.game.minefield import protected_cells

cdef enum:
    # What `marks` holds for a cell.
    MINED = 1
    PROTECTED = 2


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
    for place in range(draws):
        if not missing:
            break
        other = place + _remainder(words + 8 * place, count - place)
        cell = cells[other]
        cells[other] = cells[place]
        if marks[cell] != PROTECTED:
            marks[cell] = MINED
            missing -= 1


cdef inline uint32_t _remainder(const unsigned char *word, uint32_t divisor) noexcept:
    """Of a little-endian 64-bit word. Narrow divisions are several times quicker on many CPUs."""
    cdef uint32_t low = word[0] | word[1] << 8, middle = word[2] | word[3] << 8
    cdef uint32_t high = word[4] | word[5] << 8 | word[6] << 16 | <uint32_t> word[7] << 24
    if divisor >> 16:
        return (<uint64_t> high << 32 | middle << 16 | low) % divisor
    return ((high % divisor << 16 | middle) % divisor << 16 | low) % divisor


cdef bytes _as_layout(const unsigned char *marks, Py_ssize_t size, Py_ssize_t stride):
    cdef bytes field = PyBytes_FromStringAndSize(NULL, size)
    cdef char *shown = PyBytes_AS_STRING(field)
    cdef Py_ssize_t cell, origin = stride + 1
    cdef int left = 0, middle, right
    for cell in range(size):
        shown[cell] = b"0"
    # The sum of a 3×3 block, from those of its columns. The one before the origin is border.
    middle = _column(marks + origin, stride)
    for cell in range(origin, size - origin):
        right = _column(marks + cell + 1, stride)
        shown[cell] = c"X" if marks[cell] == MINED else c"0" + left + middle + right
        left, middle = middle, right
    return field


cdef inline int _column(const unsigned char *centre, Py_ssize_t stride) noexcept:
    return (centre[-stride] & MINED) + (centre[0] & MINED) + (centre[stride] & MINED)
