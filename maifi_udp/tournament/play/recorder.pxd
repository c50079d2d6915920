cdef class Recorder:
    cdef Py_ssize_t _origin, _stride, _request, _first_move
    cdef double _dealt_at
    cdef object _micros, _micros_before
    cdef list _moves, _requests
    cdef dict _marks

    cpdef add(self, Py_ssize_t request, double now, action, Py_ssize_t cell)

    cdef _keep_marks(self)

    cdef _keep(self, Py_ssize_t request, double now, action, Py_ssize_t cell)

    cdef _end_request(self)
