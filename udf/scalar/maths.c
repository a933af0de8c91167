/* udf/scalar/maths.c: powers, logarithms, angles and their like, on DOUBLE. */
#include <float.h>
#include <math.h>

#include "base/simd.h"
#include "udf/scalar/families.h"

typedef enum Domain {
    ANY_NUMBER,
    POSITIVE,
    NOT_NEGATIVE,
    UNIT_RANGE,
    FINITE,
    NOT_ZERO,
    FINITE_NOT_ZERO,
    ABOVE_MINUS_ONE,
} Domain;

typedef struct Limits {
    double least, greatest, excluded;
} Limits;

static const Limits domains[] = {
    [ANY_NUMBER] = { -INFINITY, INFINITY, NAN },  [POSITIVE] = { 0, INFINITY, 0 },
    [NOT_NEGATIVE] = { 0, INFINITY, NAN },        [UNIT_RANGE] = { -1, 1, NAN },
    [FINITE] = { -DBL_MAX, DBL_MAX, NAN },        [NOT_ZERO] = { -INFINITY, INFINITY, 0 },
    [FINITE_NOT_ZERO] = { -DBL_MAX, DBL_MAX, 0 }, [ABOVE_MINUS_ONE] = { -1, INFINITY, -1 },
};

/* NaN lies in every domain, and gives NaN. */
static ALWAYS_INLINE bool outside(Limits domain, double x)
{
    return (x < domain.least) | (x > domain.greatest) | (x == domain.excluded);
}

SIMD_KERNEL(uint64_t, count_outside, (Limits domain, const double *values, uint32_t count),
            (domain, values, count))
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += outside(domain, values[i]);
    return total;
}

SIMD_KERNEL(void, square_roots, (const double *values, double *restrict results, uint32_t count),
            (values, results, count))
{
    for (size_t i = 0; i < count; i++)
        results[i] = sqrt(values[i]);
}

static bool run_real(ScalarCall *call)
{
    const double *values = call_doubles(call, 0);
    double *results = call->result.values, (*real)(double) = call->function->real;
    Limits domain = domains[call->function->variant];
    if (call->function->variant != ANY_NUMBER && count_outside(domain, values, call->count)) {
        uint32_t row = 0;
        while (!outside(domain, values[row]))
            row++;
        return call_fail(call, "%s is not defined for %s", call->function->name, call_quoted(call, 0, row));
    }
    if (real == sqrt)
        square_roots(values, results, call->count);
    else
        for (uint32_t i = 0, count = call->count; i < count; i++)
            results[i] = real(values[i]);
    return true;
}

static double cotangent(double x)
{
    return 1 / tan(x);
}

/* The variant is true for degrees. */
static bool bind_angle(ScalarBinding *binding)
{
    Value factor = { .type = TYPE(TYPE_DOUBLE),
                     .real = binding->function->variant ? 180 / M_PI : M_PI / 180 };
    const Expr *args[] = { binding->args[0], expr_constant(binding->arena, factor, binding->span) };
    return binding_call(binding, "*", args, 2);
}

static double log_gamma(double x)
{
    int sign; /* lgamma() would store this in a global. */
    return lgamma_r(x, &sign);
}

static bool run_power(ScalarCall *call)
{
    const double *bases = call_doubles(call, 0), *exponents = call_doubles(call, 1);
    double *results = call->result.values;
    for (size_t i = 0, count = call->count; i < count; i++)
        results[i] = exponents[i] == 2 ? bases[i] * bases[i] : pow(bases[i], exponents[i]);
    return true;
}

static bool run_angle(ScalarCall *call)
{
    const double *ys = call_doubles(call, 0), *xs = call_doubles(call, 1);
    double *results = call->result.values;
    for (size_t i = 0, count = call->count; i < count; i++)
        results[i] = atan2(ys[i], xs[i]);
    return true;
}

/* Neighbouring doubles of one sign have neighbouring bits, so only the other cases need the library. */
static bool run_next_after(ScalarCall *call)
{
    const double *values = call_doubles(call, 0), *goals = call_doubles(call, 1);
    double *results = call->result.values;
    for (size_t i = 0, count = call->count; i < count; i++) {
        double value = values[i];
        uint64_t step = (value < goals[i]) == (value > 0) ? 1 : UINT64_MAX;
        bool is_usual = __builtin_islessgreater(value, goals[i]) && value != 0;
        results[i] = is_usual ? double_with_bits(bits_of(value) + step) : nextafter(value, goals[i]);
    }
    return true;
}

static bool run_logarithm(ScalarCall *call)
{
    const double *bases = call_doubles(call, 0), *values = call_doubles(call, 1);
    double *results = call->result.values, divisor = 0;
    for (uint32_t i = 0; i < call->count; i++) {
        if (bases[i] <= 0 || bases[i] == 1 || values[i] <= 0)
            return call_fail(call, "log is not defined for base %s and %s", call_quoted(call, 0, i),
                             call_quoted(call, 1, i));
        if (i == 0 || bases[i] != bases[i - 1])
            divisor = log10(bases[i]);
        results[i] = log10(values[i]) / divisor;
    }
    return true;
}

/* The variant is the set of classes that count. */
enum { IF_FINITE = 1, IF_INFINITE = 2, IF_NAN = 4 };

SIMD_KERNEL(void, classify, (int wanted, const double *values, uint8_t *restrict results, uint32_t count),
            (wanted, values, results, count))
{
    for (size_t i = 0; i < count; i++) {
        double size = fabs(values[i]);
        results[i] = wanted >> ((size == INFINITY) + 2 * (size != size)) & 1;
    }
}

static bool run_class(ScalarCall *call)
{
    classify(call->function->variant, call_doubles(call, 0), call->result.values, call->count);
    return true;
}

static bool run_width_bucket(ScalarCall *call)
{
    const double *values = call_doubles(call, 0), *starts = call_doubles(call, 1),
                 *ends = call_doubles(call, 2);
    const int64_t *counts = call_integers(call, 3);
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        double width = ends[i] - starts[i], count = (double)counts[i];
        if (width == 0 || !isfinite(width) || isnan(values[i]) || counts[i] < 1 || counts[i] > INT32_MAX)
            return call_fail(
                call, "width_bucket takes a number, two different finite bounds and a count of 1 to %d",
                INT32_MAX);
        /* Multiplying first keeps a value on a whole bound in the bucket that starts there. */
        double place = (values[i] - starts[i]) * count / width;
        bool beyond = width > 0 ? values[i] >= ends[i] : values[i] <= ends[i];
        results[i] = beyond ? counts[i] + 1 : place < 0 ? 0 : (int64_t)MIN(place, count - 1) + 1;
    }
    return true;
}

static bool bind_pi(ScalarBinding *binding)
{
    return binding_replace(
        binding,
        expr_constant(binding->arena, (Value){ .type = TYPE(TYPE_DOUBLE), .real = M_PI }, binding->span));
}

#define TOTAL(function) .args = { TYPE_DOUBLE }, .result = TYPE_DOUBLE, .run = run_real, .real = (function)
#define PARTIAL(function, domain) TOTAL(function), .flags = FN_CAN_FAIL, .variant = (domain)
#define CONVERTS_ANGLE .args = { TYPE_DOUBLE }, .result = TYPE_DOUBLE, .bind = bind_angle
#define PAIR .args = { TYPE_DOUBLE, TYPE_DOUBLE }, .result = TYPE_DOUBLE
#define CLASS(set)                                                                                           \
    .args = { TYPE_DOUBLE }, .result = TYPE_BOOL, .flags = FN_CHEAP, .run = run_class, .variant = (set)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "^", .aliases = "pow power", PAIR, .run = run_power,
      .help = { NULL, "The first to the power of the second.", "2 ^ 10", "1024.0" } },
    { .name = "sqrt", PARTIAL(sqrt, NOT_NEGATIVE), .help = { "x", "The square root.", "sqrt(2.25)", "1.5" } },
    { .name = "cbrt", TOTAL(cbrt), .help = { "x", "The cube root.", "cbrt(-8)", "-2.0" } },
    { .name = "exp", TOTAL(exp), .help = { "x", "e to the power of x.", "round(exp(1), 3)", "2.718" } },
    { .name = "ln", PARTIAL(log, POSITIVE), .help = { "x", "The natural logarithm.", "ln(1)", "0.0" } },
    { .name = "log", PARTIAL(log10, POSITIVE), .help = { "x", "The logarithm to base 10.", "log(100)", "2.0" } },
    { .name = "log", PAIR, .flags = FN_CAN_FAIL, .run = run_logarithm,
      .help = { "base, x", "The logarithm to any base.", "log(100, 10)", "0.5" } },
    { .name = "log10", PARTIAL(log10, POSITIVE),
      .help = { "x", "The logarithm to base 10.", "log10(1000)", "3.0" } },
    { .name = "log2", PARTIAL(log2, POSITIVE), .help = { "x", "The logarithm to base 2.", "log2(8)", "3.0" } },
    { .name = "log1p", PARTIAL(log1p, ABOVE_MINUS_ONE),
      .help = { "x", "ln(1 + x), with all its digits for a small x.", "log1p(1e-20)", "1e-20" } },
    { .name = "expm1", TOTAL(expm1),
      .help = { "x", "exp(x) - 1, with all its digits for a small x.", "expm1(1e-20)", "1e-20" } },
    { .name = "erf", TOTAL(erf), .help = { "x", "The error function.", "round(erf(1), 3)", "0.843" } },
    { .name = "sin", PARTIAL(sin, FINITE), .help = { "radians", "The sine.", "sin(pi() / 2)", "1.0" } },
    { .name = "cos", PARTIAL(cos, FINITE), .help = { "radians", "The cosine.", "cos(pi())", "-1.0" } },
    { .name = "tan", PARTIAL(tan, FINITE), .help = { "radians", "The tangent.", "round(tan(1), 3)", "1.557" } },
    { .name = "cot", PARTIAL(cotangent, FINITE_NOT_ZERO),
      .help = { "radians", "The cotangent.", "round(cot(1), 3)", "0.642" } },
    { .name = "asin", PARTIAL(asin, UNIT_RANGE), .help = { "x", "The arc sine.", "degrees(asin(1))", "90.0" } },
    { .name = "acos", PARTIAL(acos, UNIT_RANGE), .help = { "x", "The arc cosine.", "acos(1)", "0.0" } },
    { .name = "atan", TOTAL(atan), .help = { "x", "The arc tangent.", "degrees(atan(1))", "45.0" } },
    { .name = "atan2", PAIR, .run = run_angle,
      .help = { "y, x", "The angle of the point (x, y).", "degrees(atan2(1, -1))", "135.0" } },
    { .name = "sinh", TOTAL(sinh), .help = { "x", "The hyperbolic sine.", "round(sinh(1), 3)", "1.175" } },
    { .name = "cosh", TOTAL(cosh), .help = { "x", "The hyperbolic cosine.", "round(cosh(1), 3)", "1.543" } },
    { .name = "tanh", TOTAL(tanh), .help = { "x", "The hyperbolic tangent.", "round(tanh(1), 3)", "0.762" } },
    { .name = "asinh", TOTAL(asinh), .help = { "x", "The inverse of sinh.", "round(asinh(1), 3)", "0.881" } },
    { .name = "acosh", TOTAL(acosh), .help = { "x", "The inverse of cosh.", "round(acosh(2), 3)", "1.317" } },
    { .name = "atanh", PARTIAL(atanh, UNIT_RANGE),
      .help = { "x", "The inverse of tanh.", "round(atanh(0.5), 3)", "0.549" } },
    { .name = "degrees", CONVERTS_ANGLE, .variant = true,
      .help = { "radians", "The angle in degrees.", "degrees(pi())", "180.0" } },
    { .name = "radians", CONVERTS_ANGLE, .variant = false,
      .help = { "degrees", "The angle in radians.", "round(radians(90), 3)", "1.571" } },
    { .name = "gamma", PARTIAL(tgamma, NOT_ZERO), .help = { "x", "The gamma function.", "gamma(5)", "24.0" } },
    { .name = "lgamma", PARTIAL(log_gamma, NOT_ZERO),
      .help = { "x", "The natural logarithm of gamma.", "round(lgamma(5), 3)", "3.178" } },
    { .name = "nextafter", PAIR, .run = run_next_after,
      .help = { "x, towards", "The next DOUBLE in that direction.", "nextafter(1e0, 2)", "1.0000000000000002" } },
    { .name = "width_bucket", .args = { TYPE_DOUBLE, TYPE_DOUBLE, TYPE_DOUBLE, TYPE_BIGINT },
      .result = TYPE_BIGINT, .flags = FN_CAN_FAIL, .run = run_width_bucket,
      .help = { "x, start, end, count", "Which of so many equal buckets holds x, from 1; outside, 0 or count + 1.",
                "width_bucket(35, 0, 100, 10)", "4" } },
    { .name = "pi", .result = TYPE_DOUBLE, .bind = bind_pi,
      .help = { "", "The circle's constant.", "pi()", "3.141592653589793" } },
    { .name = "isnan", CLASS(IF_NAN),
      .help = { "x", "Whether x is not a number.", "isnan(0 / 0)", "true" } },
    { .name = "isinf", CLASS(IF_INFINITE), .help = { "x", "Whether x is infinite.", "isinf(1 / 0)", "true" } },
    { .name = "isfinite", CLASS(IF_FINITE),
      .help = { "x", "Whether x is neither infinite nor NaN.", "isfinite(1 / 2)", "true" } },
};
/* clang-format on */

const ScalarFamily maths_functions = { "numbers", rows, COUNT_OF(rows) };
