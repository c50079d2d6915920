import cython

cdef class Outline:
    cdef readonly bytes blank
    cdef readonly tuple offsets
    cdef readonly object rows
    cdef readonly Py_ssize_t width, height, stride, origin, playable

    @cython.locals(cell=Py_ssize_t)
    cpdef Py_ssize_t playable_cell(self, Py_ssize_t x, Py_ssize_t y) except -2
