/* udf/aggregate.h: aggregates, as functions over arrays of states.
 *
 * A state is `state_size` bytes that may be moved with memcpy; zeroed, it has seen no row. Whatever else it
 * needs lives in the context's arena. A combinable aggregate can be split over tasks: its state holds no
 * pointer, except in the `text_count` Text values that it starts with, which the runtime copies when it ships
 * the state; a shipped state is only ever a source of a merge. Any other aggregate sees all the rows of a
 * group in one task, in input order. */
#pragma once

#include "udf/expr.h"

typedef struct AggregateKernels AggregateKernels;

/* One use of an aggregate function. It does not change once bound. */
typedef struct Aggregate {
    const AggregateFunction *function;
    const AggregateKernels *kernels;
    const char *name; /* Never an alias. */
    Type type;
    Type input; /* Of the first argument. */
    Span span;
    uint32_t arg_count; /* Of the arguments that differ from row to row; constant ones are in `bound`. */
    const void *bound;
    uint32_t state_size; /* A multiple of 8. States are aligned to 8 bytes only. */
    uint32_t text_count;
    bool combinable;
    bool order_matters;      /* If also combinable, it goes by AggregateContext.position. */
    bool ignores_duplicates; /* As min does. */
    uint32_t strict_args;    /* Bit n is set if a NULL in argument n leaves the row out. */
} Aggregate;

typedef struct AggregateContext {
    Arena *arena;      /* Lives as long as the states. */
    uint64_t position; /* Row i of this update is at position + i in input order. */
    Error *err;
    const uint8_t *filter; /* 1 for each row of this update that counts, else 0; or NULL if all do. */
    size_t stride;         /* From one state to the next in an update, if they are not side by side. */
} AggregateContext;

/* Resolves `name` for `args` (none for count(*)), and leaves in them, cast as needed, what update() is to be
 * given. */
const Aggregate *aggregate_bind(Arena *arena, const char *name, ExprList *args, Span span, Error *err);

typedef struct SortOrder {
    bool descending, nulls_first;
} SortOrder;

/* `inner` with DISTINCT, ORDER BY or both: an aggregate that keeps a group's rows and feeds them to `inner`
 * at the end. Its arguments are those of `inner`, then the sort keys. */
const Aggregate *aggregate_collecting(Arena *arena, const Aggregate *inner, bool distinct,
                                      const SortOrder *orders, uint32_t order_count);

/* For a quantile, a combinable twin that keeps no rows; otherwise NULL. Its arguments are the value, the
 * value's place from 1 in its group's ascending order, and the group's count of values. */
const Aggregate *aggregate_by_rank(Arena *arena, const Aggregate *quantile);
/* Whether the planner can do without its kept rows: it has such a twin, or it is a mode. */
bool aggregate_can_use_windows(const Aggregate *aggregate);

/* Adds row i of `args` to states[groups[i]], or to states[0] if `groups` is NULL. At most BATCH_ROWS rows. */
MUST_CHECK bool aggregate_update(const Aggregate *aggregate, void *states, const uint32_t *groups,
                                 const Vector *args, uint32_t count, AggregateContext *context);
/* Adds sources[i] to states[groups[i]], copying what it keeps. Only if combinable. It goes in order of i, so
 * a source may be a state that an earlier step changed: that is how windows find running results. */
MUST_CHECK bool aggregate_merge(const Aggregate *aggregate, void *states, const uint32_t *groups,
                                const void *sources, uint32_t count, AggregateContext *context);
/* The results of up to BATCH_ROWS states, which can still be updated afterwards. They borrow from
 * `scratch` and from the states' arena. */
MUST_CHECK bool aggregate_finish(const Aggregate *aggregate, void *states, uint32_t count, Arena *scratch,
                                 Vector *result, Error *err);

/* A frame that slides over rows held in memory, for the aggregates that cannot be combined. */
typedef struct SlidingFrame SlidingFrame;

bool aggregate_can_slide(const Aggregate *aggregate);
/* Borrows `args`, which may be longer than a batch. `filter` is as in AggregateContext. */
SlidingFrame *sliding_frame_new(Arena *arena, const Aggregate *aggregate, const Vector *args,
                                const uint8_t *filter, uint32_t count);
/* The aggregate of the rows [start, end). Each row that enters or leaves costs logarithmic time; when either
 * edge moves back, all do. */
MUST_CHECK bool sliding_frame_value(SlidingFrame *frame, uint32_t start, uint32_t end, Arena *scratch,
                                    Value *value, Error *err);
