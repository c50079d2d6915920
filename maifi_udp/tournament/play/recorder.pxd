import cython

cdef dict _ACTION_NUMBERS

cdef class Recorder:
    cdef Py_ssize_t _origin, _stride, _request, _last_settled
    cdef readonly Py_ssize_t moves
    cdef bytearray _trail
    cdef list _times, _first_moves, _opens
    cdef dict _marks

    cpdef add(self, Py_ssize_t request, double at, action, Py_ssize_t cell)

    @cython.locals(start=Py_ssize_t, base=double, earlier=double, settled=double, newest=double)
    cpdef correct(self, double at, double correction)

    @cython.locals(
        dealt_at=double, requests=bytearray, place=Py_ssize_t, whole=cython.longlong,
        before=cython.longlong, opened=cython.longlong, slowest=cython.longlong,
        micros=cython.longlong,
    )
    cpdef finish(self, record, double at)

    cdef _keep_marks(self, double now)

    @cython.locals(place=Py_ssize_t)
    cdef _keep(self, Py_ssize_t request, double at, action, Py_ssize_t cell)

cdef long long _in_micros(double seconds) except? -1

cdef _pack(bytearray packed, long long number)
