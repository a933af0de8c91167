/* udf/aggregates/quantile.h: what a quantile means, apart from how the sorted values are found. */
#pragma once

#include "udf/aggregates/function.h"

typedef enum QuantileKind { QUANTILE_CONTINUOUS, QUANTILE_DISCRETE, QUANTILE_DEVIATION } QuantileKind;

typedef struct Quantiles {
    const double *fractions; /* A negative one, or -0.0, counts down from the largest value. */
    uint32_t count;
    bool as_list;
    Type element; /* Of one result. */
} Quantiles;

/* A quantile lies `share` of the way from one place among the sorted values to the same place or the next. */
typedef struct QuantilePlace {
    uint64_t low, high;
    double share;
} QuantilePlace;

QuantilePlace quantile_place(const Aggregate *aggregate, uint32_t fraction, uint64_t count);

/* Values as if they were sorted. A provider's own struct starts with this. */
typedef struct SortedValues SortedValues;

struct SortedValues {
    uint64_t count;
    void (*read)(SortedValues *values, uint64_t low, uint64_t high, Cell pair[2]);
    /* Optional, for where a read is slow. Turns each value into its distance from `centre`, a double. */
    void (*deviate)(SortedValues *values, double centre);
};

Value quantile_result(const Aggregate *aggregate, SortedValues *values, Arena *arena);

extern const AggregateKernels quantile_kernels;
