/* udf/aggregates/quantile.c: the meaning of median, the quantiles and mad. */
#include "udf/aggregates/quantile.h"

#include <math.h>

#include "base/convert.h"
#include "base/list.h"

#define BILLION INT64_C(1000000000)

/* A fraction of up to nine places counts as exact: in doubles, 0.3 of 10 values could round past
 * the third. */
static uint64_t discrete_place(double fraction, uint64_t count)
{
    int64_t billionths = llrint(fraction * BILLION);
    uint64_t above = (double)billionths / BILLION == fraction
                         ? (uint64_t)((Int128)count * (BILLION - billionths) / BILLION)
                         : (uint64_t)floor((double)count - (double)count * fraction);
    return MAX(count - above, 1) - 1;
}

QuantilePlace quantile_place(const Aggregate *aggregate, uint32_t fraction_index, uint64_t count)
{
    double fraction = ((const Quantiles *)aggregate->bound)->fractions[fraction_index];
    QuantilePlace place = { 0 };
    if (aggregate_variant(aggregate) == QUANTILE_DISCRETE) {
        place.low = place.high = discrete_place(fabs(fraction), count);
    } else {
        double exact = (double)(count - 1) * fabs(fraction);
        place = (QuantilePlace){ (uint64_t)exact, (uint64_t)ceil(exact), exact - floor(exact) };
    }
    if (signbit(fraction))
        return (QuantilePlace){ count - 1 - place.high, count - 1 - place.low, 1 - place.share };
    return place;
}

/* In units of a DECIMAL's last place: dividing once at the end gives the double nearest the exact result. */
static double cell_units(Type type, Cell cell)
{
    Storage storage = type_storage(type);
    return storage == STORAGE_DOUBLE   ? cell.real
           : storage == STORAGE_INT128 ? (double)cell.wide
                                       : (double)cell.integer;
}

static double between_doubles(double low, double high, double share)
{
    return low == high ? low : low * (1 - share) + high * share;
}

static Int128 between_integers(Int128 low, Int128 high, double share)
{
    Int128 step = (Int128)roundl((long double)(high - low) * share);
    return MIN(low + step, high);
}

static Interval between_intervals(Interval low, Interval high, double share)
{
    Int128 length = between_integers(interval_length(low), interval_length(high), share);
    Int128 days = length / MICROS_PER_DAY, months = days == (int32_t)days ? 0 : days / 30;
    months = MAX(MIN(months, INT32_MAX), INT32_MIN);
    return (Interval){ (int32_t)months, (int32_t)(days - 30 * months), (int64_t)(length % MICROS_PER_DAY) };
}

static double units_at(Type type, SortedValues *values, uint64_t place)
{
    Cell pair[2];
    values->read(values, place, place, pair);
    return cell_units(type, pair[0]);
}

/* The k + 1 values nearest to `centre` are neighbours in sorted order: a binary search finds the first. */
static double kth_deviation(Type type, SortedValues *values, double centre, uint64_t k)
{
    uint64_t first = 0, last = values->count - 1 - k;
    while (first < last) {
        uint64_t middle = first + (last - first) / 2;
        if (centre - units_at(type, values, middle) > units_at(type, values, middle + k + 1) - centre)
            first = middle + 1;
        else
            last = middle;
    }
    return fmax(fabs(centre - units_at(type, values, first)),
                fabs(units_at(type, values, first + k) - centre));
}

static double median_deviation(Type type, SortedValues *values, double centre, QuantilePlace middle)
{
    if (!isfinite(centre))
        return NAN;
    if (!values->deviate)
        return between_doubles(kth_deviation(type, values, centre, middle.low),
                               kth_deviation(type, values, centre, middle.high), middle.share);
    Cell pair[2];
    values->deviate(values, centre);
    values->read(values, middle.low, middle.high, pair);
    return between_doubles(pair[0].real, pair[1].real, middle.share);
}

static Cell one_quantile(const Aggregate *aggregate, SortedValues *values, uint32_t fraction)
{
    QuantilePlace place = quantile_place(aggregate, fraction, values->count);
    Type type = aggregate->input;
    Cell pair[2];
    values->read(values, place.low, place.high, pair);
    if (aggregate_variant(aggregate) == QUANTILE_DISCRETE ||
        (!type_is_number(type) && place.low == place.high))
        return pair[0];
    if (type.id == TYPE_INTERVAL)
        return (Cell){ .interval = between_intervals(pair[0].interval, pair[1].interval, place.share) };
    if (type.id == TYPE_TIMESTAMP)
        return (Cell){ .integer = (int64_t)between_integers(pair[0].integer, pair[1].integer, place.share) };
    double units = between_doubles(cell_units(type, pair[0]), cell_units(type, pair[1]), place.share);
    if (aggregate_variant(aggregate) == QUANTILE_DEVIATION)
        units = median_deviation(type, values, units, place);
    return (Cell){ .real = type.scale ? units / (double)powers_of_ten[type.scale] : units };
}

Value quantile_result(const Aggregate *aggregate, SortedValues *values, Arena *arena)
{
    const Quantiles *quantiles = aggregate->bound;
    if (values->count == 0)
        return value_null(aggregate->type);
    if (!quantiles->as_list)
        return (Value){ aggregate->type, .wide = one_quantile(aggregate, values, 0).wide };
    Vector results = vector_new(arena, quantiles->element, quantiles->count);
    for (uint32_t i = 0; i < quantiles->count; i++)
        cell_store(results.values, type_width(results.type), i, one_quantile(aggregate, values, i));
    return (Value){ aggregate->type, .text = list_pack(arena, &results, 0, quantiles->count) };
}

static bool read_fraction(AggregateBinding *binding, Value value, double *fraction)
{
    *fraction = NAN;
    if (!value.is_null && type_is_number(value.type))
        *fraction =
            cell_units(value.type, (Cell){ .wide = value.wide }) / (double)powers_of_ten[value.type.scale];
    return fabs(*fraction) <= 1 ||
           error_set(binding->err, ERR_BIND, binding->aggregate->span,
                     "the fraction of %s must be a number from 0 to 1", binding->aggregate->name);
}

static bool bind_fractions(AggregateBinding *binding, Quantiles *quantiles)
{
    static const double half = 0.5;
    *quantiles = (Quantiles){ .fractions = &half, .count = 1 };
    if (binding->args->count == 1)
        return true;
    binding->args->count = 2; /* Drops an approximate quantile's precision, which is exceeded. */
    Value given;
    if (!aggregate_convert_text(binding, 1) || !aggregate_take_constant(binding, "fraction", &given))
        return false;
    quantiles->as_list = given.type.id == TYPE_LIST && !given.is_null;
    quantiles->count = quantiles->as_list ? list_count(&given.text) : 1;
    double *fractions = ARENA_NEW(binding->arena, double, quantiles->count);
    quantiles->fractions = fractions;
    for (uint32_t i = 0; i < quantiles->count; i++) {
        Value value = quantiles->as_list ? list_get(&given.text, type_element(given.type), i) : given;
        if (!read_fraction(binding, value, &fractions[i]))
            return false;
    }
    return true;
}

/* Leaves the first argument as something that can be interpolated. */
static bool bind_continuous(AggregateBinding *binding)
{
    if (!aggregate_convert_text(binding, 0))
        return false;
    Type type = aggregate_arg_type(binding, 0);
    bool is_time = type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP || type.id == TYPE_INTERVAL;
    if (!type_is_number(type) && !(is_time && aggregate_variant(binding->aggregate) == QUANTILE_CONTINUOUS))
        return aggregate_refuse_type(binding, 0);
    return type.id != TYPE_DATE || aggregate_cast(binding, 0, TYPE(TYPE_TIMESTAMP));
}

static bool quantile_bind(AggregateBinding *binding)
{
    Quantiles *quantiles = ARENA_NEW(binding->arena, Quantiles, 1);
    bool discrete = aggregate_variant(binding->aggregate) == QUANTILE_DISCRETE;
    if (!bind_fractions(binding, quantiles) || !(discrete || bind_continuous(binding)))
        return false;
    Type type = aggregate_arg_type(binding, 0);
    quantiles->element = !discrete && type_is_number(type) ? TYPE(TYPE_DOUBLE) : type;
    binding->aggregate->bound = quantiles;
    return aggregate_use(binding, &quantile_kernels,
                         quantiles->as_list ? type_list_of(quantiles->element) : quantiles->element);
}

static const AggregateFunction rows[] = {
    { { .name = "median",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The middle value, or halfway between the middle two.",
        .example = "median(n) FROM (VALUES (1), (2), (3), (9)) t(n)",
        .example_result = "2.5" },
      .bind = quantile_bind,
      .variant = QUANTILE_CONTINUOUS },
    { { .name = "quantile_cont",
        .aliases = "percentile_cont percentile",
        .parameters = "value, fraction | list",
        .min_args = 2,
        .max_args = 2,
        .summary = "The point that far through the sorted values, interpolated. A negative fraction counts "
                   "from the top.",
        .example = "quantile_cont(n, 0.25) FROM range(4) t(n)",
        .example_result = "0.75" },
      .bind = quantile_bind,
      .variant = QUANTILE_CONTINUOUS },
    { { .name = "quantile_disc",
        .aliases = "percentile_disc quantile",
        .parameters = "value [, fraction | list]",
        .min_args = 1,
        .max_args = 2,
        .summary = "The first of the sorted values to reach that fraction of them. A negative fraction "
                   "counts from the top.",
        .example = "quantile_disc(n, [0.25, 0.9]) FROM range(4) t(n)",
        .example_result = "[0, 3]" },
      .bind = quantile_bind,
      .variant = QUANTILE_DISCRETE },
    { { .name = "approx_quantile",
        .aliases = "approx_percentile percentile_approx reservoir_quantile",
        .parameters = "value, fraction | list [, precision]",
        .min_args = 2,
        .max_args = 3,
        .summary = "The same as quantile_disc: the result is exact, whatever the precision.",
        .example = "approx_quantile(n, 0.5) FROM range(101) t(n)",
        .example_result = "50" },
      .bind = quantile_bind,
      .variant = QUANTILE_DISCRETE },
    { { .name = "mad",
        .parameters = "number",
        .min_args = 1,
        .max_args = 1,
        .summary = "The median distance of the values from their median.",
        .example = "mad(n) FROM (VALUES (1), (2), (4), (9)) t(n)",
        .example_result = "1.5" },
      .bind = quantile_bind,
      .variant = QUANTILE_DEVIATION },
};

const AggregateFamily quantile_aggregates = { rows, COUNT_OF(rows) };
