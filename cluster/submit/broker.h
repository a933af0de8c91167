/* cluster/submit/broker.h: starts the user's own hadoop or spark-submit on mrsql's jar, and runs jobs through
 * it. There is one broker in a process. It outlives a killed mrsql just long enough to tidy up. */
#pragma once

#include "cluster/cluster.h"

typedef struct Broker {
    const char *staging; /* A private folder that every task can reach: a URI, or a local path. */
    const char *scratch; /* A private folder on this machine. */
} Broker;

const char *cluster_option(const ClusterOptions *options, const char *name); /* NULL if it is not given. */

/* Opens cluster/channel.h. The paths live in `arena`. */
MUST_CHECK bool broker_start(Broker *broker, const ClusterOptions *options, Arena *arena, Error *err);
void broker_stop(void); /* Waits until it has tidied up. Does nothing if it never started. */

/* Makes a file in the staging folder. */
MUST_CHECK bool broker_put(const Broker *broker, const char *path, Bytes bytes, Error *err);
/* Removes a temporary folder. If that fails, the broker tries again as it ends. */
void broker_discard(const char *path);

typedef struct EngineJob {
    const char *name;
    const char *pass;   /* The folder that describes it. */
    const char *output; /* A new folder, where the committer puts what the tasks leave. */
    uint32_t reducers;  /* 0 for a map-only job. */
    /* Called now and then with the fractions of the map and reduce tasks that are done. */
    void (*on_progress)(void *context, double mapped, double reduced);
    void *context;
} EngineJob;

/* Kills the job if the statement is cancelled. */
MUST_CHECK bool broker_run(const EngineJob *job, Error *err);
