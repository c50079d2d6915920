from maifi_udp.sdk.link cimport Link

cdef object GameInfo, NewGame, encode_request, _decode_reply

cdef class Conversation:
    cdef readonly double wake_at
    cdef readonly bint answered
    cdef Link _link
    cdef object _server, _session, _id, _answered_id, _cookie, _after, _request
    cdef bytes _datagram
    cdef double _timeout, _wait, _give_up_at, _sent_at, _told_to_wait_at
    cdef Py_ssize_t _sends
    cdef bint _small_replies_come

    cpdef begin(self, request, double now)

    cpdef due(self, double now)

    cpdef receive(self, datagram, double now)

    cdef _note_the_reply(self, reply, double now)

    cdef _wait_on(self, double now)

    cdef _send_afresh(self, double now)
