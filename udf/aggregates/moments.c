/* udf/aggregates/moments.c: variance, skewness, correlation and regression.
 *
 * States hold sums of powers of the distance from the mean, updated by Welford's method and merged by that of
 * Chan and Pébay. Raw sums of squares would lose every digit on values such as timestamps. */
#include <math.h>

#include "base/simd.h"
#include "udf/aggregates/function.h"

typedef enum Statistic {
    VAR_SAMP,
    VAR_POP,
    STDDEV_SAMP,
    STDDEV_POP,
    STANDARD_ERROR,
    SKEWNESS,
    KURTOSIS_SAMP,
    KURTOSIS_POP,
    COVAR_SAMP,
    COVAR_POP,
    CORRELATION,
    REGR_COUNT,
    REGR_AVGX,
    REGR_AVGY,
    REGR_SXX,
    REGR_SYY,
    REGR_SXY,
    REGR_SLOPE,
    REGR_INTERCEPT,
    REGR_R2,
} Statistic;

typedef struct Spread {
    double count, mean, squares;
} Spread;

typedef struct Shape {
    Spread spread;
    double cubes, fourths;
} Shape;

typedef struct Covariance {
    Spread x, y;
    double products;
} Covariance;

/* Returns the value's distance from the mean as it was. */
static ALWAYS_INLINE double spread_add(Spread *spread, double value)
{
    double count = spread->count + 1, distance = value - spread->mean;
    double mean = spread->mean + distance / count;
    *spread = (Spread){ count, mean, spread->squares + distance * (value - mean) };
    return distance;
}

static ALWAYS_INLINE void spread_absorb(Spread *spread, Spread source)
{
    if (source.count == 0)
        return;
    double count = spread->count + source.count, distance = source.mean - spread->mean;
    double shift = distance * (source.count / count);
    *spread = (Spread){ count, spread->mean + shift,
                        spread->squares + source.squares + spread->count * shift * distance };
}

/* Of the distances of each a and b from their centres. */
SIMD_KERNEL(double, sum_of_products,
            (const double *a, double a_centre, const double *b, double b_centre, uint32_t count),
            (a, a_centre, b, b_centre, count))
{
    double lanes[REAL_LANES] = { 0 }, total = 0;
    size_t i = 0;
    for (; i + REAL_LANES <= count; i += REAL_LANES)
        for (size_t lane = 0; lane < REAL_LANES; lane++)
            lanes[lane] += (a[i + lane] - a_centre) * (b[i + lane] - b_centre);
    for (; i < count; i++)
        total += (a[i] - a_centre) * (b[i] - b_centre);
    return total + sum_of_distances(lanes, 0, REAL_LANES);
}

/* Two passes over a batch, both vectorised. Distances from the first value keep a constant column exact. */
static Spread spread_of(const double *values, uint32_t count)
{
    double mean = values[0] + sum_of_distances(values, values[0], count) / count;
    return (Spread){ count, mean, sum_of_products(values, mean, values, mean, count) };
}

static bool spread_update(void *states, AggregateInput in)
{
    const double *values = in.args[0].values;
    for (size_t i = 0; i < in.count; i++)
        spread_add(state_of(states, in, i), values[i]);
    return true;
}

static bool spread_update_one(void *state, AggregateInput in)
{
    spread_absorb(state, spread_of(in.args[0].values, in.count));
    return true;
}

static bool spread_merge(void *states, AggregateSources from)
{
    for (size_t i = 0; i < from.count; i++)
        spread_absorb((Spread *)states + from.groups[i], ((const Spread *)from.states)[i]);
    return true;
}

static bool spread_finish(const void *states, AggregateOutput out)
{
    const Spread *spreads = states;
    Statistic statistic = aggregate_variant(out.aggregate);
    double lost = statistic == VAR_SAMP || statistic == STDDEV_SAMP; /* Degrees of freedom. */
    for (size_t i = 0; i < out.count; i++) {
        double result = spreads[i].squares;
        if (statistic <= STANDARD_ERROR)
            result /= MAX(spreads[i].count - lost, 1);
        if (statistic == STDDEV_SAMP || statistic == STDDEV_POP || statistic == STANDARD_ERROR)
            result = sqrt(result);
        if (statistic == STANDARD_ERROR)
            result /= sqrt(MAX(spreads[i].count, 1));
        ((double *)out.values)[i] = result;
        out.nulls[i] = spreads[i].count <= lost;
    }
    return true;
}

static ALWAYS_INLINE void shape_absorb(Shape *shape, Shape source)
{
    double a = shape->spread.count, b = source.spread.count;
    if (b == 0)
        return;
    double distance = source.spread.mean - shape->spread.mean, step = distance / (a + b);
    double between = a * b * step * distance;
    shape->fourths += source.fourths + between * step * step * (a * a - a * b + b * b) +
                      6 * (a * a * source.spread.squares + b * b * shape->spread.squares) * step * step +
                      4 * (a * source.cubes - b * shape->cubes) * step;
    shape->cubes += source.cubes + between * step * (a - b) +
                    3 * (a * source.spread.squares - b * shape->spread.squares) * step;
    spread_absorb(&shape->spread, source.spread);
}

static bool shape_update(void *states, AggregateInput in)
{
    const double *values = in.args[0].values;
    for (size_t i = 0; i < in.count; i++)
        shape_absorb(state_of(states, in, i), (Shape){ .spread = { 1, values[i], 0 } });
    return true;
}

static bool shape_update_one(void *state, AggregateInput in)
{
    const double *values = in.args[0].values;
    Shape shape = { .spread = spread_of(values, in.count) };
    for (size_t i = 0; i < in.count; i++) {
        double distance = values[i] - shape.spread.mean, square = distance * distance;
        shape.cubes += square * distance;
        shape.fourths += square * square;
    }
    shape_absorb(state, shape);
    return true;
}

static bool shape_merge(void *states, AggregateSources from)
{
    for (size_t i = 0; i < from.count; i++)
        shape_absorb((Shape *)states + from.groups[i], ((const Shape *)from.states)[i]);
    return true;
}

/* Returns false for NULL. */
static bool shape_statistic(const Shape *shape, Statistic statistic, double *result)
{
    double n = shape->spread.count, squares = shape->spread.squares;
    if (statistic == SKEWNESS) {
        *result = n * sqrt(n - 1) / (n - 2) * shape->cubes / (squares * sqrt(squares));
        return n > 2;
    }
    double kurtosis = n * shape->fourths / (squares * squares);
    if (statistic == KURTOSIS_POP)
        *result = kurtosis - 3;
    else
        *result = (n - 1) * ((n + 1) * kurtosis - 3 * (n - 1)) / ((n - 2) * (n - 3));
    return squares != 0 && n > (statistic == KURTOSIS_POP ? 1 : 3);
}

static bool shape_finish(const void *states, AggregateOutput out)
{
    for (size_t i = 0; i < out.count; i++)
        out.nulls[i] = !shape_statistic((const Shape *)states + i, aggregate_variant(out.aggregate),
                                        (double *)out.values + i);
    return true;
}

static ALWAYS_INLINE void add_pairs(void *states, AggregateInput in, bool keeps_squares)
{
    const double *ys = in.args[0].values, *xs = in.args[1].values;
    for (size_t i = 0; i < in.count; i++) {
        Covariance *pair = state_of(states, in, i);
        Spread x = pair->x, y = { x.count, pair->y.mean, pair->y.squares };
        double distance = spread_add(&x, xs[i]);
        spread_add(&y, ys[i]);
        if (!keeps_squares)
            x.squares = y.squares = 0;
        *pair = (Covariance){ x, y, pair->products + distance * (ys[i] - y.mean) };
    }
}

/* The sums of squares take a third of the time, and a covariance does without them. */
static bool covariance_update(void *states, AggregateInput in)
{
    Statistic statistic = aggregate_variant(in.aggregate);
    if (statistic == COVAR_SAMP || statistic == COVAR_POP || statistic == REGR_SXY)
        add_pairs(states, in, false);
    else
        add_pairs(states, in, true);
    return true;
}

static ALWAYS_INLINE void covariance_absorb(Covariance *pair, Covariance source)
{
    double a = pair->x.count, b = source.x.count;
    if (b == 0)
        return;
    pair->products +=
        source.products + a * b / (a + b) * (source.x.mean - pair->x.mean) * (source.y.mean - pair->y.mean);
    spread_absorb(&pair->x, source.x);
    spread_absorb(&pair->y, source.y);
}

static bool covariance_update_one(void *state, AggregateInput in)
{
    const double *ys = in.args[0].values, *xs = in.args[1].values;
    Covariance pair = { .x = spread_of(xs, in.count), .y = spread_of(ys, in.count) };
    pair.products = sum_of_products(xs, pair.x.mean, ys, pair.y.mean, in.count);
    covariance_absorb(state, pair);
    return true;
}

static bool covariance_merge(void *states, AggregateSources from)
{
    for (size_t i = 0; i < from.count; i++)
        covariance_absorb((Covariance *)states + from.groups[i], ((const Covariance *)from.states)[i]);
    return true;
}

static double correlation(const Covariance *pair)
{
    double r = pair->products / (sqrt(pair->x.squares) * sqrt(pair->y.squares));
    return r > 1 ? 1 : r < -1 ? -1 : r; /* Rounding must not carry it past a perfect fit. */
}

static double covariance_statistic(const Covariance *pair, Statistic statistic)
{
    switch (statistic) {
    case COVAR_SAMP:
        return pair->products / (pair->x.count - 1);
    case COVAR_POP:
        return pair->products / pair->x.count;
    case REGR_SXY:
        return pair->products;
    case REGR_SLOPE:
        return pair->products / pair->x.squares;
    case REGR_INTERCEPT:
        return pair->y.mean - pair->products / pair->x.squares * pair->x.mean;
    case REGR_R2:
        return pair->y.squares == 0 ? 1 : correlation(pair) * correlation(pair);
    default:
        return correlation(pair);
    }
}

static bool covariance_finish(const void *states, AggregateOutput out)
{
    Statistic statistic = aggregate_variant(out.aggregate);
    bool needs_spread = statistic == REGR_INTERCEPT || statistic == REGR_R2;
    for (size_t i = 0; i < out.count; i++) {
        const Covariance *pair = (const Covariance *)states + i;
        ((double *)out.values)[i] = covariance_statistic(pair, statistic);
        out.nulls[i] = pair->x.count <= (statistic == COVAR_SAMP) || (needs_spread && pair->x.squares == 0);
    }
    return true;
}

static const AggregateKernels spread_kernels = { .state_size = sizeof(Spread),
                                                 .update = spread_update,
                                                 .update_one = spread_update_one,
                                                 .merge = spread_merge,
                                                 .finish = spread_finish };
static const AggregateKernels shape_kernels = { .state_size = sizeof(Shape),
                                                .update = shape_update,
                                                .update_one = shape_update_one,
                                                .merge = shape_merge,
                                                .finish = shape_finish };
static const AggregateKernels covariance_kernels = { .state_size = sizeof(Covariance),
                                                     .update = covariance_update,
                                                     .update_one = covariance_update_one,
                                                     .merge = covariance_merge,
                                                     .finish = covariance_finish };

static bool moments_bind(AggregateBinding *binding)
{
    const AggregateFunction *function = binding->aggregate->function;
    if (!aggregate_cast_to_doubles(binding))
        return false;
    /* Some are a count of the rows that the NULL rule leaves, or a statistic of their first argument alone.
     */
    if (function->variant == REGR_COUNT)
        return aggregate_use(binding, &count_kernels, TYPE(TYPE_BIGINT));
    if (function->variant == REGR_AVGX || function->variant == REGR_SXX) {
        const Expr *y = binding->args->items[0];
        binding->args->items[0] = binding->args->items[1];
        binding->args->items[1] = y;
    }
    if (function->variant == REGR_SXX || function->variant == REGR_SYY)
        return aggregate_use(binding, &spread_kernels, TYPE(TYPE_DOUBLE));
    bool is_mean = function->variant == REGR_AVGX || function->variant == REGR_AVGY;
    return aggregate_use(binding, is_mean ? &real_average_kernels : function->data, TYPE(TYPE_DOUBLE));
}

#define OF_ONE(statistic, kernels, function, other_names, text, result)                                      \
    {                                                                                                        \
        { .name = #function,                                                                                 \
          .aliases = (other_names),                                                                          \
          .parameters = "number",                                                                            \
          .min_args = 1,                                                                                     \
          .max_args = 1,                                                                                     \
          .summary = (text),                                                                                 \
          .example = "round(" #function "(x), 3) FROM (VALUES (1), (2), (3), (7)) t(x)",                     \
          .example_result = (result) },                                                                      \
            .bind = moments_bind, .variant = (statistic), .data = &(kernels)                                 \
    }

#define OF_TWO(statistic, function, text, result)                                                            \
    {                                                                                                        \
        { .name = #function,                                                                                 \
          .parameters = "y, x",                                                                              \
          .min_args = 2,                                                                                     \
          .max_args = 2,                                                                                     \
          .summary = (text),                                                                                 \
          .example = "round(" #function "(y, x), 3) FROM (VALUES (2, 1), (3, 2), (8, 4)) t(y, x)",           \
          .example_result = (result) },                                                                      \
            .bind = moments_bind, .variant = (statistic), .data = &covariance_kernels                        \
    }

static const AggregateFunction rows[] = {
    OF_ONE(VAR_SAMP, spread_kernels, var_samp, "variance", "The variance of a sample.", "6.917"),
    OF_ONE(VAR_POP, spread_kernels, var_pop, NULL, "The variance of a whole population.", "5.188"),
    OF_ONE(STDDEV_SAMP, spread_kernels, stddev_samp, "stddev", "The standard deviation of a sample.", "2.63"),
    OF_ONE(STDDEV_POP, spread_kernels, stddev_pop, NULL, "The standard deviation of a whole population.",
           "2.278"),
    OF_ONE(STANDARD_ERROR, spread_kernels, sem, NULL, "The standard error of the mean, from stddev_pop.",
           "1.139"),
    OF_ONE(SKEWNESS, shape_kernels, skewness, NULL, "The skewness of a sample.", "1.443"),
    OF_ONE(KURTOSIS_SAMP, shape_kernels, kurtosis, NULL, "The excess kurtosis of a sample.", "2.235"),
    OF_ONE(KURTOSIS_POP, shape_kernels, kurtosis_pop, NULL, "The excess kurtosis of a whole population.",
           "-0.902"),
    OF_TWO(COVAR_SAMP, covar_samp, "The covariance of a sample.", "4.833"),
    OF_TWO(COVAR_POP, covar_pop, "The covariance of a whole population.", "3.222"),
    OF_TWO(CORRELATION, corr, "Pearson's correlation coefficient.", "0.984"),
    OF_TWO(REGR_COUNT, regr_count, "Counts the pairs without a NULL.", "3"),
    OF_TWO(REGR_AVGX, regr_avgx, "The mean of x over the pairs without a NULL.", "2.333"),
    OF_TWO(REGR_AVGY, regr_avgy, "The mean of y over the pairs without a NULL.", "4.333"),
    OF_TWO(REGR_SXX, regr_sxx, "The sum of the squared distances of x from its mean.", "4.667"),
    OF_TWO(REGR_SYY, regr_syy, "The sum of the squared distances of y from its mean.", "20.667"),
    OF_TWO(REGR_SXY, regr_sxy, "The sum of the products of both distances from the mean.", "9.667"),
    OF_TWO(REGR_SLOPE, regr_slope, "The slope of the least-squares line.", "2.071"),
    OF_TWO(REGR_INTERCEPT, regr_intercept, "The y at which the least-squares line meets x = 0.", "-0.5"),
    OF_TWO(REGR_R2, regr_r2, "The share of y's variance that the least-squares line explains.", "0.969"),
};

const AggregateFamily moment_aggregates = { rows, COUNT_OF(rows) };
