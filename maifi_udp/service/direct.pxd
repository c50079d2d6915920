import cython

from maifi_udp.game.board cimport Board
from maifi_udp.service.session cimport Session

cdef object GameInfo, _layout_of
cdef dict _STATE_NAMES

cdef class DirectSession:
    cdef Session _session

    @cython.locals(session=Session, board=Board)
    cpdef handle(self, request)
