/* cluster/submit/submission.h: one run of a plan, as the submitter sees it. It holds no rows,
 * only segments. */
#pragma once

#include "cluster/pass.h"
#include "cluster/submit/broker.h"
#include "runtime/engine.h"

typedef struct Submission {
    const Broker *broker;
    const ClusterStatement *statement;
    const Settings *settings;
    Progress *progress;
    uint32_t chosen_reducers; /* By the user; else 0. */
    PassId next;
    double map_seconds; /* Of the latest pass: how long its first stage took. */
    Arena arena;        /* Emptied before each job. */
} Submission;

typedef struct PlannedTask {
    TaskSpec spec;
    SplitPlace place; /* Of its input, for the engine to run it nearby. The path may be NULL. */
} PlannedTask;

typedef ARRAY(PlannedTask) PlannedTasks;
typedef ARRAY(TaskReport) TaskReports;

/* passes.c */
/* Numbers the pass and its tasks, runs it, and reads the report of each task that finishes it. `output` is a
 * new folder for the committer, or NULL for the pass's own. */
MUST_CHECK bool pass_run(Submission *submission, Pass *pass, PlannedTask *tasks, uint32_t count,
                         const char *output, TaskReports *reports, Error *err);
/* Runs a reduce or write pass over these rows, with a shuffle unless there is one reducer. */
MUST_CHECK bool pass_run_over(Submission *submission, Pass *pass, const Segments sides[2], uint32_t reducers,
                              const char *output, TaskReports *reports, Error *err);
/* How many reducers the pass's keys, the user or so many bytes of blocks call for. */
uint32_t pass_reducers(Submission *submission, const Pass *pass, uint64_t bytes);
/* Appends tasks like `pattern`, each with a split's worth of the segments on that side. */
void deal_segments(Submission *submission, TaskSpec pattern, Segments segments, uint32_t side,
                   PlannedTasks *tasks);
uint64_t split_bytes(const Submission *submission);
TaskReport report_from(Submission *submission, Bytes bytes);
/* Passes on its notes, and adds its counters and lessons to `context`. */
void report_absorb(const TaskReport *report, TaskContext *context);
MUST_CHECK bool report_check(const Submission *submission, const TaskReport *report, Error *err);

/* rows.c: the few rows that do pass through the submitter. */
MUST_CHECK bool rows_upload(Submission *submission, const Dataset *rows, Segments *segments, Error *err);
/* Applies the job's OFFSET and LIMIT. */
MUST_CHECK bool rows_trim(Submission *submission, const Job *job, Segments *rows, Error *err);
MUST_CHECK bool rows_sample(Submission *submission, const Schema *schema, Segments rows, uint32_t reducers,
                            Segments *sample, Error *err);
MUST_CHECK bool rows_to_sink(Submission *submission, const Schema *schema, Segments rows, Sink *sink,
                             Error *err);

/* job.c: leaves the job's output in run->rows as segments. */
MUST_CHECK bool submission_run_job(Submission *submission, const JobRun *run, Error *err);
