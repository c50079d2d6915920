# cython: boundscheck=False, wraparound=False, cdivision=True
"""The twin of pump.py, for Linux.

It raises no exception for an empty socket, and makes an address's tuple only once. A lone client is
served with one system call each way. Once datagrams queue up, they are read and answered in batches.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcmp, memcpy, memmove
from posix.time cimport CLOCK_MONOTONIC, CLOCK_REALTIME, clock_gettime, timespec
from posix.uio cimport iovec

cdef extern from "<arpa/inet.h>":
    enum:
        AF_INET, AF_INET6, INET6_ADDRSTRLEN, IPPROTO_IP, MSG_DONTWAIT, SOL_SOCKET
    ctypedef unsigned int socklen_t
    struct sockaddr:
        pass
    struct in6_addr:
        pass
    struct in_addr:
        pass
    struct sockaddr_in:
        in_addr sin_addr
    struct sockaddr_in6:
        uint16_t sin6_family, sin6_port
        uint32_t sin6_flowinfo, sin6_scope_id
        in6_addr sin6_addr
    struct msghdr:
        void *msg_name
        socklen_t msg_namelen
        iovec *msg_iov
        size_t msg_iovlen
        void *msg_control
        size_t msg_controllen
    struct mmsghdr:
        msghdr msg_hdr
        unsigned int msg_len
    struct cmsghdr:
        int cmsg_level
    struct in_pktinfo:
        int ipi_ifindex
    struct in6_pktinfo:
        unsigned int ipi6_ifindex
    cmsghdr *CMSG_FIRSTHDR(msghdr *)
    void *CMSG_DATA(cmsghdr *)
    size_t CMSG_SPACE(size_t)
    ssize_t recvfrom(int, void *, size_t, int, sockaddr *, socklen_t *)
    ssize_t recvmsg(int, msghdr *, int)
    int recvmmsg(int, mmsghdr *, unsigned int, int, timespec *)
    ssize_t sendto(int, const void *, size_t, int, const sockaddr *, socklen_t)
    ssize_t sendmsg(int, const msghdr *, int)
    int sendmmsg(int, mmsghdr *, unsigned int, int)
    const char *inet_ntop(int, const void *, char *, socklen_t)
    uint16_t ntohs(uint16_t)
    uint32_t ntohl(uint32_t)

cdef extern from "<poll.h>" nogil:
    enum: POLLIN
    struct pollfd:
        int fd
        short events, revents
    int poll(pollfd *, unsigned long, int)

cdef enum:
    NAP_MILLISECONDS = 5
    BATCH = 16
    # This many in a row, with the socket never empty between them, mean that there is a queue.
    QUEUE_SHOWS_AFTER = 3
    RECEIVE_BYTES = 65536
    CONTROL_WORDS = 12
    ADDRESSES_KEPT = 1024

# Replies wait for the rest of their batch, but not for a slow request in it.
cdef double LONGEST_HOLD_SECONDS = 100e-6


cdef struct Peer:
    # An IPv4 address takes up only the start of it.
    sockaddr_in6 address
    size_t control[CONTROL_WORDS]
    double arrived_at


cdef struct Arrival:
    Peer peer
    socklen_t address_size
    size_t control_size


cdef class Pump:
    cdef readonly double behind_seconds, arrived_at, sending_at, sent_at
    cdef public int naps_beside
    cdef int _fd
    cdef bint _pktinfo, _is_stamped, _has_control
    cdef object _sock, _received
    cdef char *_buffers
    cdef Peer _peers[BATCH]
    cdef iovec _in_parts[BATCH]
    cdef iovec _out_parts[BATCH]
    cdef mmsghdr _in[BATCH]
    cdef mmsghdr _out[BATCH]
    cdef int _read, _handed_on, _in_a_row, _held_count
    # The replies in `_out`, which this keeps alive.
    cdef list _held
    # The tuple of the address whose datagram is being handled.
    cdef object _asker
    cdef sockaddr_in6 _known[ADDRESSES_KEPT]
    cdef list _known_tuples

    def __cinit__(self, sock, received, *, pktinfo, stamped=False):
        self._sock, self._fd, self._received, self._pktinfo = sock, sock.fileno(), received, pktinfo
        self.naps_beside = -1
        self._is_stamped, self._has_control = stamped, pktinfo or stamped
        self._held, self._known_tuples = [None] * BATCH, [None] * ADDRESSES_KEPT
        self._buffers = <char *> PyMem_RawMalloc(BATCH * RECEIVE_BYTES)
        if self._buffers == NULL:
            raise MemoryError
        cdef int slot
        for slot in range(BATCH):
            self._in_parts[slot].iov_base = self._buffers + slot * RECEIVE_BYTES
            self._in_parts[slot].iov_len = RECEIVE_BYTES
            self._in[slot].msg_hdr.msg_name = &self._peers[slot].address
            self._in[slot].msg_hdr.msg_iov = &self._in_parts[slot]
            self._in[slot].msg_hdr.msg_iovlen = 1
            self._in[slot].msg_hdr.msg_control = self._peers[slot].control if self._has_control else NULL

    def __dealloc__(self):
        PyMem_RawFree(self._buffers)

    @property
    def has_backlog(self):
        return self._handed_on < self._read

    def sendto(self, data, address):
        if address is self._asker and address is not None and type(data) is bytes:
            self._answer(data)
            return
        self._flush()
        try:
            self._sock.sendto(data, address)
        except OSError:
            pass

    def arrival(self):
        if not self._handed_on:
            raise ValueError("there is no datagram in hand")
        return self._packed(self._handed_on - 1)

    def send_back(self, bytes data not None, address, bytes packed not None):
        cdef Arrival arrival = _unpacked(packed)
        cdef iovec part
        cdef msghdr reply = self._in[0].msg_hdr
        part.iov_base, part.iov_len = PyBytes_AS_STRING(data), len(data)
        reply.msg_iov = &part
        reply.msg_name, reply.msg_namelen = &arrival.peer.address, arrival.address_size
        reply.msg_control, reply.msg_controllen = arrival.peer.control, arrival.control_size
        _leave_by_any_interface(&reply)
        self.sending_at = _now()
        sendmsg(self._fd, &reply, MSG_DONTWAIT)
        self.sent_at = _now()

    def run(self, double turn_seconds, double patience):
        cdef double now = _now()
        cdef double turn_ends = now + turn_seconds, give_up_at = now + patience, flushed_at = now
        cdef double empty_at = now
        cdef Py_ssize_t served = 0
        try:
            while now < turn_ends:
                if self._handed_on < self._read or self._fill():
                    self._hand_on()
                    served += 1
                    now = _now()
                    if self._handed_on == self._read or now - flushed_at > LONGEST_HOLD_SECONDS:
                        self._flush()
                        flushed_at = now
                    give_up_at = now + patience
                else:
                    now = flushed_at = empty_at = _now()
                    if now >= give_up_at and not self._nap():
                        return served, True
            self.behind_seconds = now - empty_at
            return served, False
        finally:
            self._flush()

    def take(self, Py_ssize_t most):
        cdef list taken = []
        cdef int slot
        while self._handed_on < self._read or (len(taken) < most and self._fill()):
            slot = self._handed_on
            self._handed_on += 1
            taken.append((
                PyBytes_FromStringAndSize(self._buffers + slot * RECEIVE_BYTES, self._in[slot].msg_len),
                self._tuple_of(&self._peers[slot].address, self._in[slot].msg_hdr.msg_namelen),
                self._packed(slot),
            ))
        return taken

    def hand_on(self, data, address, bytes packed not None):
        if self._handed_on < self._read:
            raise ValueError("hand on only with no backlog")
        cdef Arrival arrival = _unpacked(packed)
        # It is put back as a batch of one, so that its reply goes out as any other does.
        self._peers[0] = arrival.peer
        self._in[0].msg_hdr.msg_namelen = arrival.address_size
        self._in[0].msg_hdr.msg_controllen = arrival.control_size
        self._read = self._handed_on = 1
        self._asker, self.arrived_at = address, arrival.peer.arrived_at
        try:
            self._received(data, address)
        finally:
            self._asker = None

    cdef bytes _packed(self, int slot):
        cdef Arrival arrival
        arrival.peer = self._peers[slot]
        arrival.address_size = self._in[slot].msg_hdr.msg_namelen
        arrival.control_size = self._in[slot].msg_hdr.msg_controllen
        return PyBytes_FromStringAndSize(<char *> &arrival, sizeof(Arrival))

    cdef bint _nap(self) noexcept:
        cdef pollfd[2] wanted
        if self.naps_beside < 0:
            return False
        wanted[0].fd, wanted[1].fd = self._fd, self.naps_beside
        wanted[0].events = wanted[1].events = POLLIN
        with nogil:
            woken_by = poll(wanted, 2, NAP_MILLISECONDS)
        return woken_by == 1 and wanted[0].revents == POLLIN

    cdef bint _fill(self) noexcept:
        cdef int slot, wanted = BATCH if self._in_a_row >= QUEUE_SHOWS_AFTER else 1
        cdef msghdr *first = &self._in[0].msg_hdr
        cdef ssize_t size
        for slot in range(wanted):
            self._in[slot].msg_hdr.msg_namelen = sizeof(sockaddr_in6)
            self._in[slot].msg_hdr.msg_controllen = sizeof(size_t) * CONTROL_WORDS * self._has_control
        if wanted > 1:
            self._read = max(recvmmsg(self._fd, self._in, wanted, MSG_DONTWAIT, NULL), 0)
            self._in_a_row = QUEUE_SHOWS_AFTER if self._read > 1 else self._read
        else:
            if self._has_control:
                size = recvmsg(self._fd, first, MSG_DONTWAIT)
            else:
                size = recvfrom(
                    self._fd, self._buffers, RECEIVE_BYTES, MSG_DONTWAIT,
                    <sockaddr *> first.msg_name, &first.msg_namelen,
                )
            self._in[0].msg_len = size
            self._read = size >= 0
            self._in_a_row = self._in_a_row + 1 if self._read else 0
        if self._is_stamped:
            for slot in range(self._read):
                self._peers[slot].arrived_at = _take_stamp(&self._in[slot].msg_hdr)
        self._handed_on = 0
        return self._read > 0

    cdef _hand_on(self):
        cdef int slot = self._handed_on
        self._handed_on += 1
        data = PyBytes_FromStringAndSize(self._buffers + slot * RECEIVE_BYTES, self._in[slot].msg_len)
        self._asker = self._tuple_of(&self._peers[slot].address, self._in[slot].msg_hdr.msg_namelen)
        self.arrived_at = self._peers[slot].arrived_at
        try:
            self._received(data, self._asker)
        finally:
            self._asker = None

    cdef _tuple_of(self, sockaddr_in6 *address, socklen_t size):
        cdef const uint32_t *words = <uint32_t *> address
        cdef uint32_t host = words[1] if address.sin6_family == AF_INET else words[5]
        cdef int place = <uint32_t> ((host ^ address.sin6_port) * 2654435761u) >> 16 & (ADDRESSES_KEPT - 1)
        if memcmp(&self._known[place], address, size):
            self._known_tuples[place] = _as_tuple(address)
            memcpy(&self._known[place], address, size)
        return self._known_tuples[place]

    cdef _answer(self, bytes data):
        if self._held_count == BATCH:
            self._flush()
        cdef int place = self._held_count
        cdef msghdr *reply = &self._out[place].msg_hdr
        self._held[place] = data
        self._held_count += 1
        self._out_parts[place].iov_base = PyBytes_AS_STRING(data)
        self._out_parts[place].iov_len = len(data)
        reply[0] = self._in[self._handed_on - 1].msg_hdr
        reply.msg_iov = &self._out_parts[place]
        _leave_by_any_interface(reply)
        if self._read == 1 or self._is_stamped:  # Each reply's own time of sending is wanted then.
            self._flush()

    cdef _flush(self):
        cdef int sent = 0, count = self._held_count
        cdef msghdr *only = &self._out[0].msg_hdr
        if not count:
            return
        if self._is_stamped:
            self.sending_at = _now()
        if count == 1 and not self._pktinfo:
            sendto(
                self._fd, only.msg_iov.iov_base, only.msg_iov.iov_len, MSG_DONTWAIT,
                <sockaddr *> only.msg_name, only.msg_namelen,
            )
        else:
            while sent < count:  # It stops at a reply that fails, which is then dropped.
                sent += max(sendmmsg(self._fd, self._out + sent, count - sent, MSG_DONTWAIT), 1)
        if self._is_stamped:
            self.sent_at = _now()
        for sent in range(count):
            self._held[sent] = None
        self._held_count = 0


cdef tuple _as_tuple(sockaddr_in6 *address):
    """As `socket.recvfrom` would give it."""
    cdef char[INET6_ADDRSTRLEN] host
    cdef int port = ntohs(address.sin6_port)
    if address.sin6_family == AF_INET:
        inet_ntop(AF_INET, &(<sockaddr_in *> address).sin_addr, host, sizeof(host))
        return host.decode("ascii"), port
    inet_ntop(AF_INET6, &address.sin6_addr, host, sizeof(host))
    return host.decode("ascii"), port, ntohl(address.sin6_flowinfo), address.sin6_scope_id


cdef Arrival _unpacked(bytes packed) except *:
    cdef Arrival arrival
    if len(packed) != sizeof(Arrival):
        raise ValueError("this is no arrival of a pump")
    memcpy(&arrival, PyBytes_AS_STRING(packed), sizeof(Arrival))
    return arrival


cdef inline void _leave_by_any_interface(msghdr *reply) noexcept:
    """Keep the address and clear the interface: the way back may differ from the way in."""
    cdef cmsghdr *arrival = CMSG_FIRSTHDR(reply)
    if arrival != NULL and arrival.cmsg_level == IPPROTO_IP:
        (<in_pktinfo *> CMSG_DATA(arrival)).ipi_ifindex = 0
    elif arrival != NULL:
        (<in6_pktinfo *> CMSG_DATA(arrival)).ipi6_ifindex = 0


cdef double _take_stamp(msghdr *request) noexcept:
    """The kernel's stamp is a time of day, so only its age is used.

    It comes first, and is taken out, since the reply is made from this header.
    """
    cdef cmsghdr *control = CMSG_FIRSTHDR(request)
    cdef timespec stamp, today
    cdef size_t size = CMSG_SPACE(sizeof(timespec))
    if control == NULL or control.cmsg_level != SOL_SOCKET or request.msg_controllen < size:
        return _now()
    memcpy(&stamp, CMSG_DATA(control), sizeof(timespec))
    request.msg_controllen -= size
    memmove(control, <char *> control + size, request.msg_controllen)
    clock_gettime(CLOCK_REALTIME, &today)
    return _now() - max(0.0, today.tv_sec - stamp.tv_sec + (today.tv_nsec - stamp.tv_nsec) * 1e-9)


cdef inline double _now() noexcept:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + time.tv_nsec * 1e-9
