/* cluster/cluster.h: runs a plan's jobs on Hadoop MapReduce or Spark.
 *
 * The engine schedules, shuffles, retries and commits. Each of its tasks is this same program, which plans
 * the statement again from a recipe and runs the runtime's own mapper or reducer. A pass is one job on the
 * engine:
 *
 *     whole    splits -> mapper, combiner, partitioner -> shuffle -> comparator, reducer -> files of blocks
 *     map      splits -> mapper, combiner -> files of blocks
 *     reduce   those blocks -> partitioner -> shuffle -> comparator, reducer -> files of blocks
 *     write    the result's blocks -> shuffled by part -> the destination's files
 *
 * A job of the plan is one whole pass if its partitioner needs no bounds. Otherwise it is a map pass and a
 * reduce pass, whose bounds come from a sample of what was really mapped.
 *
 * submit/ is the user's process, task/ a task's, and java/ lies between them. There is one cluster in a
 * process, used by one thread. */
#pragma once

#include "runtime/driver.h"

/* A task's budget unless the user sets one: the submitter's memory says nothing about a node's. */
#define CLUSTER_TASK_MEMORY (512 * MIB)

typedef enum ClusterEngine { CLUSTER_HADOOP, CLUSTER_SPARK } ClusterEngine;

typedef struct ClusterOptions {
    ClusterEngine engine;
    NamedTexts keys; /* --engine-option */
    const Settings *settings;
} ClusterOptions;

/* Borrows what the options point to. From now on, base/file.h reaches every URI that Hadoop does. */
MUST_CHECK bool cluster_start(const ClusterOptions *options, Error *err);
void cluster_stop(void); /* Also after a failure, or without a start. */

typedef struct Bytes {
    const char *data;
    size_t size;
} Bytes;

typedef ARRAY(Bytes) BytesList;

/* What the submitter and every task have in common. */
typedef struct ClusterStatement {
    const Plan *plan;
    const Settings *settings;
    NameList scripts; /* Those that an error's span may lie in. */
    Bytes recipe;
} ClusterStatement;

/* As run_plan(). Rows that the run keeps stay on the cluster, and only another such run can read them. */
MUST_CHECK bool cluster_run(const ClusterStatement *statement, Run *run, Error *err);

typedef ARRAY(PartSummary) PartList;

/* Whether tasks can reach the destination. If not, the result must come here, to a sink. */
bool cluster_can_write(const Destination *destination);
/* Runs the plan, and has tasks write its result. The parts of a job folder are listed in `arena`. */
MUST_CHECK bool cluster_write(const ClusterStatement *statement, Run *run, const Destination *destination,
                              Arena *arena, PartList *parts, Error *err);

/* Fills in the rest of a statement from its recipe. */
typedef bool Replay(ClusterStatement *statement, Error *err);

#define CLUSTER_TASK_OPTION "--cluster-task"
#define CLUSTER_TASK_ARGUMENTS 3
/* The whole life of a task's process, given the arguments after CLUSTER_TASK_OPTION. */
_Noreturn void cluster_task_main(char **arguments, Replay *replay);
