import cython

from maifi_udp.game.board cimport Board
from maifi_udp.service.table cimport HeldSession, SessionTable

cdef object _WON

cdef class ServerDealer:
    cdef readonly object rules, auto_deal, x_is_row, results
    cdef object _settings, _resolve_again
    cdef SessionTable _table
    cdef bint _is_verbose

    cpdef tuple deal(self, HeldSession session, request, double now)

    cpdef ended(self, HeldSession session, Board board, double now)

    cdef tuple _read(self, request)

cdef class GameService:
    cdef readonly SessionTable table
    cdef readonly object settings, dealer
    cdef public object identity, shared_games
    cdef object _untrusted_source
    cdef dict _sessions

    @cython.locals(session=HeldSession)
    cpdef bytes handle(self, request, client, double now)
