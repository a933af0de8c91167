/* runtime/shuffle/shuffle.h: deals a dataset out into partitions, each of which keeps the input order.
 *
 * The rows are taken in chunks that fit the cache. A chunk is decoded, routed, and written again as a block
 * for each partition, and its old blocks are released, so the shuffle needs little more room than its input.
 * Nothing here knows whether a block is in memory: spilling is the same shuffle. */
#pragma once

#include "runtime/shuffle/partitioner.h"

typedef struct Shuffled {
    Dataset *partitions;
    uint32_t count;
    uint64_t spilled_bytes;
} Shuffled;

/* How many rows like those of `rows` a task that holds `memory` can sort at once. */
uint64_t sortable_rows(const Schema *schema, const Dataset *rows, size_t memory);
/* How many range partitions `rows` should have. They may still be too large to sort, and be
 * shuffled again. */
uint32_t shuffle_fan_out(const Schema *schema, const Dataset *rows, const TaskContext *task);
/* Empties `rows`, on up to `threads` threads that each hold `task->memory`. Free the result even after a
 * failure. */
MUST_CHECK bool shuffle(Dataset *rows, const Partitioner *partitioner, const TaskContext *task,
                        uint32_t threads, Shuffled *result, Error *err);
void shuffled_free(Shuffled *shuffled);

/* A stable counting sort. `ends` starts as zeros; ends[p] becomes where partition p's rows end in
 * the result. */
uint32_t *rows_by_partition(Arena *arena, const uint16_t *partitions, uint32_t count, uint32_t *ends,
                            uint32_t partition_count);
