/* udf/scalar/format_spec.h: writes one value to a width and precision, for printf and format alike. */
#pragma once

#include "udf/scalar.h"
#include "udf/scalar/characters.h"

typedef struct FormatSpec {
    Bytes fill;     /* One character. */
    char align;     /* One of < > ^, or 0 for numbers to the right and text to the left. */
    char sign;      /* + or a space, to put before a number that has no minus; or 0. */
    char separator; /* Between groups of three digits, or 0. */
    bool alternate, zeros;
    bool like_c; /* In other bases, a negative BIGINT is its two's complement and 0 has no prefix. */
    int64_t width, precision; /* The precision is negative if there is none. */
    char conversion;          /* A letter of printf's, or 0 for the value's usual spelling. */
} FormatSpec;

#define FORMAT_SPEC_DEFAULT ((FormatSpec){ .fill = { " ", 1 }, .precision = -1 })

MUST_CHECK bool format_by_spec(ScalarCall *call, Buffer *out, const FormatSpec *spec, const Value *value);
