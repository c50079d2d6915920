import cython

from maifi_udp.game.board cimport Board
from maifi_udp.game.outline cimport Outline

cdef object _WON, _lay_many

@cython.final
cdef class Episodes:
    cdef readonly Board board
    cdef readonly bint terminated, truncated, is_won
    cdef readonly object terms
    cdef public object rules
    cdef public str seed
    cdef object _odds_board
    cdef Py_ssize_t _dealt, _most_steps, _safe_cells, _steps
    cdef double _mine_penalty
    cdef bint _rewards_progress, _is_unlaid

    cpdef deal(self)

    @cython.locals(board=Board, safe_before=Py_ssize_t, cell=Py_ssize_t, reward=double)
    cpdef double step(self, Py_ssize_t action) except? -1234.5

    @cython.locals(outline=Outline, row=Py_ssize_t)
    cdef Py_ssize_t _cell_of(self, Py_ssize_t action) except -2

    cdef _reward_by_the_odds(self, board)

@cython.locals(
    episodes=Episodes, count=Py_ssize_t, place=Py_ssize_t, runs=list,
    endings=bytearray, reward=double,
)
cpdef tuple step_all(list everyone, list actions)

@cython.locals(
    episodes=Episodes, board=Board, place=Py_ssize_t, cell=Py_ssize_t, boards=list, orders=list,
    fields=list,
)
cdef _lay_together(list everyone, list actions)
