/* udf/scalar/division.h: exact division of integers, with each kind of rounding. */
#pragma once

#include "udf/scalar/exact.h"

typedef enum Rounding { ROUND_HALF_AWAY, ROUND_HALF_EVEN, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

/* In both, `divisor` is positive. */
Int128 divide_rounding(Int128 value, Int128 divisor, Rounding rounding);
void divide_column(const int64_t *values, int64_t divisor, Rounding rounding, int64_t *restrict results,
                   uint32_t count);

/* Divides row by row, towards zero. Does nothing and is false if some divisor is 0 or some number is huge. */
bool divide_columns_quickly(const int64_t *values, const int64_t *divisors, int64_t *restrict results,
                            uint32_t count);
