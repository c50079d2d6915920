import cython

from maifi_udp.game.board cimport Board

cdef int _CLOSED, _MINE

cdef class OddsBoard(Board):
    cdef public list spared
    cdef public double odds
    cdef public object _draws_from
    cdef double _least_odds
    cdef object _risks

    cpdef bint reveal(self, Py_ssize_t cell) except -1

    @cython.locals(risk=double)
    cdef _before_opening(self, Py_ssize_t cell)

    cdef double _final_odds(self) except? -1

    cdef double _risk(self, Py_ssize_t cell) except? -1

    cdef _spare(self, Py_ssize_t cell)

cdef class LateOddsBoard(OddsBoard):
    cdef public list _moves
    cdef public set _toggled

    cpdef bint flag(self, Py_ssize_t cell) except -1

    cpdef bint unflag(self, Py_ssize_t cell) except -1

    cdef bint _note_toggle(self, Py_ssize_t cell) except -1

    cdef _before_opening(self, Py_ssize_t cell)

    @cython.locals(again=OddsBoard, cell=Py_ssize_t)
    cdef double _final_odds(self) except? -1
