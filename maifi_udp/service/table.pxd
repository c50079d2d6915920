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
    cdef public double seen
    cdef readonly Queue queue, resting_queue
    cdef readonly HeldSession older, newer
    cdef readonly object key, opener, untrusted_source, holder
    cdef public object last_result
    cdef public Py_ssize_t label, cells, won, lost

cdef class SessionTable:
    cdef readonly dict by_key, by_label
    cdef readonly Queue under_way
    cdef Queue _resting_names, _resting_addresses
    cdef tuple _queues
    cdef dict _by_source
    cdef object _max_sessions, _max_cells
    cdef object _holdings
    cdef public list dropped
    cdef public Py_ssize_t labels_given

    @cython.locals(session=HeldSession)
    cpdef HeldSession find(self, key, double now)

    @cython.locals(displaced=HeldSession)
    cpdef hold(self, HeldSession session, Py_ssize_t cells, double now)

    cpdef put(self, HeldSession session)

    @cython.locals(queue=Queue)
    cdef note_request(self, HeldSession session, double now)

    @cython.locals(board=Board)
    cdef Queue _queue_for(self, HeldSession session)

    @cython.locals(is_alone=bint)
    cdef _count_in(self, HeldSession session)

    cdef _count_out(self, HeldSession session)

    cpdef drop(self, HeldSession session)

    @cython.locals(queue=Queue)
    cpdef expire(self, double now, most)

    cdef _make_room(self, HeldSession session, Py_ssize_t cells, double now)

cdef HeldSession _oldest_but(HeldSession spared, Queue queue)
