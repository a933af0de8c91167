/* runtime/engine.h: what the driver asks of an engine: to run one job's tasks, and to move their blocks. */
#pragma once

#include "runtime/driver.h"
#include "runtime/task/broadcasts.h"

struct JobRun {
    const Job *job;
    const Dataset *datasets; /* By DatasetId. */
    const Broadcasts *broadcasts;
    uint32_t threads;
    /* The pattern for every task's context. The tasks' counters and lessons are added to it. */
    TaskContext *context;
    /* The output goes to one of these, or nowhere if both are NULL. */
    Sink *sink;
    Dataset *rows;
    Progress *progress;
};

/* The local engine: tasks on this process's threads. */
MUST_CHECK bool local_run_job(const JobRun *run, Error *err);
