/* udf/scalar/division.c: columns are divided as doubles, which vectorises where integer division does not: a
 * third of the time. Below 2^53, no quotient is near enough to the next integer to be rounded up to it. */
#include "udf/scalar/division.h"

#include "base/simd.h"
#include "base/whole_doubles.h"

#define EXACT_BITS 52 /* Leaves room for a bias. */

/* What to add to the size of a number of this sign, before the quotient is cut. */
static Uint128 bias_for(Rounding rounding, Int128 divisor, bool negative)
{
    if (rounding == ROUND_HALF_AWAY || rounding == ROUND_HALF_EVEN)
        return (Uint128)divisor / 2;
    return rounding == (negative ? ROUND_DOWN : ROUND_UP) ? (Uint128)divisor - 1 : 0;
}

Int128 divide_rounding(Int128 value, Int128 divisor, Rounding rounding)
{
    Uint128 size = (value < 0 ? -(Uint128)value : (Uint128)value) + bias_for(rounding, divisor, value < 0);
    Uint128 quotient =
        (size | (Uint128)divisor) >> 64 ? size / (Uint128)divisor : (uint64_t)size / (uint64_t)divisor;
    if (rounding == ROUND_HALF_EVEN && divisor % 2 == 0 && quotient * (Uint128)divisor == size)
        quotient -= quotient % 2;
    return (Int128)(value < 0 ? -quotient : quotient);
}

static ALWAYS_INLINE bool are_exact_as_doubles(const int64_t *values, uint32_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= (uint64_t)(values[i] ^ (values[i] >> 63));
    return bits >> EXACT_BITS == 0;
}

SIMD_KERNEL(bool, divide_by_one,
            (const int64_t *values, int64_t divisor, Rounding rounding, int64_t *restrict results,
             uint32_t count),
            (values, divisor, rounding, results, count))
{
    if (rounding == ROUND_HALF_EVEN || divisor >> EXACT_BITS || !are_exact_as_doubles(values, count))
        return false;
    int64_t if_negative = (int64_t)bias_for(rounding, divisor, true),
            otherwise = (int64_t)bias_for(rounding, divisor, false);
    for (size_t i = 0; i < count; i++)
        results[i] = whole_part(integer_as_double(values[i] + (values[i] < 0 ? -if_negative : otherwise)) /
                                (double)divisor);
    return true;
}

void divide_column(const int64_t *values, int64_t divisor, Rounding rounding, int64_t *restrict results,
                   uint32_t count)
{
    if (!divide_by_one(values, divisor, rounding, results, count))
        for (size_t i = 0; i < count; i++)
            results[i] = (int64_t)divide_rounding(values[i], divisor, rounding);
}

SIMD_KERNEL(bool, divide_by_each,
            (const int64_t *values, const int64_t *divisors, int64_t *restrict results, uint32_t count),
            (values, divisors, results, count))
{
    uint64_t zeros = 0;
    for (size_t i = 0; i < count; i++)
        zeros += divisors[i] == 0;
    if (zeros || !are_exact_as_doubles(values, count) || !are_exact_as_doubles(divisors, count))
        return false;
    for (size_t i = 0; i < count; i++)
        results[i] = whole_part(integer_as_double(values[i]) / integer_as_double(divisors[i]));
    return true;
}

bool divide_columns_quickly(const int64_t *values, const int64_t *divisors, int64_t *restrict results,
                            uint32_t count)
{
    return divide_by_each(values, divisors, results, count);
}
