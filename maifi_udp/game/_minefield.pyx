# cython: boundscheck=False, cdivision=True
"""The twin of minefield.py."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from maifi_udp.game.rules import FirstClick

include "_shake.pxi"

cdef object _SAFE = FirstClick.SAFE, _OPENING = FirstClick.OPENING

cdef enum:
    # What `marks` holds for a cell.
    MINED = 1
    PROTECTED = 2
    # A run of up to this many cells needs no memory from the heap.
    SMALL = 1024
    # Seeds are hashed side by side for boards that need no more of their stream than this.
    MOST_BLOCKS = 16


def lay_mines(rules, str seed not None, first_cell):
    return _laid(rules, seed.encode(), first_cell, NULL, 0)


def lay_many(list orders not None):
    cdef uint64_t[4 * 25] lanes
    cdef uint64_t[25] one
    cdef uint64_t[4 * RATE * MOST_BLOCKS] streams
    cdef Py_ssize_t start, side, lane, block, blocks, mines
    cdef Py_ssize_t together = len(orders) // 4 * 4 if shake_has_vectors() else 0
    cdef list fields = [], seeds
    cdef bytes seed
    for start in range(0, together, 4):
        seeds, mines = [], 0
        for side in range(4):
            rules, text, _ = orders[start + side]
            seed, mines = (<str?> text).encode(), max(mines, <Py_ssize_t> rules.mines)
            seeds.append(seed)
            _absorb(one, seed, len(seed))
            for lane in range(25):
                lanes[4 * lane + side] = one[lane]
        # A protected cell takes a draw, but gets no mine. A board that needs more hashes for itself.
        blocks = min(<Py_ssize_t> MOST_BLOCKS, (mines + 2 + RATE) // RATE)
        for block in range(blocks):
            shake_permute_four(lanes)
            memcpy(&streams[4 * RATE * block], lanes, 4 * RATE * sizeof(uint64_t))
        for side in range(4):
            rules, _, first_cell = orders[start + side]
            fields.append(_laid(rules, seeds[side], first_cell, &streams[side], blocks))
    return fields + [lay_mines(*order) for order in orders[together:]]


cdef bytes _laid(rules, bytes seed, first_cell, const uint64_t *stream, Py_ssize_t blocks):
    """`stream` has so many of the seed's first blocks, with its words four apart."""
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
        _draw_mines(marks, cells, blank, rules.mines, seed, stream, blocks)
        for place in range(protected_count):
            marks[protected[place]] = 0
        return _as_layout(marks, size, stride)
    finally:
        if size > SMALL:
            PyMem_Free(cells)


# The playable cells of the last small outline, since board after board has the same one.
cdef bytes _listed_blank = None
cdef uint16_t[SMALL] _listed_cells
cdef Py_ssize_t _listed_count = 0


cdef Py_ssize_t _list_cells(uint16_t *cells, bytes blank) noexcept:
    global _listed_blank, _listed_count
    cdef const char *run = blank
    cdef Py_ssize_t count = 0, cell
    if blank is _listed_blank:
        memcpy(cells, _listed_cells, _listed_count * sizeof(uint16_t))
        return _listed_count
    for cell in range(len(blank)):
        cells[count] = cell
        count += run[cell] == b" "
    if len(blank) <= SMALL:
        memcpy(_listed_cells, cells, count * sizeof(uint16_t))
        _listed_blank, _listed_count = blank, count
    return count


cdef _draw_mines(
    unsigned char *marks, uint16_t *cells, bytes blank, Py_ssize_t missing, bytes seed,
    const uint64_t *stream, Py_ssize_t blocks,
):
    cdef Py_ssize_t count = _list_cells(cells, blank), cell, place = 0, start, word, apart, block = 0
    cdef uint64_t[25] lanes
    cdef const uint64_t *words
    cdef Py_ssize_t[RATE] others
    while missing and place < count:
        if block < blocks:
            words, apart = stream + 4 * RATE * block, 4
        else:
            if block == blocks:
                _absorb(lanes, seed, len(seed))
                for word in range(blocks):
                    shake_permute(lanes)
            shake_permute(lanes)
            words, apart = lanes, 1
        block, start = block + 1, place
        for word in range(min(RATE, count - start)):  # Apart from the swaps, these can overlap.
            others[word] = start + word + _remainder(words[apart * word], count - start - word)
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
