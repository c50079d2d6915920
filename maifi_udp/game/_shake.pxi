# SHAKE-256 (FIPS 202), as a stream of 64-bit words.
#
# For an expert board, reaching OpenSSL through `hashlib` takes longer than the hashing does, and
# much longer while its code is not in the CPU's cache. The tests hold the two against each other.

cdef extern from "core/portable.h":
    """
    #define SHAKE_EACH(i, count) MAIFI_UNROLL for (int i = 0; i < count; i++)
    #define SHAKE_TURN(lane, bits) ((lane) << (bits) | (lane) >> (-(bits) & 63))

    static uint64_t shake_constants[24];

    /* The permutation, for one state or for several that lie side by side in vectors. */
    #define SHAKE_DEFINE(name, lane, attributes) \\
    attributes MAIFI_INLINE void \\
    name##_round(const lane *__restrict from, lane *__restrict to, uint64_t constant) { \\
        static const int turns[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43, \\
                                      25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14}; \\
        lane parity[5], change[5], row[5]; \\
        SHAKE_EACH(x, 5) parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20]; \\
        SHAKE_EACH(x, 5) change[x] = parity[(x + 4) % 5] ^ SHAKE_TURN(parity[(x + 1) % 5], 1); \\
        SHAKE_EACH(y, 5) { \\
            SHAKE_EACH(x, 5) { \\
                int column = (x + 3 * y) % 5, source = column + 5 * x; \\
                row[x] = SHAKE_TURN(from[source] ^ change[column], turns[source]); \\
            } \\
            SHAKE_EACH(x, 5) to[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]); \\
        } \\
        to[0] ^= constant; \\
    } \\
    attributes static void name(lane *lanes) { \\
        lane other[25]; \\
        for (int round = 0; round < 24; round += 2) { \\
            name##_round(lanes, other, shake_constants[round]); \\
            name##_round(other, lanes, shake_constants[round + 1]); \\
        } \\
    }
    #define SHAKE_PLAINLY
    SHAKE_DEFINE(shake_permute, uint64_t, SHAKE_PLAINLY)

    /* MinGW cannot align such vectors on its stack. */
    #if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32) && !defined(MAIFI_PORTABLE)
    typedef uint64_t shake_four __attribute__((vector_size(32), aligned(8), may_alias));
    SHAKE_DEFINE(shake_permute_vectors, shake_four, __attribute__((target("avx2"))))
    #define shake_has_vectors() __builtin_cpu_supports("avx2")
    #define shake_permute_four(lanes) shake_permute_vectors((shake_four *)(lanes))
    #else
    #define shake_has_vectors() 0
    #define shake_permute_four(lanes) ((void)0)
    #endif
    """
    bint shake_has_vectors() noexcept
    # Lane n of state s is at 4 * n + s. It needs `shake_has_vectors`.
    void shake_permute_four(uint64_t *lanes) noexcept
    uint64_t[24] shake_constants
    void shake_permute(uint64_t *lanes)

cdef enum:
    # The words that each permutation takes in, or gives out.
    RATE = 17


cdef void _make_round_constants() noexcept:
    cdef unsigned int bits = 1, step
    for step in range(24 * 7):
        shake_constants[step // 7] |= <uint64_t> (bits & 1) << ((1 << step % 7) - 1)
        bits = bits << 1 ^ (0x171 if bits & 0x80 else 0)


_make_round_constants()


cdef void _absorb(uint64_t *lanes, const unsigned char *text, Py_ssize_t size) noexcept:
    """After this, each `shake_permute` leaves the stream's next `RATE` words in the first lanes."""
    cdef Py_ssize_t taken, place = 0
    memset(lanes, 0, 25 * sizeof(uint64_t))
    for taken in range(size):
        lanes[place >> 3] ^= <uint64_t> text[taken] << 8 * (place & 7)
        place += 1
        if place == 8 * RATE:
            shake_permute(lanes)
            place = 0
    lanes[place >> 3] ^= <uint64_t> 0x1F << 8 * (place & 7)
    lanes[RATE - 1] ^= <uint64_t> 0x80 << 56
