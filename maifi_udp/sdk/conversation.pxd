import cython

cdef class Conversation:
    cdef readonly double wake_at
    cdef readonly bint answered
    cdef object _server, _session, _id, _cookie, _round_trip, _after, _repeated, _request
    cdef bytes _datagram
    cdef double _timeout, _wait, _first_wait, _give_up_at, _sent_at, _told_to_wait_at
    cdef Py_ssize_t _sends

    cpdef begin(self, request, double now)

    cpdef due(self, double now)

    cpdef receive(self, datagram, double now)

    cdef _wait_on(self, double now)

    cdef _send_afresh(self, double now)

    @cython.locals(known=double)
    cdef _learn_round_trip(self, double sample)
