/* runtime/task/map_task.h: a map task turns one split of a job's input into rows for the shuffle, or for the
 * output of a map-only job. It knows nothing of other tasks, or of the engine that runs it. */
#pragma once

#include "formats/scan.h"
#include "runtime/task/broadcasts.h"

/* One of a job's inputs, made ready. Shared by its tasks. */
typedef struct MapInput {
    const Job *job;
    const JobInput *input;
    const Broadcasts *broadcasts;
    Scan *scan;             /* For INPUT_FILES. */
    const Dataset *dataset; /* For INPUT_DATASET and INPUT_STORED. */
} MapInput;

typedef struct MapSplit {
    uint64_t number; /* Ascends in input order, over all of the job's inputs. */
    Split *of_files;
    uint64_t first, count; /* Blocks of a dataset; rows of values or a range. */
} MapSplit;

/* Runs tasks one after another on one thread. After a failure it can only be freed. */
typedef struct Mapper Mapper;

Mapper *mapper_new(const MapInput *input, TaskContext *task, Stage *output);
MUST_CHECK bool mapper_run(Mapper *mapper, const MapSplit *split, Error *err);
MUST_CHECK bool mapper_drain(Mapper *mapper, Error *err); /* After the last task: empties the combiner. */
void mapper_free(Mapper *mapper);
