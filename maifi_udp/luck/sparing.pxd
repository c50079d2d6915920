import cython

from maifi_udp.game.board cimport Board
from maifi_udp.game.outline cimport Outline

@cython.locals(outline=Outline, field=bytes, draws=bytes, place=Py_ssize_t, cell=Py_ssize_t,
               start=Py_ssize_t, was_mined=bint, is_mined=bint, chance=double, draw=double)
cpdef bytes field_that_spares(Board board, Py_ssize_t guess, seed)

cdef bint _is_mined_now(was, place, bint was_mined, double chance, double draw) except -1

@cython.locals(marks=bytearray, cell=Py_ssize_t)
cpdef bytes field_with(Board board, cells)

@cython.locals(outline=Outline)
cdef Py_ssize_t _cell_at(Board board, Py_ssize_t place) except -1
