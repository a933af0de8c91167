/* base/set_bits.h: lists the set bits of a byte by table, for processors that cannot compress a vector. */
#pragma once

#include "base/common.h"

/* For each byte, the numbers of its set bits, ascending. */
extern const uint32_t set_bits[256][8];

typedef uint32_t EightNumbers __attribute__((vector_size(sizeof set_bits[0]), aligned(sizeof(uint32_t))));

/* Writes eight numbers, of which the first are the base plus those of the set bits, and returns the end of
 * these. Moves the base, which is the same in every lane, on to the next byte. */
static ALWAYS_INLINE uint32_t *store_set_bits(uint32_t *out, uint8_t bits, EightNumbers *base)
{
    *(EightNumbers *)out = *(const EightNumbers *)set_bits[bits] + *base;
    *base += 8;
    return out + __builtin_popcount(bits);
}
