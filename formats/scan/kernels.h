/* formats/scan/kernels.h: the vector loops, each written once (index.inc, parse.inc) and compiled over the
 * primitives of every instruction set (kernels_*.c). They take the common case and flag the rest as odd. */
#pragma once

#include "base/simd.h"
#include "formats/source.h"

#define BLOCK_BYTES 64
#define TEXT_MARGIN 128     /* Kernels may read this far before and after their text. */
#define INDEX_OVERSHOOT 160 /* Positions that may be written beyond those wanted. */
#define MASK_OVERSHOOT 9    /* Words of bits that may be written or read beyond the end. */
#define INDEX_DELIMITER_MAX 4

typedef struct IndexRequest {
    const char *text;
    uint32_t end; /* A record starts at TEXT_MARGIN. */
    char delimiter[INDEX_DELIMITER_MAX];
    uint32_t delimiter_length;
    bool first_byte_splits; /* The delimiter's first byte, found alone, is odd. */
    char quote, escape;
    uint32_t usual_count; /* A hint: the separators in an average block. */
    uint32_t wanted;      /* Stops after finding this many. */
    uint32_t *positions;  /* Receives the offsets of delimiters, CRs and LFs that are outside quotes. */
    /* If there are quotes, these receive a bit for each byte: set within each escape, and at the start of
     * each line end inside quotes. */
    uint64_t *escapes, *quoted_lines;
} IndexRequest;

typedef struct IndexResult {
    uint32_t count;
    uint32_t breaks; /* How many of the positions are CRs or LFs. */
    bool met_odd;    /* It stopped at something that only the plain state machine understands. */
    /* These may be true needlessly. */
    bool non_ascii, has_quotes, has_escapes, has_quoted_breaks;
} IndexResult;

#define SPANS_MIN 8

/* Field i is the text from bounds[i * stride] + lead up to bounds[i * stride + 1]. */
typedef struct Spans {
    const char *text;
    const uint32_t *bounds;
    uint32_t stride, lead;
    uint32_t count; /* At least SPANS_MIN. */
} Spans;

/* The last three have a dash, point or slash between their parts, and need no zero before a day or month. */
typedef enum DateStyle { STYLE_ISO, STYLE_YEAR_FIRST, STYLE_DAY_FIRST, STYLE_MONTH_FIRST } DateStyle;

typedef struct ParseRules {
    DateStyle date_style;
    char decimal_mark;
    uint8_t scale, whole_digits;        /* Of a DECIMAL. */
    bool leading_zeros;                 /* They are allowed in numbers. */
    char quote;                         /* TEXT: stripped from a field that starts with it; 0 for none. */
    bool empty_is_null, marker_is_null; /* TEXT: the empty field, and an unquoted \N. */
} ParseRules;

/* For a column that is not TEXT. */
static inline ParseRules parse_rules_of(const SourceColumn *column)
{
    DateOrder order = column->spelling.date_order;
    return (ParseRules){ .date_style = order == DATE_ORDER_UNKNOWN ? STYLE_ISO
                                       : order == DATE_DAY_FIRST   ? STYLE_DAY_FIRST
                                                                   : STYLE_MONTH_FIRST,
                         .decimal_mark = column->spelling.decimal_mark,
                         .scale = column->type.scale,
                         .whole_digits =
                             MIN(column->type.precision, DECIMAL_NARROW_DIGITS) - column->type.scale,
                         .leading_zeros = column->spelling.declared };
}

typedef enum FieldStatus {
    FIELD_VALUE = 0,
    FIELD_NULL = 1,
    FIELD_ODD = 2,    /* Left to the full rule. */
    FIELD_QUOTED = 4, /* Only in what parse_text returns. */
} FieldStatus;

/* Fills in `values` (zero unless the field is FIELD_VALUE) and `status`. Returns the union of
 * the statuses. */
typedef unsigned Parser(const Spans *spans, const ParseRules *rules, void *values, uint8_t *status);

typedef struct Kernels {
    IndexResult (*index)(const IndexRequest *request);
    Parser *parse_text, *parse_double;
    Parser *parse_integer, *parse_decimal, *parse_date, *parse_timestamp, *parse_bool; /* To int64_t. */
} Kernels;

extern const Kernels kernels_plain, kernels_neon, kernels_avx2, kernels_avx512;

static inline const Kernels *kernels_in_use(void)
{
#if defined(__x86_64__)
    if (simd_level != SIMD_SCALAR)
        return simd_level == SIMD_AVX512 ? &kernels_avx512 : &kernels_avx2;
#elif defined(__aarch64__)
    if (simd_level != SIMD_SCALAR)
        return &kernels_neon;
#endif
    return &kernels_plain;
}
