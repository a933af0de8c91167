/* runtime/local/phase.h: runs tasks on several threads, and commits their outcomes in order.
 *
 * A free worker claims the next task, unless too many wait to be committed. Whoever finishes the oldest task
 * commits it, and any after it that are done, while the others work on. The phase ends at the first task in
 * order that failed or was rejected; so the error that is reported does not depend on timing. */
#pragma once

#include "runtime/local/output.h"
#include "runtime/task/map_task.h"

/* What the tasks are. Every call is given `self`. Those from `drain` on may be NULL. */
typedef struct PhaseWork {
    void *self;
    /* Describes the next task, or sets *exists to false. One thread at a time. */
    bool (*claim)(void *self, MapSplit *split, bool *exists, Error *err);
    /* A runner serves one thread, and is not used again after a failure. */
    void *(*open)(void *self, TaskContext *task, Stage *output);
    bool (*run)(void *self, void *runner, const MapSplit *split, Error *err);
    void (*close)(void *runner);

    bool (*drain)(void *runner, Error *err); /* Yields rows that belong to no one task. They come last. */
    /* Called in order, once a task has ended. False rejects it. */
    bool (*confirm)(void *self, const MapSplit *split);
    /* Whether confirm() will accept a task that is still running, once all before it are committed. */
    bool (*will_confirm)(void *self, const MapSplit *split);
    bool (*committed)(void *self, const MapSplit *split, Error *err);
    /* A confirmed task failed, and none runs. */
    void (*explain)(void *self, const MapSplit *split, Error *err);
    void (*discard)(void *self, MapSplit *split);
    void (*interrupt)(void *self); /* Makes a claim() that waits give up. */
} PhaseWork;

typedef enum PhaseEnd { PHASE_DONE, PHASE_FAILED, PHASE_REJECTED } PhaseEnd;

/* Also ends, as done, when the output is full. Adds the tasks' counters and lessons to `context`. */
MUST_CHECK PhaseEnd phase_run(const PhaseWork *work, uint32_t workers, Output *output, TaskContext *context,
                              Error *err);
