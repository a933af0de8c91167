/* Values to and from text, against the C library on seeded random values, and on the edges. */
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/calendar.h"
#include "base/compare.h"
#include "base/convert.h"
#include "base/simd.h"
#include "base/whole_doubles.h"

#include <cmocka.h>

#define ROUNDS 20000

static char printed[FORMAT_ROOM + 1];

static const char *ended(char *end)
{
    *end = '\0';
    return printed;
}

static uint64_t next_random(void)
{
    static uint64_t counter;
    return hash_mix(hash_mix(HASH_SEED, counter++), 1);
}

/* Of every length and both signs. */
static int64_t random_integer(void)
{
    return (int64_t)next_random() >> next_random() % 64;
}

static void integers_match_printf(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        int64_t edge = i < 38 ? (int64_t)powers_of_ten[i / 2] - i % 2 : i == 38 ? INT64_MIN : INT64_MAX;
        int64_t value = i < 40 ? edge : random_integer(), back;
        char expected[32];
        snprintf(expected, sizeof expected, "%" PRId64, value);
        assert_string_equal(ended(format_int64(printed, value)), expected);
        assert_true(parse_int64(expected, strlen(expected), &back) && back == value);
    }
    const char *bad[] = {
        "", "-", "+-1", "1 ", "1.0", "9223372036854775808", "-9223372036854775809", "18446744073709551616"
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_int64(bad[i], strlen(bad[i]), &(int64_t){ 0 }));
}

static void spell_decimal_slowly(char *out, Int128 value, unsigned scale)
{
    char reversed[FORMAT_ROOM];
    unsigned count = 0;
    for (Int128 rest = value < 0 ? -value : value; rest || count <= scale; rest /= 10)
        reversed[count++] = (char)('0' + rest % 10);
    if (value < 0)
        *out++ = '-';
    while (count--) {
        *out++ = reversed[count];
        if (scale && count == scale)
            *out++ = '.';
    }
    *out = '\0';
}

static void decimals_read_back(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        Int128 value = (Int128)random_integer() * (i % 2 ? 1 : random_integer()), back;
        unsigned scale = next_random() % (DECIMAL_MAX_DIGITS + 1);
        char expected[FORMAT_ROOM];
        bool rounded;
        spell_decimal_slowly(expected, value, scale);
        assert_string_equal(ended(format_decimal(printed, value, scale)), expected);
        assert_true(parse_decimal(expected, strlen(expected), type_decimal(38, scale), &back, &rounded));
        assert_true(back == value && !rounded);
    }
}

static void decimals_round_half_away(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int units;
        bool rounded;
    } good[] = { { "1.005", 101, true },  { "-1.005", -101, true },
                 { "1.0049", 100, true }, { ".5", 50, false },
                 { "5.", 500, false },    { "0001.2300", 123, false },
                 { "12e-1", 120, false }, { "5e-3", 1, true },
                 { "5e-4", 0, true },     { "0e99999999999999999999", 0, false } };
    const char *bad[] = { "", ".", "e1", "1e", "100", "99.995", "1e2", "1.2.3", "1e99999999999999999999" };
    Int128 value;
    bool rounded;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_decimal(good[i].text, strlen(good[i].text), type_decimal(4, 2), &value, &rounded));
        assert_true(value == good[i].units && rounded == good[i].rounded);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_decimal(bad[i], strlen(bad[i]), type_decimal(4, 2), &value, &rounded));
}

static void doubles_read_back(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t bits = next_random();
        double value = (double)random_integer() / (double)powers_of_ten[bits % 24], back;
        if (i % 2)
            memcpy(&value, &bits, sizeof value);
        const char *text = ended(format_double(printed, value));
        assert_true(parse_double(text, strlen(text), &back));
        assert_true(isnan(value) ? isnan(back) : back == value && strtod(text, NULL) == value);
    }
    const char *spellings[] = { "0.0",     "-0.0",
                                "0.1",     "100.0",
                                "0.0001",  "1e-05",
                                "1.5e-07", "1000000000000000.0",
                                "1e+16",   "1.2345678901234568e+17",
                                "5e-324",  "inf",
                                "-inf",    "nan" };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(ended(format_double(printed, strtod(spellings[i], NULL))), spellings[i]);
    const char *bad[] = { "", "+", "+-1", "1e", "1e400", "nan(1)", "0x10", " 1" };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_double(bad[i], strlen(bad[i]), &(double){ 0 }));
}

/* Short decimals, powers of two and of ten, their neighbours, and any bits at all. */
static double awkward_double(void)
{
    uint64_t choice = next_random(), bits;
    double ten = pow(10, (int)(next_random() % 28) - 9);
    double shapes[] = { (double)(next_random() % 100000) * ten, ten, ldexp(1, (int)(next_random() % 90) - 30),
                        ldexp((double)(next_random() >> 11), (int)(next_random() % 90) - 80),
                        (double)(next_random() >> 12) + 0.25 * (double)(choice >> 8 & 3) };
    memcpy(&bits, &shapes[choice % COUNT_OF(shapes)], sizeof bits);
    bits = (choice >> 16) % 16 == 0 ? next_random() : bits + (choice >> 24) % 3 - 1;
    memcpy(&ten, &bits, sizeof ten);
    return ten;
}

static void a_batch_of_doubles_prints_as_each_does(void **state)
{
    (void)state;
    static char text[BATCH_ROWS * FORMAT_ROOM];
    const SimdLevel best = simd_level;
    for (int round = 0; round < ROUNDS / 100; round++) {
        double values[BATCH_ROWS];
        uint8_t lengths[BATCH_ROWS];
        for (size_t i = 0; i < BATCH_ROWS; i++)
            values[i] = awkward_double();
        SimdLevel level = (SimdLevel)(round % (SIMD_AVX512 + 1));
        simd_level = simd_supported(level) ? level : best;
        format_doubles(text, values, BATCH_ROWS, lengths);
        for (size_t i = 0, at = 0; i < BATCH_ROWS; at += lengths[i++]) {
            assert_int_equal(format_double(printed, values[i]) - printed, lengths[i]);
            assert_memory_equal(printed, text + at, lengths[i]);
        }
    }
    simd_level = best;
}

static void timestamps_match_gmtime(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        time_t seconds = (time_t)(next_random() % 200000000000) - 30000000000;
        char expected[64];
        strftime(expected, sizeof expected, "%F %T", gmtime(&seconds));
        assert_string_equal(ended(format_timestamp(printed, seconds * MICROS_PER_SECOND)), expected);

        int64_t value = random_integer() % (DATE_LIMIT * MICROS_PER_DAY), back;
        const char *text = ended(format_timestamp(printed, value));
        assert_true(parse_timestamp(text, strlen(text), &back) && back == value);
    }
    const char *bad[] = { "2023-02-29",          "2020-13-01",        "20-01-02",
                          "2020-01/02",          "2020-01-02 25:00",  "2020-01-02 10",
                          "2020-01-02 10:00:60", "2020-01-02 10:00+", "999999-01-01",
                          "2020-01-02x" };
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_timestamp(bad[i], strlen(bad[i]), &value));
    const char *zoned = "2020/1/2T23:30:00.50-01:30";
    assert_true(parse_timestamp(zoned, strlen(zoned), &value));
    assert_string_equal(ended(format_timestamp(printed, value)), "2020-01-03 01:00:00.5");
}

static void intervals_read_back(void **state)
{
    (void)state;
    const char *pairs[][2] = { { "14 mons 1 d", "1 year 2 months 1 day" },
                               { "1.5 days", "1 day 12:00:00" },
                               { "1.5 months", "1 month 15 days" },
                               { "1.5 years", "1 year 6 months" },
                               { "2 weeks ago", "-14 days" },
                               { "1h 30m", "01:30:00" },
                               { "0 days", "00:00:00" },
                               { "-100 hours", "-100:00:00" } };
    Interval back;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        assert_true(parse_interval(pairs[i][0], strlen(pairs[i][0]), &back));
        assert_string_equal(ended(format_interval(printed, back)), pairs[i][1]);
    }
    for (int i = 0; i < ROUNDS; i++) {
        Interval value = { (int32_t)random_integer(), (int32_t)random_integer(), random_integer() };
        const char *text = ended(format_interval(printed, value));
        assert_true(parse_interval(text, strlen(text), &back));
        assert_memory_equal(&back, &value, sizeof value);
    }
    const char *bad[] = { "", "5", "day", "1 fortnight", "3000000000 days", "1 day ago 1 hour" };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_interval(bad[i], strlen(bad[i]), &back));
}

static void vectors_of_moments_match_single_values(void **state)
{
    (void)state;
    enum { COUNT = 100 };
    Arena arena = { 0 };
    for (int round = 0; round < 1000; round++) {
        simd_level = simd_supported(round % 4) ? (SimdLevel)(round % 4) : SIMD_SCALAR;
        bool is_date = round % 3 == 0;
        int64_t values[COUNT], first_day = -719162, days = 3652059; /* The years 1 to 9999. */
        for (int i = 0; i < COUNT; i++) {
            int64_t edge = (round % 2 ? first_day : first_day + days - 1) + round % 5 - 2;
            int64_t day = i ? first_day + (int64_t)(next_random() % (uint64_t)days) : edge;
            int64_t micros = (int64_t)(next_random() % MICROS_PER_DAY), unit = (int64_t)powers_of_ten[i % 9];
            values[i] = is_date ? day : day * MICROS_PER_DAY + micros / unit * unit;
        }
        Vector moments = { .type = TYPE(is_date ? TYPE_DATE : TYPE_TIMESTAMP), .values = values };
        Vector texts = format_vector(&arena, &moments, COUNT);
        for (int i = 0; i < COUNT; i++) {
            char *end = is_date ? format_date(printed, values[i]) : format_timestamp(printed, values[i]);
            Text expected = text_copy(&arena, printed, (size_t)(end - printed));
            assert_true(text_equal(vector_at(&texts, i), &expected));
        }
    }
    arena_free(&arena);
}

static void vectors_match_single_values(void **state)
{
    (void)state;
    enum { COUNT = 100 };
    Arena arena = { 0 };
    for (int round = 0; round < 1000; round++) {
        simd_level = simd_supported(round % 4) ? (SimdLevel)(round % 4) : SIMD_SCALAR;
        unsigned scale = next_random() % 10;
        int64_t values[COUNT], limit = (int64_t)powers_of_ten[next_random() % 11] + 1;
        for (int i = 0; i < COUNT; i++)
            values[i] = i ? random_integer() % limit : limit - 1 - round % 3;
        Vector texts =
            format_vector(&arena, &(Vector){ .type = type_decimal(18, scale), .values = values }, COUNT);
        for (int i = 0; i < COUNT; i++) {
            Text expected =
                text_copy(&arena, printed, strlen(ended(format_decimal(printed, values[i], scale))));
            assert_true(text_equal(vector_at(&texts, i), &expected));
        }
    }
    arena_free(&arena);
}

static void whole_doubles_match_casts(void **state)
{
    (void)state;
    static const int64_t edges[] = {
        0, -1, INT64_MIN, INT64_MAX, INT64_C(1) << 52, -(INT64_C(1) << 52), (INT64_C(1) << 53) + 1
    };
    for (size_t round = 0; round < ROUNDS; round++) {
        int64_t value = round < COUNT_OF(edges) ? edges[round] : random_integer();
        assert_int_equal(bits_of(integer_as_double(value)), bits_of((double)value));
        for (int divisor = 1; divisor <= 4; divisor++) {
            double quotient = (double)value / divisor;
            if (fabs(quotient) <= 0x1p52)
                assert_int_equal(whole_part(quotient), (int64_t)quotient);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_match_printf),
        cmocka_unit_test(decimals_read_back),
        cmocka_unit_test(decimals_round_half_away),
        cmocka_unit_test(doubles_read_back),
        cmocka_unit_test(a_batch_of_doubles_prints_as_each_does),
        cmocka_unit_test(timestamps_match_gmtime),
        cmocka_unit_test(intervals_read_back),
        cmocka_unit_test(vectors_match_single_values),
        cmocka_unit_test(vectors_of_moments_match_single_values),
        cmocka_unit_test(whole_doubles_match_casts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
