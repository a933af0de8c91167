/* udf/aggregates/sum.c: sum and avg.
 *
 * Integers add up in a word that may wrap, beside a count of the wraps. So a row costs one addition, and the
 * total is exact whatever the order of the rows. */
#include <math.h>

#include "base/convert.h"
#include "base/simd.h"
#include "udf/aggregates/function.h"
#include "udf/scalar/division.h"

enum { WANT_SUM, WANT_AVERAGE };

static bool wants_average(const Aggregate *aggregate)
{
    return aggregate_variant(aggregate) == WANT_AVERAGE;
}

static double exact_average(Int128 total, int64_t count, unsigned scale)
{
    const int64_t exact = INT64_C(1) << 53;
    int64_t divisor;
    if (scale <= DECIMAL_NARROW_DIGITS &&
        !__builtin_mul_overflow(count, (int64_t)powers_of_ten[scale], &divisor) && divisor < exact &&
        total < exact && total > -exact)
        return (double)(int64_t)total / (double)divisor;
    return (double)((long double)total / ((long double)count * (long double)powers_of_ten[scale]));
}

/* BIGINT, narrow DECIMAL and TIMESTAMP. */

typedef struct IntegerSum {
    int64_t low;
    int64_t wraps : 56; /* Each is worth 2^64. */
    uint8_t seen;
} IntegerSum;

typedef struct IntegerAverage {
    IntegerSum sum;
    int64_t count;
} IntegerAverage;

static ALWAYS_INLINE void integer_add(IntegerSum *sum, int64_t value)
{
    if (UNLIKELY(__builtin_add_overflow(sum->low, value, &sum->low)))
        sum->wraps += value < 0 ? -1 : 1;
}

static ALWAYS_INLINE void integer_absorb(IntegerSum *sum, const IntegerSum *source)
{
    if (UNLIKELY(source->wraps))
        sum->wraps += source->wraps;
    integer_add(sum, source->low);
}

static Int128 integer_total(const IntegerSum *sum)
{
    return (Int128)((Uint128)(int64_t)sum->wraps << 64) + sum->low;
}

/* The halves of a batch's values cannot overflow, so this needs no check and vectorises. */
SIMD_KERNEL(Int128, add_integers, (const int64_t *values, uint32_t count), (values, count))
{
    int64_t high = 0, low = 0;
    for (size_t i = 0; i < count; i++) {
        high += values[i] >> 32;
        low += values[i] & UINT32_MAX;
    }
    return (Int128)high * (INT64_C(1) << 32) + low;
}

static bool integer_sum_update(void *states, AggregateInput in)
{
    const int64_t *values = in.args[0].values;
#pragma GCC unroll 4
    for (size_t i = 0; i < in.count; i++) {
        IntegerSum *sum = state_of(states, in, i);
        integer_add(sum, values[i]);
        sum->seen = 1;
    }
    return true;
}

static bool integer_sum_update_one(void *state, AggregateInput in)
{
    IntegerSum *sum = state;
    Int128 total = integer_total(sum) + add_integers(in.args[0].values, in.count);
    *sum = (IntegerSum){ (int64_t)total, (int64_t)((total - (int64_t)total) >> 64), 1 };
    return true;
}

static bool integer_sum_merge(void *states, AggregateSources from)
{
    IntegerSum *sums = states;
    const IntegerSum *sources = from.states;
    for (size_t i = 0; i < from.count; i++) {
        IntegerSum *sum = &sums[from.groups[i]];
        integer_absorb(sum, &sources[i]);
        sum->seen |= sources[i].seen;
    }
    return true;
}

static bool integer_sum_finish(const void *states, AggregateOutput out)
{
    const IntegerSum *sums = states;
    for (size_t i = 0; i < out.count; i++) {
        ((Int128 *)out.values)[i] = integer_total(&sums[i]);
        out.nulls[i] = !sums[i].seen;
    }
    return true;
}

static bool integer_average_update(void *states, AggregateInput in)
{
    const int64_t *values = in.args[0].values;
#pragma GCC unroll 4
    for (size_t i = 0; i < in.count; i++) {
        IntegerAverage *average = state_of(states, in, i);
        integer_add(&average->sum, values[i]);
        average->count++;
    }
    return true;
}

static bool integer_average_update_one(void *state, AggregateInput in)
{
    IntegerAverage *average = state;
    average->count += in.count;
    return integer_sum_update_one(&average->sum, in);
}

static bool integer_average_merge(void *states, AggregateSources from)
{
    IntegerAverage *averages = states;
    const IntegerAverage *sources = from.states;
    for (size_t i = 0; i < from.count; i++) {
        IntegerAverage *average = &averages[from.groups[i]];
        integer_absorb(&average->sum, &sources[i].sum);
        average->count += sources[i].count;
    }
    return true;
}

static bool integer_average_finish(const void *states, AggregateOutput out)
{
    const IntegerAverage *averages = states;
    Type input = out.aggregate->input;
    for (size_t i = 0; i < out.count; i++) {
        Int128 total = integer_total(&averages[i].sum);
        int64_t count = MAX(averages[i].count, 1);
        out.nulls[i] = averages[i].count == 0;
        if (input.id == TYPE_TIMESTAMP)
            ((int64_t *)out.values)[i] = (int64_t)divide_rounding(total, count, ROUND_HALF_AWAY);
        else
            ((double *)out.values)[i] = exact_average(total, count, input.scale);
    }
    return true;
}

/* Wide DECIMAL. */

typedef struct WideSum {
    StateInt128 low;
    int64_t wraps, count;
} WideSum;

static ALWAYS_INLINE void wide_absorb(WideSum *sum, WideSum source)
{
    Int128 low;
    if (UNLIKELY(__builtin_add_overflow((Int128)sum->low, (Int128)source.low, &low)))
        source.wraps += source.low < 0 ? -1 : 1;
    *sum = (WideSum){ low, sum->wraps + source.wraps, sum->count + source.count };
}

static bool wide_update(void *states, AggregateInput in)
{
    const StateInt128 *values = in.args[0].values;
    for (size_t i = 0; i < in.count; i++)
        wide_absorb(state_of(states, in, i), (WideSum){ values[i], 0, 1 });
    return true;
}

static bool wide_merge(void *states, AggregateSources from)
{
    for (size_t i = 0; i < from.count; i++)
        wide_absorb((WideSum *)states + from.groups[i], ((const WideSum *)from.states)[i]);
    return true;
}

static double wide_average(const WideSum *sum, unsigned scale)
{
    int64_t count = MAX(sum->count, 1);
    return exact_average(sum->low, count, scale) +
           ldexp((double)sum->wraps, 128) / (double)count / (double)powers_of_ten[scale];
}

static bool wide_finish(const void *states, AggregateOutput out)
{
    const WideSum *sums = states;
    Int128 limit = powers_of_ten[DECIMAL_MAX_DIGITS];
    for (size_t i = 0; i < out.count; i++) {
        out.nulls[i] = sums[i].count == 0;
        if (wants_average(out.aggregate))
            ((double *)out.values)[i] = wide_average(&sums[i], out.aggregate->input.scale);
        else if (sums[i].wraps || sums[i].low >= limit || sums[i].low <= -limit)
            return error_set(out.err, ERR_DATA, out.aggregate->span, "the sum is out of range for %s",
                             type_name(out.aggregate->type).text);
        else
            ((Int128 *)out.values)[i] = sums[i].low;
    }
    return true;
}

/* DOUBLE. */

typedef struct RealSum {
    double total, count; /* Alike in type, so that one vector addition updates both. */
} RealSum;

/* The lanes are spelled out, so that every instruction set rounds alike. */
SIMD_KERNEL(double, add_doubles, (const double *values, double centre, uint32_t count),
            (values, centre, count))
{
    double lanes[REAL_LANES] = { 0 }, total = 0;
    size_t i = 0;
    for (; i + REAL_LANES <= count; i += REAL_LANES)
        for (size_t lane = 0; lane < REAL_LANES; lane++)
            lanes[lane] += values[i + lane] - centre;
    for (size_t lane = 0; lane < REAL_LANES; lane++)
        total += lanes[lane];
    for (; i < count; i++)
        total += values[i] - centre;
    return total;
}

double sum_of_distances(const double *values, double centre, uint32_t count)
{
    return add_doubles(values, centre, count);
}

static ALWAYS_INLINE void real_absorb(RealSum *sum, RealSum source)
{
    *sum = (RealSum){ sum->total + source.total, sum->count + source.count };
}

static bool real_update(void *states, AggregateInput in)
{
    const double *values = in.args[0].values;
#pragma GCC unroll 4
    for (size_t i = 0; i < in.count; i++)
        real_absorb(state_of(states, in, i), (RealSum){ values[i], 1 });
    return true;
}

static bool real_update_one(void *state, AggregateInput in)
{
    real_absorb(state, (RealSum){ add_doubles(in.args[0].values, 0, in.count), in.count });
    return true;
}

static bool real_merge(void *states, AggregateSources from)
{
    for (size_t i = 0; i < from.count; i++)
        real_absorb((RealSum *)states + from.groups[i], ((const RealSum *)from.states)[i]);
    return true;
}

static ALWAYS_INLINE bool finish_reals(const RealSum *sums, AggregateOutput out, bool average)
{
    for (size_t i = 0; i < out.count; i++) {
        ((double *)out.values)[i] = average ? sums[i].total / MAX(sums[i].count, 1) : sums[i].total;
        out.nulls[i] = sums[i].count == 0;
    }
    return true;
}

static bool real_sum_finish(const void *states, AggregateOutput out)
{
    return finish_reals(states, out, false);
}

static bool real_average_finish(const void *states, AggregateOutput out)
{
    return finish_reals(states, out, true);
}

/* INTERVAL. */

typedef struct IntervalSum {
    StateInt128 months, days, micros;
    int64_t count;
} IntervalSum;

static ALWAYS_INLINE void interval_absorb(IntervalSum *sum, IntervalSum source)
{
    *sum = (IntervalSum){ sum->months + source.months, sum->days + source.days, sum->micros + source.micros,
                          sum->count + source.count };
}

static bool interval_update(void *states, AggregateInput in)
{
    const Interval *values = in.args[0].values;
    for (size_t i = 0; i < in.count; i++)
        interval_absorb(state_of(states, in, i),
                        (IntervalSum){ values[i].months, values[i].days, values[i].micros, 1 });
    return true;
}

static bool interval_merge(void *states, AggregateSources from)
{
    for (size_t i = 0; i < from.count; i++)
        interval_absorb((IntervalSum *)states + from.groups[i], ((const IntervalSum *)from.states)[i]);
    return true;
}

static bool interval_finish(const void *states, AggregateOutput out)
{
    for (size_t i = 0; i < out.count; i++) {
        IntervalSum sum = ((const IntervalSum *)states)[i];
        if (wants_average(out.aggregate) && sum.count) { /* What does not divide moves to the smaller unit. */
            sum.days += sum.months % sum.count * 30;
            sum.micros += sum.days % sum.count * MICROS_PER_DAY;
            sum = (IntervalSum){ sum.months / sum.count, sum.days / sum.count, sum.micros / sum.count, 1 };
        }
        Interval result = { (int32_t)sum.months, (int32_t)sum.days, (int64_t)sum.micros };
        if (result.months != sum.months || result.days != sum.days || result.micros != sum.micros)
            return error_set(out.err, ERR_DATA, out.aggregate->span, "the sum is out of range for INTERVAL");
        ((Interval *)out.values)[i] = result;
        out.nulls[i] = sum.count == 0;
    }
    return true;
}

static const AggregateKernels integer_sum_kernels = { .state_size = sizeof(IntegerSum),
                                                      .update = integer_sum_update,
                                                      .update_one = integer_sum_update_one,
                                                      .merge = integer_sum_merge,
                                                      .finish = integer_sum_finish };
static const AggregateKernels integer_average_kernels = { .state_size = sizeof(IntegerAverage),
                                                          .update = integer_average_update,
                                                          .update_one = integer_average_update_one,
                                                          .merge = integer_average_merge,
                                                          .finish = integer_average_finish };
static const AggregateKernels wide_kernels = {
    .state_size = sizeof(WideSum), .update = wide_update, .merge = wide_merge, .finish = wide_finish
};
static const AggregateKernels real_sum_kernels = { .state_size = sizeof(RealSum),
                                                   .update = real_update,
                                                   .update_one = real_update_one,
                                                   .merge = real_merge,
                                                   .finish = real_sum_finish };
const AggregateKernels real_average_kernels = { .state_size = sizeof(RealSum),
                                                .update = real_update,
                                                .update_one = real_update_one,
                                                .merge = real_merge,
                                                .finish = real_average_finish };
static const AggregateKernels interval_kernels = { .state_size = sizeof(IntervalSum),
                                                   .update = interval_update,
                                                   .merge = interval_merge,
                                                   .finish = interval_finish };

static bool bind_exact(AggregateBinding *binding, Type input)
{
    bool average = wants_average(binding->aggregate);
    const AggregateKernels *kernels = type_storage(input) == STORAGE_INT128 ? &wide_kernels
                                      : average                             ? &integer_average_kernels
                                                                            : &integer_sum_kernels;
    return aggregate_use(binding, kernels,
                         average ? TYPE(TYPE_DOUBLE) : type_decimal(DECIMAL_MAX_DIGITS, input.scale));
}

static bool sum_bind(AggregateBinding *binding)
{
    if (!aggregate_convert_text(binding, 0))
        return false;
    Type input = aggregate_arg_type(binding, 0);
    switch ((TypeId)input.id) {
    case TYPE_BOOL:
        return aggregate_cast(binding, 0, TYPE(TYPE_BIGINT)) && bind_exact(binding, TYPE(TYPE_BIGINT));
    case TYPE_BIGINT:
    case TYPE_DECIMAL:
        return bind_exact(binding, input);
    case TYPE_DOUBLE:
        return aggregate_use(
            binding, wants_average(binding->aggregate) ? &real_average_kernels : &real_sum_kernels, input);
    case TYPE_INTERVAL:
        return aggregate_use(binding, &interval_kernels, input);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        if (!wants_average(binding->aggregate))
            return aggregate_refuse_type(binding, 0);
        return aggregate_cast(binding, 0, TYPE(TYPE_TIMESTAMP)) &&
               aggregate_use(binding, &integer_average_kernels, TYPE(TYPE_TIMESTAMP));
    default:
        return aggregate_refuse_type(binding, 0);
    }
}

static const AggregateFunction rows[] = {
    { { .name = "sum",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "Adds up numbers or intervals. Integers and decimals give an exact DECIMAL of 38 digits.",
        .example = "sum(n) FROM range(5) t(n)",
        .example_result = "10" },
      .bind = sum_bind,
      .variant = WANT_SUM },
    { { .name = "avg",
        .aliases = "mean",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The mean of numbers, intervals or times.",
        .example = "avg(n) FROM range(4) t(n)",
        .example_result = "1.5" },
      .bind = sum_bind,
      .variant = WANT_AVERAGE },
};

const AggregateFamily sum_aggregates = { rows, COUNT_OF(rows) };
