# cython: boundscheck=False, wraparound=False
"""The twin of showing.py."""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.string cimport memcpy

cdef extern from "Python.h":
    object PyUnicode_New(Py_ssize_t size, unsigned int highest)
    void *PyUnicode_DATA(object text)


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
    cdef Py_ssize_t size = len(runs) * width * height, y
    values, masks = PyByteArray_FromStringAndSize(NULL, size), PyByteArray_FromStringAndSize(NULL, size)
    cdef unsigned char *start = <unsigned char *> PyByteArray_AS_STRING(values)
    cdef unsigned char *out = start
    cdef const unsigned char *cells
    for run in runs:
        cells = _first_cell(run, width, height)
        for y in range(height):
            memcpy(out, cells + y * (width + 1), width)
            out += width
    _translate(start, <unsigned char *> PyByteArray_AS_STRING(masks), size)
    return values, masks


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
