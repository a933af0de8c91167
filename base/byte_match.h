/* base/byte_match.h: finds a byte among many without a branch or a call, with what every CPU has. */
#pragma once

#include "base/common.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#define HIGH_BITS UINT64_C(0x8080808080808080)
#define EACH_BYTE UINT64_C(0x0101010101010101)

/* Bit i is set if bytes[i] is `wanted`, for 16 bytes. */
static inline uint32_t match_sixteen(const char *bytes, char wanted)
{
#if defined(__x86_64__)
    return (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes), _mm_set1_epi8(wanted)));
#else
    uint32_t mask = 0;
    for (unsigned half = 0; half < 16; half += 8) {
        uint64_t differs = load_word(bytes + half) ^ EACH_BYTE * (uint8_t)wanted;
        uint64_t equal = ~(((differs & ~HIGH_BITS) + ~HIGH_BITS) | differs) & HIGH_BITS;
        mask |= (uint32_t)((equal >> 7) * UINT64_C(0x0102040810204080) >> 56) << half;
    }
    return mask;
#endif
}

static inline uint64_t match_sixty_four(const char *bytes, char wanted)
{
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (unsigned at = 0; at < 64; at += 16)
        mask |= (uint64_t)match_sixteen(bytes + at, wanted) << at;
    return mask;
}
