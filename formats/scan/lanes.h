/* formats/scan/lanes.h: LANES words side by side, one for each row. A comparison gives all ones where it
 * holds. Define LANES and TARGET first. */
#pragma once

#include "formats/scan/kernels.h"

typedef int64_t Lanes __attribute__((vector_size(8 * LANES)));
typedef uint64_t UnsignedLanes __attribute__((vector_size(8 * LANES)));
typedef double DoubleLanes __attribute__((vector_size(8 * LANES)));
typedef uint8_t ByteLanes __attribute__((vector_size(8 * LANES)));

typedef struct WordPair {
    Lanes first, second;
} WordPair;

#define EVERY_BYTE(byte) ((int64_t)(UINT64_C(0x0101010101010101) * (uint8_t)(byte)))

/* Logical shifts by a constant. */
TARGET static ALWAYS_INLINE Lanes shifted_up(Lanes lanes, int bits)
{
    return (Lanes)((UnsignedLanes)lanes << bits);
}

TARGET static ALWAYS_INLINE Lanes shifted_down(Lanes lanes, int bits)
{
    return (Lanes)((UnsignedLanes)lanes >> bits);
}

TARGET static ALWAYS_INLINE Lanes lanes_of(int64_t value)
{
    return (Lanes){ 0 } + value;
}

TARGET static ALWAYS_INLINE Lanes choose(Lanes condition, Lanes then, Lanes otherwise)
{
    return (then & condition) | (otherwise & ~condition);
}

/* These wrap, since an odd field may hold any bytes. */
TARGET static ALWAYS_INLINE Lanes wrapping_sum(Lanes a, Lanes b)
{
    return (Lanes)((UnsignedLanes)a + (UnsignedLanes)b);
}

TARGET static ALWAYS_INLINE Lanes wrapping_product(Lanes a, Lanes b)
{
    return (Lanes)((UnsignedLanes)a * (UnsignedLanes)b);
}

/* Writes the positions of up to `count` set bits, and leaves the others in *mask. Without a branch for each
 * bit, it writes rubbish beyond the last. */
TARGET static ALWAYS_INLINE void store_some_positions(uint32_t *out, uint64_t *mask, uint32_t base, int count)
{
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        out[i] = base + (uint32_t)__builtin_ctzll(*mask | UINT64_C(1) << 63);
        *mask &= *mask - 1;
    }
}

TARGET static ALWAYS_INLINE void store_positions_by_bits(uint32_t *out, uint64_t mask, uint32_t base,
                                                         int step)
{
    do {
        store_some_positions(out, &mask, base, step);
        out += step;
    } while (mask);
}
