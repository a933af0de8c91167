/* tests/unit/scan_random.h: seeded choices for the scan's property tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/compare.h"
#include "base/simd.h"

static uint64_t random_counter;

static inline uint32_t random_below(size_t limit)
{
    return (uint32_t)(hash_mix(hash_mix(HASH_SEED, ++random_counter), HASH_SEED) % limit);
}

static inline bool one_in(size_t chances)
{
    return random_below(chances) == 0;
}

#define PICK(array) ((array)[random_below(COUNT_OF(array))])

/* Runs `test` with the same choices on every instruction set that this processor has. */
static inline void on_every_instruction_set(void (*test)(void))
{
    for (SimdLevel level = SIMD_SCALAR; level <= SIMD_AVX512; level++) {
        if (!simd_supported(level))
            continue;
        simd_level = level;
        random_counter = 0;
        test();
    }
}
