/* runtime/task/pipeline.h: chains of stages. Each function takes a chain from `first` up to, but without,
 * `end`. */
#pragma once

#include "runtime/task/broadcasts.h"

/* The stages of `pipeline`, for rows of `width` columns. Returns the first, which is `end` if there
 * are none. */
Stage *pipeline_new(const Pipeline *pipeline, uint32_t width, const Broadcasts *broadcasts, TaskContext *task,
                    Stage *end);
MUST_CHECK bool stages_flush(Stage *first, const Stage *end, Error *err);
void stages_free(Stage *first, const Stage *end);

/* A stage that adds the rows that pass it to *count. */
Stage *counting_stage_new(uint64_t *count, Stage *next);
/* Whether each task starts a program, and so should be large. */
bool pipeline_starts_programs(const Pipeline *pipeline);
