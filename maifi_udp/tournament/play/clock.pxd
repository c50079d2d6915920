import cython

cdef double _LONGEST_SEND_SECONDS

cdef class BotClock:
    cdef readonly double now, corrections, cpu_seconds, quickest_turn
    cdef public object stamps
    cdef public bint turn_is_over
    cdef object _read, _wall
    cdef double _stretch, _counted_to, _picked_up_at, _settled_at, _read_at, _running_at
    cdef double _turns, _ran, _waited, _paused, _min_turn, _turn_began
    cdef bint _shares_a_core, _is_partial, _is_settled, _seat_was_needed, _gives_time_back

    @cython.locals(picked_up_at=double, arrived_at=double)
    cpdef double at_request(self) except? -1

    cpdef end_the_turn(self)

    @cython.locals(correction=double)
    cpdef double settle(self) except? -1

    @cython.locals(at_most=double)
    cpdef bint has_reached(self, double deadline) except -1

    @cython.locals(sending_at=double, sent_at=double)
    cdef _leave_out_the_seats_part(self, double arrived_at)

    @cython.locals(ran=double, waited=double, longest_wait=double, seat_waited=double,
                   is_partial=bint, now=double, gap=double)
    cdef double _take_reading(self) except? -1

    @cython.locals(floor=double, excused=double)
    cdef double _charge(self, double turns, double doubt) except? -1
