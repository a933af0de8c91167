/* base/whole_doubles.h: between 64-bit integers and doubles, in steps that vectorise. A cast does so only
 * under AVX-512. From 2^52 up, a double's last bit is worth 1, so its low bits spell an integer. */
#pragma once

#include "base/common.h"

/* The same as (double)value: both halves are exact, so only their sum rounds. */
static ALWAYS_INLINE double integer_as_double(int64_t value)
{
    uint64_t biased = (uint64_t)value ^ UINT64_C(1) << 63;
    double high = double_with_bits(bits_of(0x1p84) | biased >> 32) - (0x1p84 + 0x1p63 + 0x1p52);
    return high + double_with_bits(bits_of(0x1p52) | (biased & UINT32_MAX));
}

/* For values from 0 to 2^52. */
static ALWAYS_INLINE int64_t nearest_integer(double value)
{
    return (int64_t)(bits_of(value + 0x1p52) - bits_of(0x1p52));
}

/* The same as (int64_t)value, for sizes up to 2^52. */
static ALWAYS_INLINE int64_t whole_part(double value)
{
    double size = __builtin_fabs(value);
    int64_t whole = nearest_integer(size) - ((size + 0x1p52) - 0x1p52 > size),
            sign = (int64_t)bits_of(value) >> 63;
    return (whole ^ sign) - sign;
}
