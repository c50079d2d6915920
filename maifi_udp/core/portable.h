/* What the core wants of a compiler beyond standard C, and plain forms for one that lacks it, as
 * MSVC does. Define MAIFI_PORTABLE to get those anywhere. The tests hold the two equal. */
#ifndef MAIFI_PORTABLE_H
#define MAIFI_PORTABLE_H
#include <stdint.h>

#if defined(__GNUC__) && defined(__SIZEOF_INT128__) && !defined(MAIFI_PORTABLE)

#define MAIFI_INLINE static inline __attribute__((always_inline))
#define MAIFI_UNROLL _Pragma("GCC unroll 25")

/* The low half of a * b + c + *high, whose high half goes into *high. It cannot overflow. */
MAIFI_INLINE uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t *high) {
    unsigned __int128 whole = (unsigned __int128)a * b + c + *high;
    *high = (uint64_t)(whole >> 64);
    return (uint64_t)whole;
}

/* Adds a * b to *sum, and says whether that overflowed. */
MAIFI_INLINE int add_product(uint64_t *sum, uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) | __builtin_add_overflow(*sum, product, sum);
}

/* The place of the lowest bit that is set. There must be one. */
MAIFI_INLINE int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }

#else

#define MAIFI_INLINE static inline
#define MAIFI_UNROLL

MAIFI_INLINE uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t *high) {
    const uint64_t half = 0xFFFFFFFF;
    uint64_t low = (a & half) * (b & half) + (c & half) + (*high & half);
    uint64_t first = (a >> 32) * (b & half) + (low >> 32) + (c >> 32);
    uint64_t second = (a & half) * (b >> 32) + (first & half) + (*high >> 32);
    *high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    return second << 32 | (low & half);
}

MAIFI_INLINE int add_product(uint64_t *sum, uint64_t a, uint64_t b) {
    uint64_t high = 0;
    *sum = multiply_add(a, b, *sum, &high);
    return high != 0;
}

MAIFI_INLINE int lowest_bit(uint64_t bits) {
    int place = 0;
    for (int width = 32; width; width /= 2) {
        int skipped = bits << (64 - width) ? 0 : width;
        bits >>= skipped, place += skipped;
    }
    return place;
}

#endif
#endif
