/* udf/aggregates/function.h: the row that describes an aggregate function, and the loops that it binds to.
 *
 * udf/aggregate.c applies FILTER and the NULL rule before a loop runs, and hands a long run of one group to
 * `update_one`. So the loops see plain arrays. */
#pragma once

#include "udf/aggregate.h"
#include "udf/heading.h"

typedef Int128 StateInt128 __attribute__((aligned(8)));

/* One value of any type, in a state. */
typedef union Cell {
    int64_t integer;
    double real;
    StateInt128 wide;
    Text text;
    Interval interval;
} Cell;

typedef struct AggregateInput {
    const Aggregate *aggregate;
    const Vector *args;
    const uint32_t *groups;
    const uint32_t *origins; /* Row i is at context->position + origins[i] in input order. */
    uint32_t count;
    AggregateContext *context;
    size_t stride;
} AggregateInput;

static ALWAYS_INLINE void *state_of(void *states, AggregateInput in, size_t row)
{
    return (char *)states + in.groups[row] * in.stride;
}

typedef struct AggregateSources {
    const Aggregate *aggregate;
    const void *states;
    const uint32_t *groups;
    uint32_t count;
    AggregateContext *context;
} AggregateSources;

typedef struct AggregateOutput {
    const Aggregate *aggregate;
    void *values;
    uint8_t *nulls; /* All clear at first. */
    uint32_t count;
    Arena *scratch;
    Error *err;
} AggregateOutput;

/* All the rows of a group or frame, in input order. There may be more than a batch, or none. */
typedef struct GroupRows {
    const Aggregate *aggregate;
    const Vector *args;
    uint32_t count;
    Arena *arena;
    bool is_copy; /* The values are not needed again, and may be overwritten. */
} GroupRows;

/* A queue of some of a GroupRows' rows, and their aggregate. A slider's own struct starts with this. */
typedef struct Slider Slider;

struct Slider {
    void (*add)(Slider *slider, uint32_t row);    /* A row after all those held. */
    void (*remove)(Slider *slider, uint32_t row); /* The first row held. */
    bool (*value)(Slider *slider, Arena *scratch, Value *value, Error *err);
};

struct AggregateKernels {
    uint32_t state_size;
    bool (*update)(void *states, AggregateInput in);
    bool (*update_one)(void *state, AggregateInput in); /* Ignores in.groups. May be NULL. */
    bool (*merge)(void *states, AggregateSources from); /* NULL if states cannot be combined. */
    bool (*finish)(const void *states, AggregateOutput out);
    /* For the aggregates that keep their rows. `value` starts as a NULL of the result type. */
    bool (*summarise)(GroupRows rows, Value *value, Error *err);
    Slider *(*slider_new)(GroupRows rows); /* May be NULL. */
};

typedef struct AggregateBinding {
    Arena *arena;
    Aggregate *aggregate; /* Starts with every argument strict. */
    ExprList *args;
    Error *err;
} AggregateBinding;

struct AggregateFunction {
    FunctionHeading heading;
    bool (*bind)(AggregateBinding *binding);
    int variant; /* For loops that serve several rows. */
    const void *data;
};

typedef struct AggregateFamily {
    const AggregateFunction *rows;
    size_t count;
} AggregateFamily;

extern const AggregateFamily count_aggregates, sum_aggregates, extreme_aggregates, pick_aggregates,
    bit_aggregates, moment_aggregates, sketch_aggregates, concat_aggregates, list_aggregates,
    quantile_aggregates, frequency_aggregates, real_aggregates;

/* The loops of count and of avg over doubles, for other functions to share. */
extern const AggregateKernels count_kernels, real_average_kernels;

static inline int aggregate_variant(const Aggregate *aggregate)
{
    return aggregate->function->variant;
}

static inline Type aggregate_arg_type(const AggregateBinding *binding, uint32_t arg)
{
    return binding->args->items[arg]->type;
}

/* Completes a binding, once the arguments are final. Returns true. */
bool aggregate_use(AggregateBinding *binding, const AggregateKernels *kernels, Type result);
MUST_CHECK bool aggregate_cast(AggregateBinding *binding, uint32_t arg, Type type);
/* Makes a number of an argument that is text or a bare NULL, and leaves any other alone. */
MUST_CHECK bool aggregate_convert_text(AggregateBinding *binding, uint32_t arg);
MUST_CHECK bool aggregate_cast_to_doubles(AggregateBinding *binding); /* Every argument. */
/* Takes away the last argument, which must be constant. `what` names it in an error. */
MUST_CHECK bool aggregate_take_constant(AggregateBinding *binding, const char *what, Value *value);
MUST_CHECK bool aggregate_take_count(AggregateBinding *binding, int64_t *count); /* Likewise, from 1 up. */
bool aggregate_refuse_type(AggregateBinding *binding, uint32_t arg);             /* Returns false. */

/* For min and max with a count: a list of the first argument from that many rows, the first in the order of
 * the argument before the count. */
MUST_CHECK bool aggregate_bind_leading(AggregateBinding *binding, bool descending);
/* For min and max of any type: the earliest of the best values, since equal ones can differ in form. */
MUST_CHECK bool aggregate_bind_best_row(AggregateBinding *binding);

typedef enum ExtremeVariant {
    EXTREME_MIN = 0,
    EXTREME_MAX = 1 << 0,
    EXTREME_KEEPS_NULL = 1 << 1, /* The row that is picked may hold a NULL. */
} ExtremeVariant;

static inline Cell cell_load(const void *values, size_t width, size_t row)
{
    Cell cell = { .wide = 0 };
    if (width == 8)
        cell.integer = ((const int64_t *)values)[row];
    else if (width == 16)
        cell = ((const Cell *)values)[row];
    else
        cell.integer = ((const uint8_t *)values)[row];
    return cell;
}

static inline void cell_store(void *values, size_t width, size_t row, Cell cell)
{
    if (width == 8)
        ((int64_t *)values)[row] = cell.integer;
    else if (width == 16)
        ((Cell *)values)[row] = cell;
    else
        ((uint8_t *)values)[row] = (uint8_t)cell.integer;
}

/* An update lets states borrow the batch's long text, and ends with this. So a state that changes at every
 * row costs the arena one copy a batch. `kept` is that text in the first state. */
void aggregate_keep_borrowed(Text *kept, const Text *texts, AggregateInput in);

/* A flag for each row that passes `filter` and the NULL rule, or NULL if no flags are needed. */
const uint8_t *aggregate_counted_rows(Arena *arena, const Aggregate *aggregate, const Vector *args,
                                      const uint8_t *filter, uint32_t count);
/* The arguments in `rows`, all of which pass the NULL rule. */
const Vector *aggregate_gather_args(Arena *arena, const Aggregate *aggregate, const Vector *args,
                                    const uint32_t *rows, uint32_t count);

#define REAL_LANES 16 /* Partial sums in a vectorised loop over doubles. */
double sum_of_distances(const double *values, double centre, uint32_t count);

void aggregate_output_value(AggregateOutput out, size_t row, const Value *value); /* Copies long text. */
