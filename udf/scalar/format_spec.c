#include "udf/scalar/format_spec.h"

#include <math.h>
#include <stdio.h>

#include "udf/scalar/division.h"

#define MAX_PRECISION 1000
#define NUMBER_ROOM (MAX_PRECISION + 512) /* A DOUBLE has up to 309 digits before its point. */

/* A number without its sign and padding. */
typedef struct Number {
    bool negative;
    const char *prefix;
    char digits[NUMBER_ROOM], *end;
} Number;

static void append_repeated(Buffer *out, Bytes bytes, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        for (size_t k = 0; k < bytes.size; k++)
            buffer_append_char(out, bytes.data[k]);
}

static int64_t padding_before(char align, int64_t padding)
{
    return align == '<' ? 0 : align == '^' ? padding / 2 : padding;
}

static void write_text(Buffer *out, const FormatSpec *spec, Bytes text)
{
    if (spec->precision >= 0)
        text.size = utf8_skip(text, (uint64_t)spec->precision);
    int64_t padding = spec->width ? spec->width - (int64_t)utf8_count(text) : 0;
    int64_t before = padding_before(spec->align ? spec->align : '<', padding);
    append_repeated(out, spec->fill, before);
    buffer_append(out, text.data, text.size);
    append_repeated(out, spec->fill, padding - before);
}

static void write_number(Buffer *out, const FormatSpec *spec, const Number *number)
{
    size_t size = (size_t)(number->end - number->digits), whole = 0;
    while (spec->separator && whole < size && is_digit(number->digits[whole]))
        whole++;
    char sign = number->negative ? '-' : spec->sign;
    size_t separators = whole ? (whole - 1) / 3 : 0;
    int64_t padding = spec->width - (int64_t)((sign != 0) + strlen(number->prefix) + size + separators);
    bool zeros = spec->zeros && spec->align != '<' && hex_digit_value(number->digits[0]) >= 0;
    int64_t before = padding_before(spec->align, padding);

    append_repeated(out, spec->fill, zeros ? 0 : before);
    if (sign)
        buffer_append_char(out, sign);
    buffer_append(out, number->prefix, strlen(number->prefix));
    append_repeated(out, (Bytes){ "0", 1 }, zeros ? padding : 0);
    for (size_t i = 0; i < whole; i++) {
        if (i && (whole - i) % 3 == 0)
            buffer_append_char(out, spec->separator);
        buffer_append_char(out, number->digits[i]);
    }
    buffer_append(out, number->digits + whole, size - whole);
    append_repeated(out, spec->fill, zeros ? 0 : padding - before);
}

static void spell_integer(Number *number, const FormatSpec *spec, Int128 value)
{
    char conversion = spec->conversion;
    unsigned bits = ascii_lower(conversion) == 'x' ? 4 : conversion == 'o' ? 3 : conversion == 'b' ? 1 : 0;
    if (bits && spec->like_c && fits_int64(value))
        value = (uint64_t)value;
    number->negative = value < 0;
    Int128 size = value < 0 ? -value : value;
    char digits[128 + FORMAT_ROOM], *start = digits + 128, *end = start;
    if (bits) {
        const char *alphabet = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
        do
            *--start = alphabet[size & ((1 << bits) - 1)];
        while (size >>= bits);
        if (spec->alternate && (value || !spec->like_c))
            number->prefix = bits == 4 ? (conversion == 'X' ? "0X" : "0x") : bits == 3 ? "0" : "0b";
    } else {
        end = format_decimal(start, size, 0);
    }
    size_t zeros = (size_t)MAX(spec->precision - (end - start), 0);
    memset(number->digits, '0', zeros);
    number->end = mempcpy(number->digits + zeros, start, (size_t)(end - start));
}

/* `value` is not negative. A double is an integer over a power of two, so this is exact; printf gives the
 * same digits in ten times as long. */
static bool spell_fixed_quickly(Number *number, double value, int64_t places)
{
    if (places > DECIMAL_NARROW_DIGITS || !(value < 0x1p52) || (value < 0x1p-70 && value != 0))
        return false;
    int exponent;
    Uint128 scaled = (Uint128)(uint64_t)(frexp(value, &exponent) * 0x1p53) * (uint64_t)powers_of_ten[places];
    int shift = 53 - exponent;
    Uint128 rounded = (scaled + ((Uint128)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
    number->end = format_decimal(number->digits, (Int128)rounded, (unsigned)places);
    return true;
}

static void spell_double(Number *number, const FormatSpec *spec, double value)
{
    number->negative = signbit(value) && !isnan(value);
    value = fabs(value);
    int places = spec->precision < 0 ? 6 : (int)spec->precision;
    char conversion = spec->conversion ? ascii_lower(spec->conversion) : spec->precision < 0 ? '\0' : 'g';
    char *out = number->digits;
    if (!conversion || !isfinite(value))
        number->end = format_double(out, value);
    else if (conversion == 'e')
        number->end = out + snprintf(out, NUMBER_ROOM, "%.*e", places, value);
    else if (conversion == 'g')
        number->end = out + snprintf(out, NUMBER_ROOM, spec->alternate ? "%#.*g" : "%.*g", places, value);
    else if (!spell_fixed_quickly(number, value, places))
        number->end = out + snprintf(out, NUMBER_ROOM, "%.*f", places, value);
    for (; spec->conversion != ascii_lower(spec->conversion) && out < number->end; out++)
        *out = (char)(is_ascii_letter(*out) ? *out & ~0x20 : *out);
}

/* An exact number keeps all its digits, and is rounded as round() does it. */
static void spell_exact(Number *number, const FormatSpec *spec, Int128 value, unsigned scale)
{
    size_t places = spec->precision < 0 ? (spec->conversion ? 6 : scale) : (size_t)spec->precision;
    number->negative = value < 0;
    value = value < 0 ? -value : value;
    if (places < scale) {
        value = divide_rounding(value, powers_of_ten[scale - places], ROUND_HALF_AWAY);
        scale = (unsigned)places;
    }
    char *out = format_decimal(number->digits, value, scale);
    if (places && !scale)
        *out++ = '.';
    number->end = (char *)memset(out, '0', places - scale) + (places - scale);
}

static bool spell_number(Number *number, const FormatSpec *spec, const Value *value)
{
    char conversion = spec->conversion;
    bool whole = conversion && strchr("diuxXob", conversion);
    if (conversion && !whole && !strchr("fFeEgG", conversion))
        return false;
    if (value->type.id == TYPE_DOUBLE) {
        if (whole && !(fabs(value->real) < 0x1p126 && value->real == trunc(value->real)))
            return false;
        whole ? spell_integer(number, spec, (Int128)value->real) : spell_double(number, spec, value->real);
        return true;
    }
    unsigned scale = value->type.scale;
    Int128 exact = value->type.id == TYPE_BOOL ? value->boolean
                   : type_is_wide(value->type) ? value->wide
                                               : value->integer;
    if (whole && scale && exact % powers_of_ten[scale])
        return false;
    if (whole)
        spell_integer(number, spec, scale ? exact / powers_of_ten[scale] : exact);
    else if (ascii_lower(conversion) == 'f' || (!conversion && spec->precision < 0))
        spell_exact(number, spec, exact, scale);
    else
        spell_double(number, spec, (double)exact / (double)powers_of_ten[scale]);
    return true;
}

static void write_as_text(Buffer *out, const FormatSpec *spec, const Value *value)
{
    if (value->type.id == TYPE_TEXT) {
        write_text(out, spec, bytes_of(&value->text));
    } else if (!spec->width && spec->precision < 0) {
        format_value(out, value);
    } else {
        Buffer text = { 0 };
        format_value(&text, value);
        write_text(out, spec, (Bytes){ text.data, text.size });
        buffer_free(&text);
    }
}

bool format_by_spec(ScalarCall *call, Buffer *out, const FormatSpec *spec, const Value *value)
{
    if (!call_check_length(call, (Int128)out->size + spec->width))
        return false;
    bool is_number = type_is_number(value->type);
    if (spec->conversion == 's' || (!spec->conversion && !is_number)) {
        write_as_text(out, spec, value);
        return true;
    }
    if (spec->precision > MAX_PRECISION)
        return call_fail(call, "a number cannot be written with a precision above %d", MAX_PRECISION);
    if (spec->conversion == 'c' && value->type.id == TYPE_BIGINT && is_code_point(value->integer)) {
        Buffer character = { 0 };
        utf8_append(&character, (int32_t)value->integer);
        write_text(out, spec, (Bytes){ character.data, character.size });
        buffer_free(&character);
        return true;
    }
    Number number; /* Not cleared: it is large. */
    number.prefix = "";
    if (!(is_number || value->type.id == TYPE_BOOL) || !spell_number(&number, spec, value)) {
        call_fail(call, "%s cannot write %s with the conversion %c", call->function->name,
                  value_quoted(call->arena, value), spec->conversion);
        return error_hint(call->err, "s takes any value, d a whole number and f any number.");
    }
    write_number(out, spec, &number);
    return true;
}
