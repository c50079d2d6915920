cdef class Traffic:
    cdef public long long requests
    cdef readonly object errors, last_refusal
