import cython

from maifi_udp.service.table cimport HeldSession, SessionTable

cdef class GameService:
    cdef readonly SessionTable table
    cdef readonly object settings, dealer
    cdef object _untrusted_source
    cdef dict _sessions

    @cython.locals(session=HeldSession)
    cpdef bytes handle(self, request, client, double now)
