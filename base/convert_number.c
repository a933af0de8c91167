/* base/convert_number.c: booleans, integers, decimals and doubles to and from text. */
#include <math.h>
#include <strings.h>

#include "base/convert.h"
#include "base/digits.h"
#include "base/doubles.h"

#define TEN_POWERS(p)                                                                                        \
    (p), (p)*10, (p)*100, (p)*1000, (p)*10000, (p)*100000, (p)*1000000, (p)*10000000, (p)*100000000,         \
        (p)*1000000000, (p)*10000000000, (p)*100000000000, (p)*1000000000000
#define TEN_TO_13 ((Int128)10000000000000)

const Int128 powers_of_ten[DECIMAL_MAX_DIGITS + 1] = { TEN_POWERS((Int128)1), TEN_POWERS(TEN_TO_13),
                                                       TEN_POWERS((TEN_TO_13) * (TEN_TO_13)) };

bool parse_bool(const char *text, size_t length, uint8_t *value)
{
    static const char *const spellings[] = { "false", "true", "f", "t", "0", "1", "no", "yes", "n", "y" };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strlen(spellings[i]) == length && !strncasecmp(text, spellings[i], length)) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

/* Steps over a sign, and says whether it was a minus. */
static bool take_sign(const char **at, const char *end)
{
    if (*at == end || (**at != '-' && **at != '+'))
        return false;
    return *(*at)++ == '-';
}

bool parse_int64(const char *text, size_t length, int64_t *value)
{
    const char *end = text + length;
    bool negative = take_sign(&text, end);
    if (text == end)
        return false;
    uint64_t magnitude = 0;
    for (; text < end; text++) {
        if (!is_digit(*text) || magnitude > INT64_MAX / 10)
            return false;
        magnitude = magnitude * 10 + (uint64_t)(*text - '0');
    }
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

bool parse_double(const char *text, size_t length, double *value)
{
    const char *end = text + length;
    bool negative = take_sign(&text, end);
    if (text == end || *text == '-' || *text == '+' || end[-1] == ')' || !double_read(text, end, value))
        return false;
    if (isinf(*value) && (is_digit(*text) || *text == '.'))
        return false;
    *value = negative ? -*value : *value;
    return true;
}

/* Reads what follows an "e". A huge exponent is held at a size that no count of digits can offset. */
static bool parse_exponent(const char *text, const char *end, int64_t *exponent)
{
    bool negative = take_sign(&text, end);
    if (text == end)
        return false;
    int64_t magnitude = 0;
    for (; text < end; text++) {
        if (!is_digit(*text))
            return false;
        magnitude = MIN(magnitude * 10 + (*text - '0'), INT64_C(1) << 40);
    }
    *exponent = negative ? -magnitude : magnitude;
    return true;
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && is_digit(*at))
        at++;
    return at;
}

bool parse_decimal(const char *text, size_t length, Type type, Int128 *value, bool *rounded)
{
    const char *end = text + length;
    bool negative = take_sign(&text, end);
    const char *point = skip_digits(text, end);
    bool has_point = point < end && *point == '.';
    const char *last = has_point ? skip_digits(point + 1, end) : point;
    int64_t exponent = 0;
    if (last - text == has_point)
        return false;
    if (last < end && ((*last | 0x20) != 'e' || !parse_exponent(last + 1, end, &exponent)))
        return false;

    Int128 units = 0, full = powers_of_ten[type.precision - 1];
    int64_t wanted = (point - text) + exponent + type.scale; /* Digits still to come before the last unit. */
    bool up = false, lost = false;
    for (; text < last; text++) {
        if (text == point)
            continue;
        if (wanted > 0) {
            if (units >= full)
                return false;
            units = units * 10 + (*text - '0');
        } else {
            up |= wanted == 0 && *text >= '5';
            lost |= *text != '0';
        }
        wanted--;
    }
    for (; wanted > 0 && units; wanted--) {
        if (units >= full)
            return false;
        units *= 10;
    }
    units += up;
    *value = negative ? -units : units;
    *rounded = lost;
    return units < powers_of_ten[type.precision];
}

static ALWAYS_INLINE char *write_unsigned(char *out, uint64_t value)
{
    if (value < EIGHT_DIGITS)
        return digits_write(out, value, 1);
    uint64_t high = value / EIGHT_DIGITS;
    if (high < EIGHT_DIGITS)
        out = digits_write(out, high, 1);
    else
        out = digits_write(digits_write(out, high / EIGHT_DIGITS, 1), high % EIGHT_DIGITS, 8);
    return digits_write(out, value % EIGHT_DIGITS, 8);
}

char *format_int64(char *out, int64_t value)
{
    *out = '-';
    return write_unsigned(out + (value < 0), magnitude_of(value));
}

/* Writes at least `width` digits. */
static char *write_wide(char *out, Uint128 value, unsigned width)
{
    const uint64_t sixteen_digits = EIGHT_DIGITS * EIGHT_DIGITS;
    if (value <= UINT64_MAX && (width == 1 || value >= (Uint128)powers_of_ten[width - 1]))
        return write_unsigned(out, (uint64_t)value);
    if (width <= 8 && value < EIGHT_DIGITS)
        return digits_write(out, (uint64_t)value, width);
    if (width <= 16 && value < sixteen_digits)
        return digits_write(digits_write(out, (uint64_t)value / EIGHT_DIGITS, width - 8),
                            (uint64_t)value % EIGHT_DIGITS, 8);
    Uint128 high = value / sixteen_digits;
    out = write_wide(out, high, width > 16 ? width - 16 : 1);
    return write_wide(out, value - high * sixteen_digits, 16);
}

/* Puts a point before the last `places` digits. */
static char *insert_point(char *end, unsigned places)
{
    char *point = end - places;
    for (unsigned moved = (unsigned)round_up(places, 8); moved; moved -= 8)
        store_word(point + moved - 7, load_word(point + moved - 8));
    *point = '.';
    return end + 1;
}

char *format_decimal(char *out, Int128 value, unsigned scale)
{
    *out = '-';
    out = write_wide(out + (value < 0), value < 0 ? -(Uint128)value : (Uint128)value, scale + 1);
    return scale ? insert_point(out, scale) : out;
}
