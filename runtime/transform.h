/* runtime/transform.h: streams rows through a user's program, as Hadoop Streaming does. */
#pragma once

#include "runtime/stage.h"

/* Starts the program at the first row and ends it at flush. The driver gives such a stage large tasks. */
Stage *transform_stage_new(const Operator *op, TaskContext *task, Stage *next);
