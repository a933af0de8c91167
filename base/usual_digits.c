/* base/usual_digits.c: a value is scaled to 17 whole digits, exactly, as the sum of two doubles. What lies
 * within half its last place reads back as it; after scaling that reach is between 0.55 and 11.1. So the
 * answer is the nearest multiple of 100 if that is in reach, else that of 10, else the nearest
 * whole number. */
#include "base/usual_digits.h"

#include <math.h>

#include "base/simd.h"
#include "base/vector.h"
#include "base/whole_doubles.h"

#define LEAST_POWER (-6)
#define MARGIN 1e-6 /* Far above the one rounding error, which is of a number below 1e8. */
#define EXPONENT_BITS (UINT64_C(0x7FF) << 52)

static ALWAYS_INLINE double nearest_whole(double value)
{
    return (value + 0x1.8p52) - 0x1.8p52;
}

/* Products of such halves are exact. */
static ALWAYS_INLINE double upper_half(double value)
{
    double spread = value * (0x1p27 + 1);
    return spread - (spread - value);
}

/* What a * b lost in rounding (Dekker). */
static ALWAYS_INLINE double product_error(double a, double b)
{
    double a1 = upper_half(a), a2 = a - a1, b1 = upper_half(b), b2 = b - b1;
    return (((a1 * b1 - a * b) + a1 * b2) + a2 * b1) + a2 * b2;
}

/* The roundest number within `reach`. *is_sure is false near a tie or the end of the reach. */
static ALWAYS_INLINE double roundest_near(double exact, double reach, bool is_lopsided, bool *is_sure)
{
    double hundreds = nearest_whole(exact * 0.01) * 100, tens = nearest_whole(exact * 0.1) * 10,
           ones = nearest_whole(exact);
    double to_hundreds = fabs(exact - hundreds), to_tens = fabs(exact - tens);
    bool is_clear = (to_hundreds > reach + MARGIN) & (fabs(to_tens - reach) > MARGIN) &
                    (to_tens < 5 - MARGIN) & (fabs(exact - ones) < 0.5 - MARGIN);
    /* Below a power of two the reach is half as long. */
    *is_sure = (to_hundreds < (is_lopsided ? reach / 2 : reach) - MARGIN) | (is_clear & !is_lopsided);
    return to_hundreds < reach ? hundreds : to_tens < reach ? tens : ones;
}

/* Each scale gives its value 17 or 18 whole digits, or is 0. `leading` comes with the powers for 17. */
SIMD_KERNEL(void, round_scaled,
            (const double *restrict values, const double *restrict scales, size_t count,
             Leading *restrict leading, uint64_t *restrict halves),
            (values, scales, count, leading, halves))
{
    for (size_t i = 0; i < count; i++) {
        double value = fabs(values[i]), power_of_two = double_with_bits(bits_of(value) & EXPONENT_BITS);
        bool is_longer = value * scales[i] >= 1e17, is_sure;
        double scale = scales[i] / (is_longer ? 10 : 1), scaled = value * scale;
        double upper = nearest_whole(scaled * 1e-8);
        double lower = roundest_near((scaled - upper * 1e8) + product_error(value, scale),
                                     power_of_two * 0x1p-53 * scale, value == power_of_two, &is_sure);
        upper -= lower < 0 ? 1 : 0;
        lower += lower < 0 ? 1e8 : 0;
        double first = nearest_whole((upper - 49999999.5) * 1e-8);
        is_sure &= (first >= 1) & (first <= 9);
        leading[i].digit = (int)nearest_integer(is_sure ? first : 0);
        leading[i].power += is_longer;
        halves[2 * i] = (uint32_t)nearest_integer(upper - first * 1e8);
        halves[2 * i + 1] = (uint32_t)nearest_integer(lower);
    }
}

void find_usual_digits(const double *values, uint32_t count, Leading *leading, uint64_t *halves)
{
    static const double scale_for_power[] = { 1e22, 1e21, 1e20, 1e19, 1e18, 1e17, 1e16, 1e15,
                                              1e14, 1e13, 1e12, 1e11, 1e10, 1e9,  1e8,  1e7,
                                              1e6,  1e5,  1e4,  1e3,  1e2,  1e1,  0 };
    double scales[BATCH_ROWS];
    for (size_t i = 0; i < count; i++) {
        int power =
            ((int)((bits_of(values[i]) & EXPONENT_BITS) >> 52) - 1023) * 78913 >> 18; /* Times log10(2). */
        scales[i] = scale_for_power[MIN((size_t)(power - LEAST_POWER), COUNT_OF(scale_for_power) - 1)];
        leading[i].power = power;
    }
    if (count)
        round_scaled(values, scales, count, leading, halves);
}
