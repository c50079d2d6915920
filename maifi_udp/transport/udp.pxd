cdef class _Responder:
    cdef object _decode_tidy, _decode, _handle, _untrusted_source, _gate, _admits, _traffic
    cdef object _clock, _sendto
