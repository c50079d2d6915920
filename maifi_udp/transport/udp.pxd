from maifi_udp.transport.cookies cimport CookieGate
from maifi_udp.transport.traffic cimport Traffic

cdef class _Responder:
    cdef CookieGate _gate
    cdef Traffic _traffic
    cdef object _decode_tidy, _decode, _handle, _untrusted_source, _last_trusted, _clock, _sendto

    cdef bint _is_trusted(self, addr) except -1
