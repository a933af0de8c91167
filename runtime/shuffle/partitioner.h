/* runtime/shuffle/partitioner.h: which partition a row goes to, by a hash of its keys or by their range.
 *
 * Range bounds are rows of a sample. With b of them there are 2b + 1 partitions: number 2i takes the keys
 * above bound i - 1, up to bound i. A bound that is hot, because the sample is full of it, has number 2i + 1
 * to itself. Once built, a partitioner is read-only. */
#pragma once

#include "runtime/store/table.h"

typedef struct Partitioner {
    const Schema *schema;
    const SortKey *keys;
    uint32_t key_count;
    uint32_t count; /* Of partitions. */
    bool by_hash;
    uint32_t hashed_keys; /* Ranges are of keys_scrambled(). */
    uint64_t salt;        /* Rows that were dealt by one hash need another to be dealt again. */
    Batch bounds;         /* Ascending and distinct. */
    uint8_t *hot;
    Arena arena;
} Partitioner;

/* Finds the bounds for about `wanted` partitions of equal size, given `schema`, `keys` and `key_count`. If
 * `all_hot`, each partition is sure to be smaller than `rows`, or else to hold one key. */
MUST_CHECK bool partitioner_sample(Partitioner *partitioner, const Dataset *rows, uint32_t wanted,
                                   bool all_hot, Error *err);

static inline bool partition_has_one_key(const Partitioner *partitioner, uint32_t partition)
{
    return !partitioner->by_hash && (partition % 2 == 1 || partitioner->key_count == 0);
}

/* The partition of each of the table's rows. The table needs spare room for the bounds. */
uint16_t *partitioner_route(const Partitioner *partitioner, Table *table, Arena *scratch);
void partitioner_free(Partitioner *partitioner);
