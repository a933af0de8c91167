/* base/compare.h: the one order and the one hash of values.
 * NaN equals itself and exceeds every number; -0.0 equals 0.0; in a list, NULL exceeds every value. */
#pragma once

#include "base/vector.h"

/* Compares two non-NULL values of `type`, given their addresses. Returns -1, 0 or 1. */
int compare_values(Type type, const void *a, const void *b);

/* An unsigned integer that orders as the double does. */
static inline uint64_t double_rank(double value)
{
    value += 0.0; /* Turns -0.0 into 0.0. */
    uint64_t bits = value != value ? UINT64_C(0x7FF8000000000000) : bits_of(value);
    return bits ^ ((uint64_t)((int64_t)bits >> 63) | UINT64_C(1) << 63);
}

#define HASH_SEED UINT64_C(0x243F6A8885A308D3)

/* Folds a word into a hash. All 64 bits of the result are usable. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    Uint128 product = (Uint128)(hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *bytes, size_t size);
/* Folds each row, NULL or not, into hashes[row]. Start them at HASH_SEED. Equal values hash alike. */
void hash_vector(const Vector *vector, uint32_t count, uint64_t *hashes);
