import cython

cdef class Knowledge:
    cdef readonly Py_ssize_t width, mines_left
    cdef readonly list neighbours
    cdef readonly set unknown, mines
    cdef object _rows
    cdef dict _unknown_around, _mines_around
    cdef set _to_recheck

    @cython.locals(opened=list, row=str, old_row=str, x=Py_ssize_t, y=Py_ssize_t)
    cpdef read(self, layout)

    @cython.locals(safe=list, cells=set)
    cpdef list deduce(self)

    @cython.locals(around=tuple, cells_around=set)
    cpdef settle(self, cells, bint mined)
