from maifi_udp.service.session cimport Session
from maifi_udp.tournament.play.recorder cimport Recorder

cdef class Seat:
    cdef readonly object games, handler, board, ended_at
    cdef readonly bint x_is_row, opened_a_cell
    cdef Session _session
    cdef Recorder _recorder
    cdef object _deck, _last_dealt, _name, _size_hint, _on_record, _before_deal
    cdef double _move_time, _game_time, _deadline, _game_deadline, _dealt_at, _opened_at, _slowest
    cdef Py_ssize_t _requests
    cdef bint _is_stuck

    cpdef moved(self, action, Py_ssize_t cell, double now)
