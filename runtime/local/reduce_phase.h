/* runtime/local/reduce_phase.h: shuffles a job's mapped rows, and runs its reduce tasks on threads. */
#pragma once

#include "runtime/engine.h"
#include "runtime/local/output.h"

/* `mapped` holds the rows, then those of a join's right side. Both are emptied. */
MUST_CHECK bool reduce_phase_run(const JobRun *run, Dataset mapped[2], Output *output, Error *err);
