/* runtime/local/map_phase.h: runs the map tasks of one of a job's inputs on threads. */
#pragma once

#include "runtime/engine.h"
#include "runtime/local/output.h"

/* `splits` counts the job's splits so far. */
MUST_CHECK bool map_phase_run(const JobRun *run, const JobInput *input, uint64_t *splits, Output *output,
                              Error *err);
