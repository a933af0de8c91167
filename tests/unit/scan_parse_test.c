/* tests/unit/scan_parse_test.c: whatever a vector parser takes, the full spelling rule must read as the same
 * value; and it must take the plain spellings. */
#include "tests/unit/scan_random.h"

#include <stdio.h>

#include "base/convert.h"
#include "formats/scan/kernels.h"
#include "formats/spelling.h"

#define BATCHES 300
#define ROWS 61

static void append_digits(Buffer *text, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        buffer_append_char(text, (char)('0' + (one_in(4) ? 9 * random_below(2) : random_below(10))));
}

static void append_number(Buffer *text, const SourceColumn *column, uint32_t longest)
{
    buffer_append_string(text, one_in(3) ? "-" : "");
    append_digits(text, 1 + random_below(longest));
    if (column->type.id != TYPE_BIGINT && !one_in(5)) {
        buffer_append_char(text, column->spelling.decimal_mark);
        append_digits(text,
                      1 + random_below(column->type.id == TYPE_DOUBLE ? longest : column->type.scale + 1U));
    }
}

static DateStyle date_style;

static void append_time(Buffer *text, bool has_clock)
{
    unsigned year = random_below(10000), month = random_below(14), day = random_below(33);
    int width = date_style == STYLE_ISO || has_clock || one_in(2) ? 2 : 1;
    int mark = date_style == STYLE_ISO ? '-' : "-./"[random_below(3)];
    if (date_style == STYLE_DAY_FIRST || date_style == STYLE_MONTH_FIRST) {
        bool day_first = date_style == STYLE_DAY_FIRST;
        buffer_printf(text, "%0*u%c%0*u%c%04u", width, day_first ? day : month, mark, width,
                      day_first ? month : day, mark, year);
    } else {
        buffer_printf(text, "%04u%c%0*u%c%0*u", year, mark, width, month, mark, width, day);
    }
    if (!has_clock)
        return;
    buffer_printf(text, "%c%02u:%02u:%02u", one_in(2) ? ' ' : 'T', random_below(25), random_below(61),
                  random_below(61));
    if (one_in(2)) {
        buffer_append_char(text, '.');
        append_digits(text, random_below(9));
    }
    buffer_append_string(text, one_in(4) ? "Z" : "");
}

static void append_value(Buffer *text, const SourceColumn *column, uint32_t longest)
{
    static const char *const words[] = { "true", "false", "TRUE", "False", "truer", "fals", "T", "" };
    size_t start = text->size;
    if (type_is_number(column->type))
        append_number(text, column, longest);
    else if (column->type.id == TYPE_BOOL)
        buffer_append_string(text, PICK(words));
    else
        append_time(text, column->type.id == TYPE_TIMESTAMP);
    if (text->size > start && one_in(6))
        text->data[start + random_below(text->size - start)] = PICK(".,-+ e/:Z09\xB0");
    if (text->size > start && one_in(12))
        text->size = start + random_below(text->size - start);
}

static SourceColumn random_column(TypeId type)
{
    SourceColumn column = { .type = TYPE(type), .spelling = { .decimal_mark = '.', .declared = one_in(2) } };
    date_style = (DateStyle)random_below(STYLE_MONTH_FIRST + 1);
    if (date_style == STYLE_DAY_FIRST || date_style == STYLE_MONTH_FIRST)
        column.spelling.date_order = date_style == STYLE_DAY_FIRST ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    if (type == TYPE_DECIMAL)
        column.type = type_decimal(one_in(2) ? DECIMAL_NARROW_DIGITS : 10, random_below(10));
    if (type_is_number(column.type) && one_in(3)) {
        column.spelling.decimal_mark = one_in(2) ? ',' : '.';
        if (one_in(2))
            column.spelling.group_mark = column.spelling.decimal_mark == ',' ? '.' : ',';
    }
    return column;
}

/* Returns how many fields the parser took. */
static size_t check_batch(Parser *parser, const SourceColumn *column, Buffer *text, Arena *arena)
{
    uint32_t bounds[ROWS + 1] = { TEXT_MARGIN - 1 }, longest = 1 + random_below(one_in(2) ? 8 : 26);
    memset(buffer_reserve(text, TEXT_MARGIN), '7', TEXT_MARGIN);
    text->size = TEXT_MARGIN;
    for (uint32_t row = 0; row < ROWS; row++) {
        append_value(text, column, longest);
        bounds[row + 1] = (uint32_t)text->size;
        buffer_append_char(text, PICK("-.1,"));
    }
    memset(buffer_reserve(text, TEXT_MARGIN), '7', TEXT_MARGIN);

    int64_t values[ROWS];
    uint8_t status[ROWS];
    ParseRules rules = parse_rules_of(column);
    if (date_style == STYLE_YEAR_FIRST)
        rules.date_style = date_style;
    unsigned seen = parser(&(Spans){ text->data, bounds, 1, 1, ROWS }, &rules, values, status);
    size_t taken = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        const char *field = text->data + bounds[row] + 1;
        int length = (int)(bounds[row + 1] - bounds[row] - 1);
        assert_int_equal(status[row] & seen, status[row]);
        assert_int_equal(status[row] == FIELD_NULL, length == 0);
        if (status[row] != FIELD_VALUE)
            continue;
        Value value = { 0 };
        if (!spelling_read(&(Source){ 0 }, column, field, (size_t)length, arena, &value) || value.is_null ||
            memcmp(&value.integer, &values[row], type_width(column->type)) != 0)
            fail_msg("%s differs on %s '%.*s'", simd_name(simd_level), type_name(column->type).text, length,
                     field);
        taken++;
    }
    return taken;
}

static void check_parser(Parser *parser, TypeId type)
{
    Buffer text = { 0 };
    Arena arena = { 0 };
    size_t taken = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        SourceColumn column = random_column(type);
        text.size = 0;
        taken += check_batch(parser, &column, &text, &arena);
    }
    assert_true(taken > BATCHES * ROWS / 4);
    buffer_free(&text);
    arena_free(&arena);
}

static void check_parsers(void)
{
    const Kernels *kernels = kernels_in_use();
    check_parser(kernels->parse_integer, TYPE_BIGINT);
    check_parser(kernels->parse_decimal, TYPE_DECIMAL);
    check_parser(kernels->parse_double, TYPE_DOUBLE);
    check_parser(kernels->parse_date, TYPE_DATE);
    check_parser(kernels->parse_timestamp, TYPE_TIMESTAMP);
    check_parser(kernels->parse_bool, TYPE_BOOL);
}

static void parsers_agree_with_the_full_rule(void **state)
{
    (void)state;
    on_every_instruction_set(check_parsers);
}

/* Decimals of 17 digits next to the midpoint of two doubles, where rounding is hardest, and on it. */
static void check_long_doubles(void)
{
    char text[2 * TEXT_MARGIN + SPANS_MIN * 32] = { 0 };
    size_t taken = 0, rounds = 5000;
    for (size_t round = 0; round < rounds; round++) {
        uint32_t bounds[SPANS_MIN + 1] = { TEXT_MARGIN - 1 };
        for (int row = 0; row < SPANS_MIN; row++) {
            uint64_t odd =
                ((uint64_t)random_below(1 << 26) << 27 | random_below(1 << 27)) | UINT64_C(1) << 53 | 1;
            long double midpoint = (long double)odd / (long double)(UINT64_C(1) << (1 + random_below(62)));
            bounds[row + 1] =
                bounds[row] + 1 + (uint32_t)snprintf(text + bounds[row] + 1, 31, "%.17Lg", midpoint);
        }
        double values[SPANS_MIN];
        uint8_t status[SPANS_MIN];
        kernels_in_use()->parse_double(&(Spans){ text, bounds, 1, 1, SPANS_MIN },
                                       &(ParseRules){ .decimal_mark = '.' }, values, status);
        for (int row = 0; row < SPANS_MIN; row++) {
            assert_true(status[row] == FIELD_ODD || values[row] == strtod(text + bounds[row] + 1, NULL));
            taken += status[row] == FIELD_VALUE;
        }
    }
    assert_true(taken > rounds * SPANS_MIN * 9 / 10);
}

static void long_doubles_are_rounded_correctly(void **state)
{
    (void)state;
    on_every_instruction_set(check_long_doubles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parsers_agree_with_the_full_rule),
        cmocka_unit_test(long_doubles_are_rounded_correctly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
