/* runtime/join.h: hash joins. One table and one probe serve both the broadcast join and the join reducer. */
#pragma once

#include "runtime/dataset.h"
#include "runtime/stage.h"

typedef struct JoinTable JoinTable;

/* Loads the right side into memory, on up to `threads` threads. The table is then read-only. Its long text
 * borrows from the blocks, which must stay held. */
JoinTable *join_table_build(const Join *join, const Block *blocks, size_t block_count, uint32_t threads,
                            Error *err);
void join_table_free(JoinTable *table); /* Accepts NULL. */
/* Yields the left rows in order, each with its matches in their order. */
Stage *probe_stage_new(const Join *join, const JoinTable *table, Stage *next);

/* Joins one partition, of any size, and pushes the result to `next`. */
MUST_CHECK bool join_reduce(const Join *join, const Block *left, size_t left_count, const Block *right,
                            size_t right_count, TaskContext *task, Stage *next, Error *err);
