cdef class Patience:
    cdef readonly double seconds
    cdef double _poll_seconds
    cdef int _back_off, _sleeps_left
