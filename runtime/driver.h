/* runtime/driver.h: runs a plan's jobs. */
#pragma once

#include <stdatomic.h>

#include "planner/plan.h"

/* How far a run has come. Another thread may read it at any time. */
typedef struct Progress {
    _Atomic uint32_t job;                      /* From 0. */
    _Atomic uint64_t input_bytes, input_total; /* Of this job's map phase; the total is 0 if unknown. */
    _Atomic uint32_t reduced, reduce_total;    /* Reduce tasks. */
} Progress;

typedef struct JobRun JobRun;

typedef struct Run {
    const Plan *plan;
    const Settings *settings;
    /* The result goes to `sink`, which the caller commits; or to a new dataset `rows`, which the caller
     * frees; or, with neither asked for, nowhere. */
    Sink *sink;
    bool keep_rows;
    Dataset *rows;
    const Job *shown_job; /* May be NULL. Its output is also put in `shown_rows`, which the caller clears. */
    Dataset *shown_rows;
    PlanLessons *lessons;  /* Added to before ERR_RESTART. */
    JobCounters *counters; /* One for each job, zeroed by the caller. */
    Progress progress;
    /* An engine other than the local one, or NULL. It builds its own broadcast tables. Its datasets need not
     * hold real rows: the driver only counts, shares and moves their blocks. */
    bool (*run_job)(const JobRun *run, Error *err);
} Run;

MUST_CHECK bool run_plan(Run *run, Error *err);

uint64_t dataset_rows(const Dataset *dataset);
void dataset_absorb(Dataset *dataset, Dataset *more); /* Moves the rows of `more` to the end, and frees it. */
void dataset_free(Dataset *dataset);                  /* Accepts NULL. */
