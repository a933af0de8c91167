/* runtime/combiner.h: the stages that shrink a mapper's output before the shuffle.
 *
 * A combiner lasts over all the splits that one thread reads of an input, in ascending order, and is flushed
 * only after the last. So if any of those splits turns out to have started in the wrong place, all must be
 * read again. */
#pragma once

#include "runtime/stage.h"

/* Yields combined_schema(). A key may come out many times. */
Stage *aggregate_combiner_new(const Job *job, TaskContext *task, Stage *next);
Stage *top_combiner_new(const Job *job, TaskContext *task, Stage *next);
/* Yields bundled_schema(). Unlike the others, it is flushed after every split. */
Stage *bundler_new(const Job *job, TaskContext *task, Stage *next);
