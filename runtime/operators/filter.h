/* runtime/operators/filter.h: OP_FILTER over columns that are fetched only when needed.
 *
 * Each condition fetches its own columns, and only for the rows that are still alive; the columns that the
 * filter yields come last. When the rows are a file's records, what is never fetched is never parsed. */
#pragma once

#include "runtime/stage.h"

/* `width` is that of its input. */
Stage *filter_stage_new(const Operator *op, uint32_t width, Stage *next);
