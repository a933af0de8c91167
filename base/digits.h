/* base/digits.h: decimal digits, eight to a word, the first in the lowest byte. */
#pragma once

#include "base/common.h"

#define EIGHT_DIGITS UINT64_C(100000000)
#define ASCII_ZEROS UINT64_C(0x3030303030303030)

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static inline bool is_letter(char c) /* Of ASCII. */
{
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

static inline bool is_alphanumeric(char c)
{
    return is_digit(c) || is_letter(c);
}

/* Splits each 16-bit lane, which is below 100, into its two digits. */
static inline uint64_t digits_of_pairs(uint64_t pairs)
{
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return tens | (pairs - tens * 10) << 8;
}

/* The digits (0 to 9, not yet ASCII) of a number below EIGHT_DIGITS. Each step halves every lane. */
static inline uint64_t digits_of(uint64_t value)
{
    uint64_t high = (uint64_t)(uint32_t)value * 109951163 >> 40;
    uint64_t quads = high | (value - high * 10000) << 32;
    uint64_t hundreds = (quads * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    return digits_of_pairs(hundreds | (quads - hundreds * 100) << 16);
}

void digits_spread(uint64_t *numbers, size_t count); /* Replaces each by its digits_of(). */

/* How many zeros lead the digits, counting no more than `most`, which is below 8. */
static inline unsigned digits_leading_zeros(uint64_t digits, unsigned most)
{
    return (unsigned)__builtin_ctzll(digits | UINT64_C(1) << (8 * most)) / 8;
}

/* Writes a number below EIGHT_DIGITS in at least `width` (1 to 8) digits. Scribbles on 8 bytes. */
static inline char *digits_write(char *out, uint64_t value, unsigned width)
{
    uint64_t digits = digits_of(value);
    unsigned zeros = digits_leading_zeros(digits, 8 - width);
    store_word(out, (digits | ASCII_ZEROS) >> (8 * zeros));
    return out + 8 - zeros;
}

static inline uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}
