/* runtime/task/reduce_task.h: a reduce task sorts partitions, and feeds them to the job's reducer and
 * finisher. It knows nothing of other tasks, or of the engine that runs it.
 *
 * A partition of any size will do: one that is too large to sort in memory is shuffled again, on all its
 * keys. */
#pragma once

#include "runtime/task/broadcasts.h"

typedef struct Partition {
    Dataset rows;  /* In input order. */
    Dataset right; /* The other side, for REDUCE_JOIN. */
    bool is_sorted;
    uint32_t hashed_keys; /* It is to be sorted by keys_scrambled(). */
    /* In place of rows, a stretch of those that a window_survey_new() holds. */
    const Stage *survey;
    uint64_t first, end;
} Partition;

/* Runs tasks one after another on one thread. After a failure it can only be freed. */
typedef struct Reducer Reducer;

Reducer *reducer_new(const Job *job, const Broadcasts *broadcasts, TaskContext *task, Stage *output);
/* One task: consecutive partitions, which it empties. */
MUST_CHECK bool reducer_run(Reducer *reducer, Partition *partitions, size_t count, Error *err);
void reducer_free(Reducer *reducer);
