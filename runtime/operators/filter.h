/* runtime/operators/filter.h: OP_FILTER over columns that are fetched only when needed.
 *
 * Each condition fetches its own columns, and only for the rows that are still alive; the columns that the
 * filter yields come last. When the rows are a file's records, what is never fetched is never parsed. */
#pragma once

#include "runtime/stage.h"

typedef struct LazyBatch {
    uint32_t count;
    void *owner;
    /* One column for `rows`, ascending, or for all if that is NULL. */
    bool (*fetch)(void *owner, uint32_t column, const uint32_t *rows, uint32_t count, Arena *scratch,
                  Vector *vector, Error *err);
} LazyBatch;

/* `width` is that of its input. */
Stage *filter_stage_new(const Operator *op, uint32_t width, Stage *next);
MUST_CHECK bool filter_push_lazy(Stage *stage, const LazyBatch *batch, Error *err);
