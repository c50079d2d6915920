# cython: boundscheck=False, wraparound=False
"""The twin of showing.py."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.string cimport memcpy

cdef extern from "Python.h":
    object PyUnicode_New(Py_ssize_t size, unsigned int highest)
    void *PyUnicode_DATA(object text)

# In C, since Cython cannot ask for a loop to be unrolled, and that makes this one quicker.
cdef extern from "core/portable.h":
    """
    static void mark(signed char *plane, const signed char *values, signed char value, size_t size) {
        MAIFI_UNROLL for (size_t cell = 0; cell < size; cell++) plane[cell] = values[cell] == value;
    }
    """
    void mark(signed char *plane, const signed char *values, signed char value, size_t size)

cdef enum:
    PLANES = 10


def layout_of(bytearray run not None, Py_ssize_t width, Py_ssize_t height):
    cdef const unsigned char *cells = _first_cell(run, width, height)
    cdef list layout = [None] * height
    cdef Py_ssize_t y
    for y in range(height):
        row = PyUnicode_New(width, 127)
        memcpy(PyUnicode_DATA(row), cells + y * (width + 1), width)
        layout[y] = row
    return layout


def observations_of(list runs not None, Py_ssize_t width, Py_ssize_t height):
    cdef Py_ssize_t each = width * height, size = len(runs) * each, y
    values, masks = PyByteArray_FromStringAndSize(NULL, size), PyByteArray_FromStringAndSize(NULL, size)
    cdef unsigned char *out = <unsigned char *> PyByteArray_AS_STRING(values)
    cdef unsigned char *mask = <unsigned char *> PyByteArray_AS_STRING(masks)
    cdef const unsigned char *cells
    for run in runs:
        cells = _first_cell(run, width, height)
        for y in range(height):
            _copy_row(out + y * width, cells + y * (width + 1), width)
        _translate(out, mask, each)  # While it is still in the nearest cache.
        out, mask = out + each, mask + each
    return values, masks


def one_hot_of(bytearray values not None, Py_ssize_t cells, into):
    cdef Py_buffer planes
    cdef Py_ssize_t board, plane
    cdef const signed char *source = <signed char *> PyByteArray_AS_STRING(values)
    PyObject_GetBuffer(into, &planes, PyBUF_WRITABLE)
    try:
        if cells < 1 or len(values) % cells or planes.len != PLANES * len(values):
            raise ValueError("the planes do not fit these boards")
        for board in range(len(values) // cells):
            for plane in range(PLANES):
                mark(
                    <signed char *> planes.buf + (board * PLANES + plane) * cells,
                    source + board * cells, plane if plane < PLANES - 1 else -1, cells,
                )
    finally:
        PyBuffer_Release(&planes)


cdef inline void _copy_row(unsigned char *out, const unsigned char *row, Py_ssize_t width) noexcept:
    """Two copies of a fixed size, which may overlap, need no call."""
    if 16 <= width <= 32:
        memcpy(out, row, 16)
        memcpy(out + width - 16, row + width - 16, 16)
    elif 8 <= width < 16:
        memcpy(out, row, 8)
        memcpy(out + width - 8, row + width - 8, 8)
    else:
        memcpy(out, row, width)


cdef void _translate(unsigned char *values, unsigned char *masks, Py_ssize_t size) noexcept:
    """With no table and no branch, the compiler can do many at once."""
    cdef unsigned char digit, is_hole, is_open
    cdef Py_ssize_t cell
    for cell in range(size):
        digit, is_hole = values[cell] - c"0", values[cell] == c"N"
        is_open = digit <= 8
        values[cell] = (digit | (is_open - 1)) - is_hole
        masks[cell] = 1 - is_open - is_hole


cdef const unsigned char *_first_cell(bytearray run, Py_ssize_t width, Py_ssize_t height) except NULL:
    if width < 1 or height < 1 or len(run) != (height + 2) * (width + 1) + 1:
        raise ValueError("this is not the run of such a board")
    return <unsigned char *> PyByteArray_AS_STRING(run) + width + 2
