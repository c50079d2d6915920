import cython

from maifi_udp.game.board cimport Board
from maifi_udp.service.session cimport Session

cdef class HeldSession

cdef class Queue:
    cdef readonly double timeout
    cdef readonly Py_ssize_t length, cells
    cdef readonly HeldSession oldest, newest

    cdef append(self, HeldSession session)

    @cython.locals(older=HeldSession, newer=HeldSession)
    cdef remove(self, HeldSession session)

cdef class HeldSession(Session):
    cdef readonly double seen
    cdef readonly Queue queue, resting_queue
    cdef readonly HeldSession older, newer
    cdef readonly object key, untrusted_source
    cdef readonly Py_ssize_t label, cells

cdef class SessionTable:
    cdef readonly dict by_key
    cdef readonly Queue under_way
    cdef Queue _resting_names, _resting_addresses
    cdef tuple _queues
    cdef dict _by_source
    cdef object _max_sessions, _max_cells
    cdef Py_ssize_t _labels_given

    @cython.locals(session=HeldSession)
    cpdef HeldSession find(self, key, double now)

    @cython.locals(displaced=HeldSession)
    cpdef hold(self, HeldSession session, Py_ssize_t cells, double now)

    @cython.locals(board=Board, queue=Queue)
    cdef note_request(self, HeldSession session, double now)

    cpdef drop(self, HeldSession session)

    @cython.locals(queue=Queue)
    cpdef expire(self, double now, most)

    @cython.locals(named=HeldSession, unnamed=HeldSession, oldest=HeldSession)
    cdef _make_room(self, HeldSession session, Py_ssize_t cells, double now)

cdef HeldSession _oldest_but(HeldSession spared, Queue queue)
