/* udf/aggregates/count.c: count and count_if. */
#include "udf/aggregates/function.h"

static const uint8_t *argument_nulls(AggregateInput in)
{
    return in.aggregate->arg_count ? in.args[0].nulls : NULL;
}

static bool count_update(void *states, AggregateInput in)
{
    const uint8_t *nulls = argument_nulls(in);
#pragma GCC unroll 4
    for (size_t i = 0; i < in.count; i++)
        *(int64_t *)state_of(states, in, i) += nulls ? 1 - nulls[i] : 1;
    return true;
}

static bool count_update_one(void *state, AggregateInput in)
{
    const uint8_t *nulls = argument_nulls(in);
    *(int64_t *)state += in.count - (nulls ? rows_flagged(nulls, in.count) : 0);
    return true;
}

static bool count_merge(void *states, AggregateSources from)
{
    int64_t *counts = states;
    const int64_t *sources = from.states;
    for (size_t i = 0; i < from.count; i++)
        counts[from.groups[i]] += sources[i];
    return true;
}

static bool count_finish(const void *states, AggregateOutput out)
{
    memcpy(out.values, states, out.count * sizeof(int64_t));
    return true;
}

const AggregateKernels count_kernels = { .state_size = sizeof(int64_t),
                                         .update = count_update,
                                         .update_one = count_update_one,
                                         .merge = count_merge,
                                         .finish = count_finish };

static bool count_bind(AggregateBinding *binding)
{
    binding->aggregate->strict_args = 0; /* Reading the flags is cheaper than gathering the values. */
    return aggregate_use(binding, &count_kernels, TYPE(TYPE_BIGINT));
}

/* A state of count_if is twice the count, plus 1 once it has seen a row. */
static bool count_if_update(void *states, AggregateInput in)
{
    const uint8_t *flags = in.args[0].values;
    for (size_t i = 0; i < in.count; i++) {
        int64_t *tally = state_of(states, in, i);
        *tally = (*tally | 1) + 2 * (int64_t)flags[i];
    }
    return true;
}

static bool count_if_update_one(void *state, AggregateInput in)
{
    int64_t *tally = state;
    *tally = (*tally | 1) + 2 * (int64_t)rows_flagged(in.args[0].values, in.count);
    return true;
}

static bool count_if_merge(void *states, AggregateSources from)
{
    int64_t *tallies = states;
    const int64_t *sources = from.states;
    for (size_t i = 0; i < from.count; i++)
        tallies[from.groups[i]] = (tallies[from.groups[i]] + (sources[i] & ~1)) | (sources[i] & 1);
    return true;
}

static bool count_if_finish(const void *states, AggregateOutput out)
{
    const int64_t *tallies = states;
    for (size_t i = 0; i < out.count; i++) {
        ((int64_t *)out.values)[i] = tallies[i] >> 1;
        out.nulls[i] = tallies[i] == 0;
    }
    return true;
}

static bool count_if_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(int64_t),
                                              .update = count_if_update,
                                              .update_one = count_if_update_one,
                                              .merge = count_if_merge,
                                              .finish = count_if_finish };
    return aggregate_cast(binding, 0, TYPE(TYPE_BOOL)) && aggregate_use(binding, &kernels, TYPE(TYPE_BIGINT));
}

static const AggregateFunction rows[] = {
    { { .name = "count",
        .aliases = "count_star",
        .parameters = "* | value",
        .max_args = 1,
        .summary = "Counts the rows, or the values that are not NULL.",
        .example = "count(n) FROM (VALUES (1), (NULL), (3)) t(n)",
        .example_result = "2" },
      .bind = count_bind },
    { { .name = "count_if",
        .aliases = "countif",
        .parameters = "condition",
        .min_args = 1,
        .max_args = 1,
        .summary = "Counts the rows for which the condition is true.",
        .example = "count_if(n > 1) FROM range(5) t(n)",
        .example_result = "3" },
      .bind = count_if_bind },
};

const AggregateFamily count_aggregates = { rows, COUNT_OF(rows) };
