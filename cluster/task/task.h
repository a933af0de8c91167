/* cluster/task/task.h: the process that runs one attempt of one task, on one thread. It ends with the task,
 * so it frees only what is large. */
#pragma once

#include "cluster/pass.h"
#include "runtime/task/broadcasts.h"

typedef struct Task {
    Arena arena;
    const char *staging;
    const char *scratch; /* Holds "in" and "out". */
    ClusterStatement statement;
    Settings settings;
    Pass pass;
    const Job *job;
    TaskSpec spec; /* After a shuffle it has only the reducer's number. */
    TaskContext context;
    TaskReport report;
} Task;

/* main.c */
const char *task_path(Task *task, const char *name); /* In its scratch folder. */

/* unpack.c: loads the plug-ins, and moves to a working folder where the commands find their files. */
MUST_CHECK bool unpack_shipment(Task *task, const Shipment *shipment, Error *err);

/* fetch.c */
MUST_CHECK bool task_fetch(const Task *task, Segments segments, Dataset *rows, Error *err);
/* What the shuffle has brought; without one, the spec's segments. */
MUST_CHECK bool task_fetch_lanes(Task *task, Dataset lanes[LANE_COUNT], Error *err);
/* Builds the tables that the pipeline probes. */
MUST_CHECK bool task_fetch_broadcasts(Task *task, const Pipeline *pipeline, Broadcasts *tables, Error *err);

/* These leave their rows, if only some, also when they fail. */
MUST_CHECK bool task_map(Task *task, Dataset *rows, Error *err);
MUST_CHECK bool task_reduce(Task *task, Dataset *rows, Error *err);
MUST_CHECK bool task_write(Task *task, Error *err);

/* route.c */
MUST_CHECK bool task_partitioner(Task *task, uint32_t side, Partitioner *partitioner, Error *err);
/* Empties the sides into the file "out". A report, if it has bytes, goes to the first reducer; that of a
 * failed task to every one, so that none works in vain. */
MUST_CHECK bool task_route(Task *task, Dataset sides[2], Bytes report, Error *err);
