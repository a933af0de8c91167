/* udf/aggregates/select.c: each round spreads the candidates evenly over 256 buckets between the least and
 * the greatest, counts them, and keeps the bucket that holds the wanted place. That settles eight bits or
 * more, and no branch depends on a value. */
#include "udf/aggregates/select.h"

#include "base/simd.h"

#define BUCKET_BITS 8
#define FEW 24 /* Up to here, comparing every pair beats another round. */

typedef struct Bounds {
    uint64_t least, greatest;
} Bounds;

SIMD_KERNEL(Bounds, bounds_of, (const uint64_t *ranks, uint32_t count), (ranks, count))
{
    uint64_t least = UINT64_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, ranks[i]);
        greatest = MAX(greatest, ranks[i]);
    }
    return (Bounds){ least, greatest };
}

/* The value at place k is the greatest of those that at most k values lie below. */
SIMD_KERNEL(Bounds, select_among_few, (const uint64_t *ranks, uint32_t count, uint32_t low, uint32_t high),
            (ranks, count, low, high))
{
    Bounds pair = { 0, 0 };
    for (size_t i = 0; i < count; i++) {
        uint64_t below = 0;
        for (size_t other = 0; other < count; other++)
            below += ranks[other] < ranks[i];
        uint64_t for_low = ranks[i] & -(uint64_t)(below <= low),
                 for_high = ranks[i] & -(uint64_t)(below <= high);
        pair = (Bounds){ MAX(pair.least, for_low), MAX(pair.greatest, for_high) };
    }
    return pair;
}

/* The greatest value below `cut`, and the least of the others. */
SIMD_KERNEL(Bounds, neighbours_of, (const uint64_t *ranks, uint32_t count, uint64_t cut), (ranks, count, cut))
{
    uint64_t up = UINT64_MAX, down = 0; /* Distances from `cut` wrap, which puts each side at one end. */
    for (size_t i = 0; i < count; i++) {
        up = MIN(up, ranks[i] - cut);
        down = MAX(down, ranks[i] - cut);
    }
    return (Bounds){ cut + down, cut + up };
}

static void keep_bucket(const uint64_t *ranks, uint32_t count, uint64_t start, uint64_t size, uint64_t *kept)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = ranks[i];
        *kept = rank;
        kept += rank - start < size;
    }
}

static Bounds select_places(const uint64_t *ranks, uint32_t count, uint32_t low, uint32_t high,
                            uint64_t *spare)
{
    while (count > FEW) {
        Bounds bounds = bounds_of(ranks, count);
        if (bounds.least == bounds.greatest)
            return bounds;
        unsigned shift = MAX(bit_width(bounds.greatest - bounds.least), BUCKET_BITS) - BUCKET_BITS;
        uint32_t sizes[1 << BUCKET_BITS] = { 0 }, bucket = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            sizes[(ranks[i] - bounds.least) >> shift]++;
        for (; low >= sizes[bucket]; bucket++) {
            low -= sizes[bucket];
            high -= sizes[bucket];
        }
        uint64_t size = UINT64_C(1) << shift, start = bounds.least + bucket * size;
        if (high >= sizes[bucket])
            return neighbours_of(ranks, count, start + size);
        keep_bucket(ranks, count, start, MIN(size - 1, bounds.greatest - start) + 1, spare);
        ranks = spare;
        count = sizes[bucket];
    }
    return select_among_few(ranks, count, low, high);
}

void select_pair(const uint64_t *ranks, uint32_t count, uint32_t low, uint32_t high, uint64_t *spare,
                 uint64_t pair[2])
{
    Bounds found = select_places(ranks, count, low, high, spare);
    pair[0] = found.least;
    pair[1] = found.greatest;
}
