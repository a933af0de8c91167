/* runtime/task/broadcasts.h: the join tables that a plan's OP_PROBE operators share among all their tasks.
 * Zeroed, there are none. They are built between jobs, and read-only while tasks run. */
#pragma once

#include "runtime/join.h"

typedef struct Broadcast {
    const Operator *probe;
    JoinTable *table;
} Broadcast;

typedef struct Broadcasts {
    ARRAY(Broadcast) built;
    Arena arena;
} Broadcasts;

/* Builds the tables that the job probes, unless they stand from an earlier round of a loop. Fails with
 * ERR_RESTART, and adds to `lessons`, if they would crowd the memory and the lessons allow another plan. */
MUST_CHECK bool broadcasts_prepare(Broadcasts *broadcasts, const Job *job, const Dataset *datasets,
                                   const Settings *settings, PlanLessons *lessons, Error *err);
const JoinTable *broadcasts_find(const Broadcasts *broadcasts, const Operator *probe);
void broadcasts_forget(Broadcasts *broadcasts, DatasetId dataset); /* Before its rows change. */
void broadcasts_free(Broadcasts *broadcasts);

/* The job's mappers and then its finisher, for `index` from 0 to the count of its inputs. */
static inline const Pipeline *job_pipeline(const Job *job, uint32_t index)
{
    return index < job->inputs.count ? &job->inputs.items[index].mapper : &job->finisher;
}
