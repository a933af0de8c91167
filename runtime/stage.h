/* runtime/stage.h: one step of a task. Rows are pushed through a chain of stages, each owned by one thread.
 * A stage's own struct starts with a Stage. It borrows `next`, and never frees it. */
#pragma once

#include <stdatomic.h>

#include "base/cancel.h"
#include "planner/plan.h"

typedef struct Stage Stage;

/* Rows whose columns are made only when asked for: a field that nobody fetches is never parsed. */
typedef struct LazyBatch {
    uint32_t count;
    void *owner;
    /* One column for `rows`, ascending, or for all if that is NULL. */
    bool (*fetch)(void *owner, uint32_t column, const uint32_t *rows, uint32_t count, Arena *scratch,
                  Vector *vector, Error *err);
} LazyBatch;

struct Stage {
    /* Takes 1 to BATCH_ROWS rows, which are valid only during the call. */
    bool (*push)(Stage *stage, const Batch *batch, Error *err);
    /* The task's rows have ended: pushes on what is held back, and is then ready for another task. The task
     * flushes each stage in turn. May be NULL. */
    bool (*flush)(Stage *stage, Error *err);
    void (*free)(Stage *stage); /* Also after a failure. */
    Stage *next;
    /* As `push`, for a stage that drops rows before it needs all their columns. May be NULL. */
    bool (*push_lazy)(Stage *stage, const LazyBatch *batch, Error *err);
};

/* What a stage may know of the task that it runs in. */
typedef struct TaskContext {
    const Settings *settings;
    size_t memory; /* What one stage may hold before it spills. */
    PlanLessons lessons;
    JobCounters counters;
    uint64_t position;            /* In input order, of the next row to reach the combiner. */
    uint64_t expected_rows;       /* An estimate of what this thread's tasks will read in all. */
    const atomic_bool *abandoned; /* Set when the task's rows will not be needed. May be NULL. */
} TaskContext;

static inline MUST_CHECK bool stage_emit(const Stage *stage, const Batch *batch, Error *err)
{
    return batch->count == 0 || stage->next->push(stage->next, batch, err);
}

/* False if the task should stop. Long loops ask between batches. */
static inline MUST_CHECK bool task_goes_on(const TaskContext *task, Error *err)
{
    if (task->abandoned && atomic_load_explicit(task->abandoned, memory_order_relaxed))
        return error_set(err, ERR_CANCELLED, NO_SPAN, "the task was abandoned");
    return cancel_check(err);
}
