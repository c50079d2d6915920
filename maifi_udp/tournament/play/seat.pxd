import cython

from maifi_udp.service.session cimport Session
from maifi_udp.tournament.play.clock cimport BotClock
from maifi_udp.tournament.play.recorder cimport Recorder

cdef class Seat:
    cdef readonly object games, handler, board, ended_at
    cdef readonly bint x_is_row, opened_a_cell, auto_deal
    cdef readonly Py_ssize_t repeats
    cdef Session _session
    cdef BotClock _clock
    cdef Recorder _recorder
    cdef object _deck, _last_dealt, _name, _size_hint, _on_record, _before_deal
    cdef object _odds_board, _fatal_move, _unscored
    cdef double _move_time, _game_time, _deadline, _game_deadline, _corrections
    cdef Py_ssize_t _requests
    cdef bint _is_stuck, _is_in_a_match

    cpdef judge_request(self)

    @cython.locals(at=double)
    cpdef moved(self, action, Py_ssize_t cell, double now)

    cdef double _time(self) except? -1

    cdef _record(self, outcome, double at, note, fault)
