import cython

cdef double _SHORTEST_WAIT, _WAIT, _WAIT_AFTER_SPARES, _SPACING, _SHORTEST_SPACING

cdef class Link:
    cdef readonly Py_ssize_t spares
    cdef readonly double spacing, wait, round_trip
    cdef Py_ssize_t _requests_with_spares, _replies_missing
    cdef double _took
    cdef bint _was_repeated, _spares_would_pay

    @cython.locals(spares=Py_ssize_t)
    cpdef note_reply(self, Py_ssize_t sends, double took)

    cpdef note_another_reply(self)

    cpdef close_the_account(self)

    @cython.locals(known=double)
    cdef _learn(self, double sample)

    @cython.locals(wait=double)
    cdef _set_the_waits(self)
