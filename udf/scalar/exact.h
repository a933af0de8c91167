/* udf/scalar/exact.h: exact numbers as 128-bit integers, whichever way they are stored. A BIGINT has
 * scale 0. */
#pragma once

#include "base/convert.h"

static inline bool type_is_wide(Type type)
{
    return type_storage(type) == STORAGE_INT128;
}

static inline Int128 exact_at(const Vector *vector, uint32_t row)
{
    return type_is_wide(vector->type) ? ((const Int128 *)vector->values)[row]
                                      : ((const int64_t *)vector->values)[row];
}

static inline void exact_store(Vector *vector, uint32_t row, Int128 value)
{
    if (type_is_wide(vector->type))
        ((Int128 *)vector->values)[row] = value;
    else
        ((int64_t *)vector->values)[row] = (int64_t)value;
}

static inline bool fits_int64(Int128 value)
{
    return value == (int64_t)value;
}

static inline bool fits_digits(Int128 value, unsigned digits)
{
    return value < powers_of_ten[digits] && value > -powers_of_ten[digits];
}

static inline bool exact_fits(Int128 value, Type type)
{
    return type.id == TYPE_DECIMAL ? fits_digits(value, type.precision) : fits_int64(value);
}
