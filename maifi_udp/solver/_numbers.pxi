# Whole numbers of a fixed number of 64-bit limbs, least first. The caller leaves them enough room.

cdef extern from "core/portable.h":
    bint add_product(uint64_t *sum, uint64_t a, uint64_t b) noexcept
    uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t *high) noexcept


cdef inline void add_multiple(uint64_t *total, const uint64_t *number, uint64_t times, int limbs) noexcept:
    cdef uint64_t carry = 0
    cdef int limb
    if times:
        for limb in range(limbs):
            total[limb] = multiply_add(number[limb], times, total[limb], &carry)


cdef inline void divide(uint64_t *number, uint32_t divisor, int limbs) noexcept:
    cdef uint64_t high, low, remainder = 0
    cdef int limb
    for limb in reversed(range(limbs)):
        if remainder or number[limb]:
            high = remainder << 32 | number[limb] >> 32
            low = high % divisor << 32 | <uint32_t> number[limb]
            number[limb] = high // divisor << 32 | low // divisor
            remainder = low % divisor


cdef inline bint is_less(const uint64_t *a, const uint64_t *b, int limbs) noexcept:
    cdef int limb
    for limb in reversed(range(limbs)):
        if a[limb] != b[limb]:
            return a[limb] < b[limb]
    return False


cdef inline bint is_zero(const uint64_t *number, int limbs) noexcept:
    cdef int limb
    for limb in range(limbs):
        if number[limb]:
            return False
    return True


cdef object as_int(const uint64_t *number, int limbs):
    cdef bytes digits = PyBytes_FromStringAndSize(NULL, 8 * limbs)
    cdef char *out = PyBytes_AS_STRING(digits)
    cdef int place
    for place in range(8 * limbs):
        out[place] = <char> (number[place >> 3] >> 8 * (place & 7))
    return _from_bytes(digits, "little")


cdef set_binomial(uint64_t *number, int cells, int mines, int limbs):
    """The number must be 0."""
    cdef bytes digits = _binomial_bytes(cells, mines, limbs)
    cdef const unsigned char *source = digits
    cdef int place
    for place in range(8 * limbs):
        number[place >> 3] |= <uint64_t> source[place] << 8 * (place & 7)


cdef object _from_bytes = int.from_bytes


@lru_cache(maxsize=256)
def _binomial_bytes(cells, mines, limbs):
    return comb(cells, mines).to_bytes(8 * limbs, "little")
