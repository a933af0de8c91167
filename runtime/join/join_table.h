/* runtime/join/join_table.h: the right side's rows, column by column, and an index from key to rows.
 *
 * Rows count from 1. Row 0 is all zeros and stands for "no match", so an outer join gathers without a branch.
 * A slot names the first row of one key, and `next` chains that key's rows in their order.
 *
 *     direct   one integer key with a narrow range: the slot is the key's distance from the least
 *     hashed   linear probing; the bits of a slot above the row hold some of the hash
 *
 * The slots are cut into shards, and each is filled by one thread, from the last row to the first. So
 * building needs no lock, and the chains are the same on any number of threads. */
#pragma once

#include "runtime/join/ranges.h"

#define JOIN_MOST_ROWS (UINT32_C(1) << 30)
#define JOIN_MOST_SHARDS 32
#define JOIN_CACHED_ROWS 32768 /* A table of no more rows stays in the cache, and needs no prefetching. */
#define JOIN_INDEX_BYTES_PER_ROW 30 /* At most, while it is built. */

typedef struct JoinShard {
    uint32_t *slots;
    uint32_t size;
} JoinShard;

struct JoinTable {
    const Join *join;
    Batch rows; /* Its count leaves out row 0. */
    uint32_t *next;
    bool has_chains;          /* Some key has several rows, and the join cares. */
    const RangeIndex *ranges; /* May be NULL. */

    bool is_direct;
    uint64_t least, range; /* After `range` direct slots come one for NULL, and one that stays empty. */
    uint32_t *slots;
    unsigned row_bits;
    uint32_t shard_count; /* A power of two. */
    JoinShard shards[JOIN_MOST_SHARDS];

    Arena arena;
    uint32_t worker_count;
    Arena *spilled_text; /* One for each worker that loaded rows. */
};

/* `rows` rows of a sequence of blocks, after the first `skip`, which lie within the first block. */
typedef struct Lot {
    const Block *blocks;
    uint32_t skip, rows;
} Lot;

uint64_t join_count_rows(const Block *blocks, size_t count);
JoinTable *join_table_load(const Join *join, Lot lot, uint32_t threads, Error *err);
MUST_CHECK bool join_table_index(JoinTable *table, Error *err);
/* Sets first[row] to the first row of the table with the keys of each left row, or to 0. */
void join_table_find(const JoinTable *table, const Batch *left, uint32_t *first);

typedef struct RowRange {
    uint32_t first, end;
} RowRange;

static inline RowRange join_table_share(const JoinTable *table, uint32_t worker)
{
    uint64_t rows = table->rows.count;
    return (RowRange){ 1 + (uint32_t)(rows * worker / table->worker_count),
                       1 + (uint32_t)(rows * (worker + 1) / table->worker_count) };
}

/* Whether it only asks if a left row has a match. */
static inline bool join_tests_existence(const Join *join)
{
    return join->kind == JOIN_SEMI || join->kind == JOIN_ANTI || join->kind == JOIN_MARK;
}

static inline bool join_keeps_right(const Join *join)
{
    return join->kind == JOIN_RIGHT || join->kind == JOIN_FULL;
}
