/* udf/aggregate.h: aggregates, as functions over arrays of states.
 *
 * A state is `state_size` bytes that may be moved with memcpy; zeroed, it has seen no row. Whatever else it
 * needs lives in the context's arena. A combinable aggregate can be split over tasks: its state holds no
 * pointer, except in the `text_count` Text values that it starts with, which the runtime copies when it ships
 * the state. Any other aggregate sees all the rows of a group in one task, in input order. */
#pragma once

#include "udf/expr.h"

/* One use of an aggregate function. It does not change once bound. */
typedef struct Aggregate {
    const AggregateFunction *function;
    const char *name;
    Type type;
    Span span;
    uint32_t arg_count; /* Of the arguments that differ from row to row; constant ones are in `bound`. */
    const void *bound;
    uint32_t state_size; /* A multiple of 8. States are aligned to 8 bytes only. */
    uint32_t text_count;
    bool combinable;
    bool order_matters;      /* If also combinable, it goes by AggregateContext.position. */
    bool ignores_duplicates; /* As min does. */
} Aggregate;

typedef struct AggregateContext {
    Arena *arena;      /* Lives as long as the states. */
    uint64_t position; /* Row i of this update is at position + i in input order. */
    Error *err;
} AggregateContext;

/* Resolves `name` for `args` (none for count(*)), and leaves in them, cast as needed, what update() is to be
 * given. */
const Aggregate *aggregate_bind(Arena *arena, const char *name, ExprList *args, Span span, Error *err);

typedef struct SortOrder {
    bool descending, nulls_first;
} SortOrder;

/* `inner` with DISTINCT, ORDER BY or both: an aggregate that keeps a group's rows and feeds them to `inner`
 * at the end. Its arguments are those of `inner`, then the sort keys; `types` covers both. */
const Aggregate *aggregate_collecting(Arena *arena, const Aggregate *inner, const Type *types, bool distinct,
                                      const SortOrder *orders, uint32_t order_count);

/* Adds row i of `args` to states[groups[i]], or to states[0] if `groups` is NULL. At most BATCH_ROWS rows. */
MUST_CHECK bool aggregate_update(const Aggregate *aggregate, void *states, const uint32_t *groups,
                                 const Vector *args, uint32_t count, AggregateContext *context);
/* Adds sources[i] to states[groups[i]], copying what it keeps. Only if combinable. */
MUST_CHECK bool aggregate_merge(const Aggregate *aggregate, void *states, const uint32_t *groups,
                                const void *sources, uint32_t count, AggregateContext *context);
/* The results of up to BATCH_ROWS states, which can still be updated afterwards. */
MUST_CHECK bool aggregate_finish(const Aggregate *aggregate, void *states, uint32_t count, Arena *scratch,
                                 Vector *result, Error *err);
