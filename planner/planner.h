/* planner/planner.h: from a bound query to jobs, and from jobs to EXPLAIN's text. */
#pragma once

#include "planner/relation.h"

typedef struct PlanOptions {
    const Settings *settings;
    const Destination *destination; /* NULL if the result is stored as a table. */
    PlanLessons lessons;
    bool has_sequel; /* A later plan reads the same sources, so a pipe must be kept. */
} PlanOptions;

/* Rewrites `query`, which is used up, and lowers it. The plan lives in the query's arena. */
const Plan *plan_query(BoundQuery *query, const PlanOptions *options, Error *err);

typedef enum ExplainFormat { EXPLAIN_TEXT, EXPLAIN_DOT, EXPLAIN_JSON } ExplainFormat;

/* `counters` has an entry for each job, or is NULL if the plan has not run. */
void plan_explain(Buffer *out, const Plan *plan, const JobCounters *counters, ExplainFormat format);
/* The job that lists the distinct values of PARTITION BY ... INTO in order, each followed by its part; or
 * NULL. */
const Job *plan_ranking_job(const Plan *plan);
