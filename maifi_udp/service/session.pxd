import cython

from maifi_udp.game.board cimport Board
from maifi_udp.game.outline cimport Outline

cdef object ActionField, ActionFieldBatch, NewGame, encode_game_info
cdef tuple _ACTIONS
cdef dict _ACTION_NUMBERS

cdef class Session:
    cdef readonly Board board
    cdef readonly object dealer, game
    cdef bytes _head, _last_reply, _last_request
    cdef long long _first_id
    cdef readonly long long last_id
    cdef public long long last_id_before_the_deal
    cdef int _last_move
    cdef Py_ssize_t _idle_reveals
    cdef bint _x_is_row, _follows_moves, _deals_on_request, _end_shown, _hinted, _stands_in

    cpdef bytes handle(self, request, double now)

    @cython.locals(board=Board, cell=Py_ssize_t, move=int)
    cpdef bytes carry_out(self, request, double now)

    @cython.locals(board=Board)
    cpdef bytes game_info(self, request_id=*)

    cdef _check_it_got_to(self, long long request_id)

    cdef _keep_last_reply(self)

    @cython.locals(outline=Outline)
    cdef _show(self, game, Board board)

    @cython.locals(x=int, y=int)
    cdef Py_ssize_t _cell_of(self, Board board, int move) except -2

    @cython.locals(board=Board, move=int, cell=Py_ssize_t, reveals=Py_ssize_t, changed=bint)
    cdef _run_batch(self, request, list moves, double now)

    cdef _deal_if_due(self, double now)

    cdef _deal(self, request, double now)

    cdef _end(self, Board board, double now)

    cdef _count_idle_reveals(self, Py_ssize_t count)

@cython.locals(column=int, row=int, action=int)
cdef int _move_number(request) except -2
