import cython

from maifi_udp.game.board cimport Board
from maifi_udp.game.outline cimport Outline

cdef class Episodes:
    cdef readonly Board board
    cdef readonly bint terminated, truncated
    cdef object _rules
    cdef str _seed
    cdef Py_ssize_t _dealt, _most_steps, _safe_cells, _steps
    cdef bint _rewards_progress

    cpdef deal(self)

    @cython.locals(board=Board, outline=Outline, safe_before=Py_ssize_t, cell=Py_ssize_t)
    cpdef double step(self, Py_ssize_t action) except -1

@cython.locals(
    episodes=Episodes, count=Py_ssize_t, place=Py_ssize_t, rewards=list, runs=list,
    terminated=bytearray, truncated=bytearray,
)
cpdef tuple step_all(list everyone, list actions)
