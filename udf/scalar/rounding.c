/* udf/scalar/rounding.c: round, floor, ceil, trunc and sign. An exact number stays exact, and a DECIMAL loses
 * the places that a constant argument rounds away. */
#include <math.h>

#include "base/simd.h"
#include "udf/scalar/division.h"
#include "udf/scalar/families.h"

static int64_t places_at(const ScalarCall *call, uint32_t row)
{
    enum { BEYOND_ANY_DOUBLE = 400 };
    int64_t places = call->arg_count > 1 ? call_integers(call, 1)[row] : 0;
    return MIN(MAX(places, -BEYOND_ANY_DOUBLE), BEYOND_ANY_DOUBLE);
}

static bool run_exact(ScalarCall *call)
{
    Vector source = call->args[0], result = call->result;
    Rounding rounding = (Rounding)call->function->variant;
    if (!type_is_wide(source.type) && !type_is_wide(result.type) && result.type.scale < source.type.scale &&
        places_at(call, 0) == result.type.scale) {
        divide_column(source.values, (int64_t)powers_of_ten[source.type.scale - result.type.scale], rounding,
                      result.values, call->count);
        return true;
    }
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t places = MIN(places_at(call, i), source.type.scale), dropped = source.type.scale - places;
        Int128 value = exact_at(&source, i);
        if (dropped > DECIMAL_MAX_DIGITS)
            value = 0;
        else if (dropped)
            value = divide_rounding(value, powers_of_ten[dropped], rounding);
        if (value && places < result.type.scale &&
            (__builtin_mul_overflow(value, powers_of_ten[result.type.scale - places], &value) ||
             !exact_fits(value, result.type)))
            return call_fail(call, "%s of %s is out of range for %s", call->function->name,
                             call_quoted(call, 0, i), type_name(result.type).text);
        exact_store(&result, i, value);
    }
    return true;
}

static bool bind_exact(ScalarBinding *binding)
{
    Type type = binding->args[0]->type;
    const Value *constant = binding_constant(binding, 1);
    bool varies = binding->arg_count > 1 && !constant;
    int64_t places = constant ? constant->integer : 0;
    if (!varies && places >= type.scale)
        return binding_replace(binding, binding->args[0]);
    if (varies || places < 0)
        binding->flags |= FN_CAN_FAIL;
    if (type.id == TYPE_DECIMAL) { /* Rounding up may need one more digit. */
        unsigned scale = varies ? type.scale : (unsigned)MAX(places, 0);
        binding->result =
            type_decimal(MIN(type.precision - type.scale + 1U + scale, DECIMAL_MAX_DIGITS), scale);
    }
    return true;
}

static ALWAYS_INLINE double round_whole(double value, Rounding rounding)
{
    switch (rounding) {
    case ROUND_HALF_AWAY: /* round() does not vectorise. Adding a whole half would carry 0.49999999999999994.
                           */
        return trunc(value + copysign(0x1.fffffffffffffp-2, value));
    case ROUND_HALF_EVEN:
        return nearbyint(value);
    case ROUND_DOWN:
        return floor(value);
    case ROUND_UP:
        return ceil(value);
    default:
        return trunc(value);
    }
}

static ALWAYS_INLINE void round_as(Rounding rounding, const double *values, int64_t places,
                                   double *restrict results, uint32_t count)
{
    double factor = places ? pow(10, fabs((double)places)) : 1;
    for (size_t i = 0; places == 0 && i < count; i++)
        results[i] = round_whole(values[i], rounding);
    for (size_t i = 0; places > 0 && i < count; i++) {
        double scaled = values[i] * factor; /* A huge one has no fraction to lose. */
        results[i] = fabs(scaled) < 0x1p53 ? round_whole(scaled, rounding) / factor : values[i];
    }
    for (size_t i = 0; places < 0 && i < count; i++) {
        double rounded = round_whole(values[i] / factor, rounding) * factor;
        results[i] = isfinite(rounded) ? rounded : isfinite(values[i]) ? 0 : values[i];
    }
}

SIMD_KERNEL(void, round_doubles,
            (Rounding rounding, const double *values, int64_t places, double *restrict results,
             uint32_t count),
            (rounding, values, places, results, count))
{
    if (rounding == ROUND_HALF_AWAY)
        round_as(ROUND_HALF_AWAY, values, places, results, count);
    else if (rounding == ROUND_HALF_EVEN)
        round_as(ROUND_HALF_EVEN, values, places, results, count);
    else if (rounding == ROUND_TO_ZERO)
        round_as(ROUND_TO_ZERO, values, places, results, count);
    else if (rounding == ROUND_DOWN)
        round_as(ROUND_DOWN, values, 0, results, count);
    else
        round_as(ROUND_UP, values, 0, results, count);
}

static bool run_double(ScalarCall *call)
{
    uint32_t step = call->arg_count > 1 && !call->args[1].constant ? 1 : call->count;
    for (uint32_t at = 0; at < call->count; at += step)
        round_doubles((Rounding)call->function->variant, call_doubles(call, 0) + at, places_at(call, at),
                      (double *)call->result.values + at, step);
    return true;
}

SIMD_KERNEL(void, round_to_even_numbers, (const double *values, double *restrict results, uint32_t count),
            (values, results, count))
{
    for (size_t i = 0; i < count; i++)
        results[i] = copysign(2 * ceil(ceil(fabs(values[i])) / 2), values[i]);
}

static bool run_even(ScalarCall *call)
{
    round_to_even_numbers(call_doubles(call, 0), call->result.values, call->count);
    return true;
}

SIMD_KERNEL(void, find_signs, (const double *values, int64_t *restrict results, uint32_t count),
            (values, results, count))
{
    for (size_t i = 0; i < count; i++)
        results[i] = values[i] > 0 ? 1 : values[i] < 0 ? -1 : 0;
}

static bool run_sign(ScalarCall *call)
{
    find_signs(call_doubles(call, 0), call->result.values, call->count);
    return true;
}

#define EXACT(rounding) .result = TYPE_DECIMAL, .bind = bind_exact, .run = run_exact, .variant = (rounding)
#define REAL(rounding) .result = TYPE_DOUBLE, .run = run_double, .variant = (rounding)
#define PLACES(type) .args = { (type), TYPE_BIGINT }, .optional = 1

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "round", PLACES(TYPE_DECIMAL), EXACT(ROUND_HALF_AWAY),
      .help = { "x, places", "Rounds halves away from zero. Places may be negative.", "round(2.675, 2)",
                "2.68" } },
    { .name = "round", PLACES(TYPE_DOUBLE), REAL(ROUND_HALF_AWAY),
      .help = { "x, places", "Rounds halves away from zero.", "round(2 / 3, 2)", "0.67" } },
    { .name = "round_even", .aliases = "bround roundbankers", PLACES(TYPE_DECIMAL), EXACT(ROUND_HALF_EVEN),
      .help = { "x, places", "Rounds halves to an even digit.", "round_even(0.125, 2)", "0.12" } },
    { .name = "round_even", PLACES(TYPE_DOUBLE), REAL(ROUND_HALF_EVEN),
      .help = { "x, places", "Rounds halves to an even digit.", "round_even(5 / 2, 0)", "2.0" } },
    { .name = "trunc", PLACES(TYPE_DECIMAL), EXACT(ROUND_TO_ZERO),
      .help = { "x, places", "Rounds towards zero.", "trunc(-1.99, 1)", "-1.9" } },
    { .name = "trunc", PLACES(TYPE_DOUBLE), REAL(ROUND_TO_ZERO),
      .help = { "x, places", "Rounds towards zero.", "trunc(-7 / 2)", "-3.0" } },
    { .name = "floor", .args = { TYPE_DECIMAL }, EXACT(ROUND_DOWN),
      .help = { "x", "Rounds down.", "floor(-1.5)", "-2" } },
    { .name = "floor", .args = { TYPE_DOUBLE }, REAL(ROUND_DOWN),
      .help = { "x", "Rounds down.", "floor(7 / 2)", "3.0" } },
    { .name = "ceil", .aliases = "ceiling", .args = { TYPE_DECIMAL }, EXACT(ROUND_UP),
      .help = { "x", "Rounds up.", "ceil(1.2)", "2" } },
    { .name = "ceil", .args = { TYPE_DOUBLE }, REAL(ROUND_UP),
      .help = { "x", "Rounds up.", "ceil(7 / 2)", "4.0" } },
    { .name = "even", .args = { TYPE_DOUBLE }, .result = TYPE_DOUBLE, .run = run_even,
      .help = { "x", "Rounds away from zero to an even number.", "even(2.1)", "4.0" } },
    { .name = "sign", .args = { TYPE_DOUBLE }, .result = TYPE_BIGINT, .flags = FN_CHEAP, .run = run_sign,
      .help = { "x", "-1, 0 or 1.", "sign(-2.5)", "-1" } },
};
/* clang-format on */

const ScalarFamily rounding_functions = { "numbers", rows, COUNT_OF(rows) };
