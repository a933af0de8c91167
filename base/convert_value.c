/* base/convert_value.c: whole values and vectors as text. */
#include <strings.h>

#include "base/convert.h"
#include "base/digits.h"
#include "base/list.h"
#include "base/simd.h"
#include "base/usual_moments.h"

/* For the types whose text fits FORMAT_ROOM. */
static ALWAYS_INLINE char *format_scalar(char *out, Type type, const void *values, size_t row)
{
    const int64_t *integers = values;
    switch ((TypeId)type.id) {
    case TYPE_BIGINT:
        return format_int64(out, integers[row]);
    case TYPE_DECIMAL:
        return format_decimal(
            out, type_storage(type) == STORAGE_INT64 ? integers[row] : ((const Int128 *)values)[row],
            type.scale);
    case TYPE_DOUBLE:
        return format_double(out, ((const double *)values)[row]);
    case TYPE_DATE:
        return format_date(out, integers[row]);
    case TYPE_TIMESTAMP:
        return format_timestamp(out, integers[row]);
    case TYPE_INTERVAL:
        return format_interval(out, ((const Interval *)values)[row]);
    default:
        return ((const uint8_t *)values)[row] ? mempcpy(out, "true", 4) : mempcpy(out, "false", 5);
    }
}

/* Whether a list's element would read back as something else if it were bare. */
static bool element_needs_quotes(const char *text, size_t length)
{
    static const char blanks[] = " \t\n\v\f\r", marks[] = "\"'(),:=[]{}";
    if (!length || memchr(blanks, text[0], sizeof blanks - 1) ||
        memchr(blanks, text[length - 1], sizeof blanks - 1) || (length == 4 && !strncasecmp(text, "null", 4)))
        return true;
    for (size_t i = 0; i < length; i++)
        if (text[i] < 'a' || text[i] > 'z')
            if (memchr(marks, text[i], sizeof marks - 1))
                return true;
    return false;
}

/* Quotes, in place, the element that starts at `start` and ends the buffer. */
static void quote_element(Buffer *out, size_t start)
{
    size_t extra = 2, from = out->size;
    for (size_t i = start; i < from; i++)
        extra += out->data[i] == '\'' || out->data[i] == '\\';
    char *to = buffer_reserve(out, extra) + extra;
    out->size += extra;
    *--to = '\'';
    while (from > start) {
        char c = out->data[--from];
        *--to = c;
        if (c == '\'' || c == '\\')
            *--to = '\\';
    }
    *--to = '\'';
}

static void format_list(Buffer *out, const Value *value)
{
    Type type = type_element(value->type);
    Text padded[3] = { value->text }; /* An inline list has no slack of its own to read into. */
    ListView list = list_view(padded);
    size_t width = type_width(type);
    buffer_append_char(out, '[');
    for (uint32_t i = 0; i < list.count; i++) {
        if (i)
            buffer_append(out, ", ", 2);
        Value element = { .type = type, .is_null = list.nulls[i] };
        if (type_storage(type) == STORAGE_TEXT)
            element.text = list_text_at(list, i);
        else
            memcpy(&element.wide, list.values + i * width, sizeof element.wide);
        size_t start = out->size;
        format_value(out, &element);
        if (!element.is_null && type.id != TYPE_LIST && !type_is_number(type) &&
            element_needs_quotes(out->data + start, out->size - start))
            quote_element(out, start);
    }
    buffer_append_char(out, ']');
}

void format_value(Buffer *out, const Value *value)
{
    if (value->is_null) {
        buffer_append(out, "NULL", 4);
    } else if (value->type.id == TYPE_TEXT) {
        buffer_append(out, text_data(&value->text), text_length(&value->text));
    } else if (value->type.id == TYPE_LIST) {
        format_list(out, value);
    } else {
        char *end = format_scalar(buffer_reserve(out, FORMAT_ROOM), value->type, &value->wide, 0);
        out->size = (size_t)(end - out->data);
    }
}

/* Gives 0 for a NULL. False if some magnitude has more than eight digits. */
SIMD_KERNEL(bool, take_magnitudes,
            (const int64_t *restrict values, const uint8_t *restrict nulls, uint64_t *restrict digits,
             uint32_t count),
            (values, nulls, digits, count))
{
    uint64_t too_large = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t magnitude = magnitude_of(values[i]) & ((uint64_t)nulls[i] - 1);
        too_large |= magnitude | (EIGHT_DIGITS - 1 - magnitude);
        digits[i] = magnitude;
    }
    return !(too_large >> 63);
}

/* Builds each string in registers. `scale` is below 8. */
static ALWAYS_INLINE void join_digits(const int64_t *values, const uint64_t *digits, unsigned scale,
                                      Text *texts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        unsigned zeros = digits_leading_zeros(digits[i], 7 - scale), length = 8 - scale - zeros;
        uint64_t ascii = digits[i] | ASCII_ZEROS;
        Uint128 text = ascii << (8 * scale) >> (8 * (scale + zeros));
        if (scale) {
            text |= (Uint128)(ascii >> (8 * (8 - scale)) << 8 | '.') << (8 * length & 63);
            length += scale + 1;
        }
        uint64_t negative = (uint64_t)values[i] >> 63, low = (uint64_t)text, high = (uint64_t)(text >> 64);
        texts[i].words[0] = low << (8 * negative) | ('-' & -negative);
        texts[i].words[1] = high << (8 * negative) | (low >> 56 & -negative) | (length + negative) << 56;
    }
}

static bool format_short_numbers(const Vector *vector, Text *texts, uint32_t count)
{
    uint64_t digits[BATCH_ROWS];
    unsigned scale = vector->type.id == TYPE_DECIMAL ? vector->type.scale : 0;
    if (!type_is_number(vector->type) || type_storage(vector->type) != STORAGE_INT64 || scale > 7 ||
        !take_magnitudes(vector->values, null_flags(vector), digits, count))
        return false;
    digits_spread(digits, count);
    if (scale)
        join_digits(vector->values, digits, scale, texts, count);
    else
        join_digits(vector->values, digits, 0, texts, count);
    return true;
}

/* Writes all rows before it views any: loading bytes that were only just stored would stall. */
static void format_scalars(Arena *arena, const Vector *vector, Text *texts, uint32_t count)
{
    size_t longest = vector->type.id == TYPE_INTERVAL ? FORMAT_ROOM : DECIMAL_MAX_DIGITS + 3;
    uint8_t lengths[BATCH_ROWS];
    char *first = arena_bytes(arena, longest * count + FORMAT_ROOM), *at = first;
    if (vector->type.id == TYPE_DOUBLE) {
        format_doubles(first, vector->values, count, lengths);
    } else {
        for (uint32_t row = 0; row < count; row++) {
            char *end =
                vector_is_null(vector, row) ? at : format_scalar(at, vector->type, vector->values, row);
            lengths[row] = (uint8_t)(end - at);
            at = end;
        }
    }
    for (uint32_t row = 0; row < count; first += lengths[row++])
        texts[row] = text_view(first, lengths[row]);
}

static void format_lists(Arena *arena, const Vector *vector, Text *texts, uint32_t count)
{
    Buffer buffer = { 0 };
    for (uint32_t row = 0; row < count; row++) {
        Value list = vector_get(vector, row);
        buffer.size = 0;
        format_value(&buffer, &list);
        texts[row] = text_copy(arena, buffer.data, buffer.size);
    }
    buffer_free(&buffer);
}

Vector format_vector(Arena *arena, const Vector *vector, uint32_t count)
{
    if (vector->type.id == TYPE_TEXT)
        return *vector;
    Text *texts = ARENA_RAW(arena, Text, count);
    for (uint32_t first = 0; first < count; first += BATCH_ROWS) {
        Vector slice = vector_slice(vector, first);
        uint32_t rows = MIN(count - first, BATCH_ROWS);
        if (vector->type.id == TYPE_LIST)
            format_lists(arena, &slice, texts + first, rows);
        else if (!format_short_numbers(&slice, texts + first, rows) &&
                 !format_usual_moments(arena, &slice, texts + first, rows))
            format_scalars(arena, &slice, texts + first, rows);
    }
    return (Vector){
        .type = TYPE(TYPE_TEXT), .constant = vector->constant, .values = texts, .nulls = vector->nulls
    };
}
