/* udf/aggregates/real.c: the compensated sum, the product and the geometric mean of doubles. */
#include <math.h>

#include "base/simd.h"
#include "udf/aggregates/function.h"

enum { WANT_SUM, WANT_AVERAGE, WANT_GEOMETRIC_MEAN };

typedef struct CompensatedSum {
    double total, lost; /* `lost` is what rounding took from `total`. */
    int64_t count;
} CompensatedSum;

/* Knuth's two-sum: adds to a total, and returns what rounding took. */
static ALWAYS_INLINE double add_losing(double *total, double value)
{
    double before = *total, after = before + value, taken = after - before;
    *total = after;
    return (before - (after - taken)) + (value - taken);
}

static ALWAYS_INLINE void compensated_absorb(CompensatedSum *sum, CompensatedSum source)
{
    sum->lost += add_losing(&sum->total, source.total) + source.lost;
    sum->count += source.count;
}

SIMD_KERNEL(CompensatedSum, compensated_sum_of, (const double *values, uint32_t count), (values, count))
{
    double totals[REAL_LANES] = { 0 }, lost[REAL_LANES] = { 0 };
    size_t i = 0;
    for (; i + REAL_LANES <= count; i += REAL_LANES)
        for (size_t lane = 0; lane < REAL_LANES; lane++)
            lost[lane] += add_losing(&totals[lane], values[i + lane]);
    CompensatedSum sum = { .count = count };
    for (size_t lane = 0; lane < REAL_LANES; lane++)
        sum.lost += add_losing(&sum.total, totals[lane]) + lost[lane];
    for (; i < count; i++)
        sum.lost += add_losing(&sum.total, values[i]);
    return sum;
}

static bool compensated_update_one(void *state, AggregateInput in)
{
    compensated_absorb(state, compensated_sum_of(in.args[0].values, in.count));
    return true;
}

static bool compensated_update(void *states, AggregateInput in)
{
    const double *values = in.args[0].values;
    for (size_t i = 0; i < in.count; i++)
        compensated_absorb(state_of(states, in, i), (CompensatedSum){ values[i], 0, 1 });
    return true;
}

static bool compensated_merge(void *states, AggregateSources from)
{
    for (size_t i = 0; i < from.count; i++)
        compensated_absorb((CompensatedSum *)states + from.groups[i],
                           ((const CompensatedSum *)from.states)[i]);
    return true;
}

static bool compensated_finish(const void *states, AggregateOutput out)
{
    const CompensatedSum *sums = states;
    int variant = aggregate_variant(out.aggregate);
    for (size_t i = 0; i < out.count; i++) {
        double result = isfinite(sums[i].total) ? sums[i].total + sums[i].lost : sums[i].total;
        if (variant != WANT_SUM)
            result /= (double)MAX(sums[i].count, 1);
        ((double *)out.values)[i] = variant == WANT_GEOMETRIC_MEAN ? exp(result) : result;
        out.nulls[i] = sums[i].count == 0;
    }
    return true;
}

static bool compensated_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(CompensatedSum),
                                              .update = compensated_update,
                                              .update_one = compensated_update_one,
                                              .merge = compensated_merge,
                                              .finish = compensated_finish };
    if (!aggregate_cast_to_doubles(binding))
        return false;
    const Expr **arg = &binding->args->items[0];
    if (aggregate_variant(binding->aggregate) == WANT_GEOMETRIC_MEAN)
        *arg = expr_unary(binding->arena, "ln", *arg, binding->aggregate->span, binding->err);
    return *arg && aggregate_use(binding, &kernels, TYPE(TYPE_DOUBLE));
}

typedef struct Product {
    double value;
    bool seen;
} Product;

static ALWAYS_INLINE void product_include(Product *product, double value)
{
    *product = (Product){ product->seen ? product->value * value : value, true };
}

static bool product_update(void *states, AggregateInput in)
{
    const double *values = in.args[0].values;
    for (size_t i = 0; i < in.count; i++)
        product_include(state_of(states, in, i), values[i]);
    return true;
}

/* In order, since another order could overflow where this does not. */
static bool product_update_one(void *state, AggregateInput in)
{
    const double *values = in.args[0].values;
    product_include(state, values[0]);
    double product = ((Product *)state)->value;
    for (size_t i = 1; i < in.count; i++)
        product *= values[i];
    ((Product *)state)->value = product;
    return true;
}

static bool product_merge(void *states, AggregateSources from)
{
    const Product *sources = from.states;
    for (size_t i = 0; i < from.count; i++)
        if (sources[i].seen)
            product_include((Product *)states + from.groups[i], sources[i].value);
    return true;
}

static bool product_finish(const void *states, AggregateOutput out)
{
    const Product *products = states;
    for (size_t i = 0; i < out.count; i++) {
        ((double *)out.values)[i] = products[i].value;
        out.nulls[i] = !products[i].seen;
    }
    return true;
}

static bool product_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(Product),
                                              .update = product_update,
                                              .update_one = product_update_one,
                                              .merge = product_merge,
                                              .finish = product_finish };
    return aggregate_cast_to_doubles(binding) && aggregate_use(binding, &kernels, TYPE(TYPE_DOUBLE));
}

static const AggregateFunction rows[] = {
    { { .name = "fsum",
        .aliases = "kahan_sum sumkahan",
        .parameters = "number",
        .min_args = 1,
        .max_args = 1,
        .summary = "Adds up doubles, making up for rounding on the way.",
        .example = "fsum(x) FROM (VALUES (1e100), (1.5), (-1e100)) t(x)",
        .example_result = "1.5" },
      .bind = compensated_bind,
      .variant = WANT_SUM },
    { { .name = "favg",
        .parameters = "number",
        .min_args = 1,
        .max_args = 1,
        .summary = "The mean of doubles, making up for rounding on the way.",
        .example = "favg(x) FROM (VALUES (1e100), (1.5), (-1e100)) t(x)",
        .example_result = "0.5" },
      .bind = compensated_bind,
      .variant = WANT_AVERAGE },
    { { .name = "geomean",
        .aliases = "geometric_mean",
        .parameters = "number",
        .min_args = 1,
        .max_args = 1,
        .summary = "The geometric mean of positive numbers.",
        .example = "round(geomean(x), 6) FROM (VALUES (0.25), (9)) t(x)",
        .example_result = "1.5" },
      .bind = compensated_bind,
      .variant = WANT_GEOMETRIC_MEAN },
    { { .name = "product",
        .parameters = "number",
        .min_args = 1,
        .max_args = 1,
        .summary = "Multiplies numbers, as doubles.",
        .example = "product(x) FROM (VALUES (0.5), (3)) t(x)",
        .example_result = "1.5" },
      .bind = product_bind },
};

const AggregateFamily real_aggregates = { rows, COUNT_OF(rows) };
