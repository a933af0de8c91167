#include "base/usual_moments.h"

#include "base/calendar.h"
#include "base/digits.h"
#include "base/simd.h"

#define DATE_BYTES 10
#define WHOLE_SECOND_BYTES 19
#define TIMESTAMP_ROOM 26

/* Each date as the number YYYYMMDD. False if some year does not have four digits. */
SIMD_KERNEL(bool, number_dates,
            (const int64_t *restrict dates, const uint8_t *restrict nulls, uint64_t *restrict numbers,
             uint32_t count),
            (dates, nulls, numbers, count))
{
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        CivilDate date = civil_from_date(dates[i] & ((int64_t)nulls[i] - 1));
        greatest = MAX(greatest, (uint32_t)date.year - 1);
        numbers[i] = (uint32_t)date.year * 10000 + (uint32_t)(date.month * 100 + date.day);
    }
    return greatest < 9999;
}

static bool format_dates(const int64_t *dates, const uint8_t *nulls, Text *texts, uint32_t count)
{
    uint64_t digits[BATCH_ROWS];
    if (!number_dates(dates, nulls, digits, count))
        return false;
    digits_spread(digits, count);
    for (size_t i = 0; i < count; i++) {
        texts[i].words[0] =
            (digits[i] & UINT32_MAX) | (digits[i] >> 32 & 0xFFFF) << 40 | load_word("0000-00-");
        texts[i].words[1] = digits[i] >> 48 | ASCII_ZEROS >> 48 | (uint64_t)DATE_BYTES << 56;
    }
    return true;
}

/* Adds a time of day to each of the dates in `texts`. */
static void add_clocks(Arena *arena, const uint64_t *micros, Text *texts, uint32_t count)
{
    uint64_t digits[2 * BATCH_ROWS];
    for (size_t i = 0; i < count; i++) {
        uint32_t seconds = (uint32_t)(micros[i] / MICROS_PER_SECOND);
        digits[2 * i] = seconds / 3600 * 1000000 + seconds / 60 % 60 * 1000 + seconds % 60;
        digits[2 * i + 1] = micros[i] % MICROS_PER_SECOND * 100;
    }
    digits_spread(digits, 2 * (size_t)count);
    char *out = arena_bytes(arena, (size_t)count * TIMESTAMP_ROOM);
    for (size_t i = 0; i < count; i++, out += TIMESTAMP_ROOM) {
        uint64_t fraction = digits[2 * i + 1];
        memcpy(out, &texts[i], sizeof(Text));
        out[DATE_BYTES] = ' ';
        store_word(out + DATE_BYTES + 1, digits[2 * i] | load_word("00:00:00"));
        store_word(out + WHOLE_SECOND_BYTES, (fraction | ASCII_ZEROS) << 8 | '.');
        texts[i] = text_long(out, WHOLE_SECOND_BYTES + (bit_width(fraction << 8) + 7) / 8);
    }
}

bool format_usual_moments(Arena *arena, const Vector *vector, Text *texts, uint32_t count)
{
    const int64_t *values = vector->values;
    const uint8_t *nulls = null_flags(vector);
    if (vector->type.id != TYPE_TIMESTAMP)
        return vector->type.id == TYPE_DATE && format_dates(values, nulls, texts, count);
    int64_t dates[BATCH_ROWS];
    uint64_t micros[BATCH_ROWS];
    for (size_t i = 0; i < count; i++) {
        dates[i] = timestamp_date(values[i]);
        micros[i] = (uint64_t)values[i] - (uint64_t)dates[i] * MICROS_PER_DAY;
    }
    if (!count || !format_dates(dates, nulls, texts, count))
        return false;
    add_clocks(arena, micros, texts, count);
    return true;
}
