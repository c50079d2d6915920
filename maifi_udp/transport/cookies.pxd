cdef class CookieGate:
    cdef double _period, _rotate_at, _clock_offset
    cdef bytes _key, _current, _previous
    cdef dict _proven

    cpdef bint admits(self, cookie, address, double now) except -1
