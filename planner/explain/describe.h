/* planner/explain/describe.h: a job in words, stage by stage, for every form of EXPLAIN to lay out. */
#pragma once

#include "planner/plan.h"

typedef struct StageText {
    const char *stage; /* input, mapper, combiner, partitioner, comparator, reducer or output */
    const char *text;
} StageText;

typedef struct Counter {
    const char *stage, *name; /* The name is in Hadoop's words. */
    double value;
    bool is_time; /* In seconds. */
} Counter;

typedef ARRAY(Counter) Counters;

typedef struct JobText {
    ARRAY(StageText) stages; /* In running order. A stage has a line for each of its steps. */
    Counters counters;
    Positions sources; /* The jobs whose output it reads, from 0. */
    const char *loop;  /* How it repeats, or NULL. */
} JobText;

/* One for each job. `counters` may be NULL. */
const JobText *describe_jobs(Arena *arena, const Plan *plan, const JobCounters *counters);
Counters describe_counters(Arena *arena, const Job *job, const JobCounters *counted); /* Those that apply. */
