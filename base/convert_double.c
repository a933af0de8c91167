/* base/convert_double.c: doubles as text, in three steps: the shortest digits, those as bytes, and the point
 * among them. Taking many values through each step in turn lets their long chains of multiplications overlap,
 * which took 14% off a query that prints doubles. */
#include <math.h>

#include "base/convert.h"
#include "base/digits.h"
#include "base/doubles.h"
#include "base/usual_digits.h"

#define SIGNIFICANT_DIGITS 17

static ALWAYS_INLINE ShortestDigits shortest_digits(double value)
{
    return isfinite(value) && value != 0 ? double_shortest(fabs(value)) : (ShortestDigits){ 0, 1 };
}

static ALWAYS_INLINE Leading split_digits(ShortestDigits shortest, uint64_t halves[2])
{
    int width = (int)bit_width(shortest.digits | 1) * 1233 >> 12; /* Times log10(2). */
    width += shortest.digits >= (uint64_t)powers_of_ten[width];
    uint64_t digits = shortest.digits * (uint64_t)powers_of_ten[SIGNIFICANT_DIGITS - width];
    uint32_t nine = (uint32_t)(digits / EIGHT_DIGITS);
    halves[0] = nine % (uint32_t)EIGHT_DIGITS;
    halves[1] = digits % EIGHT_DIGITS;
    return (Leading){ (int)(nine / (uint32_t)EIGHT_DIGITS), width - 1 + shortest.exponent };
}

/* Stores the digits twice, the second time a byte further on from the point, so that only an exponent takes a
 * branch. The halves are spread, and two more words may be read after them. */
static ALWAYS_INLINE char *place_point(char *out, double value, Leading leading, const uint64_t halves[2])
{
    if (UNLIKELY(!isfinite(value)))
        return stpcpy(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    *out = '-';
    out += signbit(value) != 0;
    bool has_exponent = leading.power < -4 || leading.power > 15;
    int power = has_exponent ? 0 : leading.power;
    int zeros = MAX(-power, 0),
        whole = MAX(power, 0); /* Before the first digit; after it, up to the point. */
    const char *fraction = (const char *)halves + whole;
    store_word(out, ASCII_ZEROS);
    store_word(out + 1 + zeros, halves[0] | ASCII_ZEROS);
    store_word(out + 9 + zeros, halves[1] | ASCII_ZEROS);
    store_word(out + 2 + zeros + whole, load_word(fraction) | ASCII_ZEROS);
    store_word(out + 10 + zeros + whole, load_word(fraction + 8) | ASCII_ZEROS);
    out[zeros + (zeros > 0)] = (char)('0' + leading.digit);
    out[whole + 1] = '.';
    int count = 1 + (int)(MAX(bit_width(halves[0]), (bit_width(halves[1]) + 64) & -(halves[1] != 0)) + 7) / 8;
    if (!UNLIKELY(has_exponent))
        return out + 1 + zeros + MAX(count, whole + 2 - (zeros > 0));
    out = mempcpy(out + count + (count > 1), leading.power < 0 ? "e-" : "e+", 2);
    return digits_write(out, magnitude_of(leading.power), 2);
}

char *format_double(char *out, double value)
{
    uint64_t halves[4] = { 0 };
    Leading leading = split_digits(shortest_digits(value), halves);
    halves[0] = digits_of(halves[0]);
    halves[1] = digits_of(halves[1]);
    return place_point(out, value, leading, halves);
}

void format_doubles(char *out, const double *values, uint32_t count, uint8_t *lengths)
{
    Leading leading[BATCH_ROWS];
    uint64_t halves[2 * BATCH_ROWS + 2];
    find_usual_digits(values, count, leading, halves);
    for (size_t i = 0; i < count; i++)
        if (leading[i].digit == 0)
            leading[i] = split_digits(shortest_digits(values[i]), &halves[2 * i]);
    digits_spread(halves, 2 * count);
    for (size_t i = 0; i < count; out += lengths[i++])
        lengths[i] = (uint8_t)(place_point(out, values[i], leading[i], &halves[2 * i]) - out);
}
