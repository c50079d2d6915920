import cython

from maifi_udp.game.outline cimport Outline

cdef int _CLOSED, _MINE, _FLAG, _ZERO
cdef object _IN_PROGRESS, _WON, _LOST, lay_mines

cdef class Board:
    cdef readonly bytearray visible
    cdef readonly Outline outline
    cdef bytes _field
    cdef readonly Py_ssize_t safe_left
    cdef readonly bint under_way, finished
    cdef public bint shows_its_mines
    cdef readonly object rules, state, hit
    cdef object _seed

    cpdef bint move(self, action, Py_ssize_t cell) except -1

    @cython.locals(visible=bytearray, shown=int)
    cpdef bint reveal(self, Py_ssize_t cell) except -1

    cpdef bint flag(self, Py_ssize_t cell) except -1

    cpdef bint unflag(self, Py_ssize_t cell) except -1

    @cython.locals(field=cython.p_uchar, visible=cython.p_uchar, cell=Py_ssize_t,
                   mine=cython.uchar, shown=cython.uchar)
    cpdef give_up(self)

    @cython.locals(cell=Py_ssize_t)
    cdef _open_start(self, bytes marks)

    cdef bint _mark(self, Py_ssize_t cell, int before, int after) except -1

    # The border keeps a flood within the run, so it can use bare pointers.
    @cython.locals(
        visible=cython.p_uchar, field=cython.p_uchar, stretches=list, stride=Py_ssize_t,
        opened=Py_ssize_t, zero=Py_ssize_t, left=Py_ssize_t, right=Py_ssize_t, row=Py_ssize_t,
        cell=Py_ssize_t, is_in_a_stretch=bint, is_a_closed_zero=bint,
    )
    cdef Py_ssize_t _flood(self, Py_ssize_t start) except -1

    cpdef finish(self, state)
