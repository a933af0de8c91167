/* runtime/join/ranges.h: finds the rows of one key that may meet a join's bounds, without trying them all.
 *
 * Each value gets a rank that never contradicts its order, turned so that a bound reads "the right rank is at
 * most the left one". A key's rows are sorted by the first bound's ranks, so a binary search cuts off those
 * that fail it. A tree of minima over the second bound's ranks skips those that fail that. For
 * `x BETWEEN low AND high` the rows are sorted by low, and the tree holds -high.
 *
 * Ranks may tie where values do not, so the residual still decides.
 *
 * A join without bounds has only the places, since long chains would wait for the cache at every link. */
#pragma once

#include "runtime/join.h"

#define JOIN_RANGE_BYTES_PER_ROW 132 /* At most, while it is built. */
#define JOIN_PLACE_BYTES_PER_ROW 12  /* Without bounds: beyond what building the hash table took. */

typedef struct RangeIndex {
    uint32_t *rows;          /* The table's rows by key, then by rank. Places in it count from 1. */
    uint32_t *starts, *ends; /* For a key's first row: the places of that key's rows. */
    int64_t *ranks;          /* By the first bound, for each place. */
    int64_t *records;        /* For each place, ~ the least rank by the second bound in its key so far. */
    int64_t *minima;         /* A binary tree whose node `leaves + place` is the second bound's rank. */
    size_t leaves;
} RangeIndex;

/* For each row of a left batch: its candidates lie before `ends`, and rank at most `limits` in the tree. */
typedef struct RangeSearch {
    uint32_t ends[BATCH_ROWS];
    int64_t limits[BATCH_ROWS];
} RangeSearch;

/* Lives in the table's arena. NULL if its chains are short enough to be tried in full. */
const RangeIndex *range_index_new(JoinTable *table);
/* Turns each cursor from a key's first row into the place of the first candidate, or into 0. */
void range_search_start(const JoinTable *table, const Batch *left, uint32_t *cursors, RangeSearch *search);

/* The first place in [place, end) whose rank in the tree is at most `limit`, or 0. */
static inline uint32_t range_index_seek(const RangeIndex *index, size_t place, size_t end, int64_t limit)
{
    size_t node = index->leaves + place, width = 1;
    while (place < end && index->minima[node] > limit) {
        place += width;
        for (node++; node % 2 == 0; node /= 2)
            width *= 2;
    }
    if (place >= end)
        return 0;
    while (node < index->leaves)
        node = 2 * node + (index->minima[2 * node] > limit);
    return node - index->leaves < end ? (uint32_t)(node - index->leaves) : 0;
}
