# Memory that is taken piece by piece and given back all at once.

cdef extern from *:
    """
    /* AddressSanitizer sees an overrun only if each piece is an allocation of its own. */
    #ifdef __SANITIZE_ADDRESS__
    #define CHUNK_BYTES 0
    #else
    #define CHUNK_BYTES 65536
    #endif
    """
    const size_t CHUNK_BYTES


@cython.final
cdef class Arena:
    # Each chunk starts with a pointer to the one before.
    cdef void **_chunk
    cdef char *_free
    cdef size_t _left

    def __dealloc__(self):
        cdef void **chunk
        while self._chunk != NULL:
            chunk, self._chunk = self._chunk, <void **> self._chunk[0]
            PyMem_RawFree(chunk)

    cdef void *zeros(self, size_t count, size_t each) except NULL:
        return memset(self.take(count, each), 0, count * each)

    cdef void *take(self, size_t count, size_t each) except NULL:
        """It is not cleared, so the part that is never used costs nothing."""
        cdef size_t size = (count * each + 8) & ~<size_t> 7
        cdef void **chunk
        if size > self._left:
            chunk = <void **> PyMem_RawMalloc(8 + size + CHUNK_BYTES)
            if chunk == NULL:
                raise MemoryError
            chunk[0], self._chunk = self._chunk, chunk
            self._free, self._left = <char *> chunk + 8, size + CHUNK_BYTES
        self._free += size
        self._left -= size
        return self._free - size
