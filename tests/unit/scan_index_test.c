/* tests/unit/scan_index_test.c: the vector scanner, and the search for record boundaries, must agree with the
 * plain state machine on any bytes. */
#include "tests/unit/scan_random.h"

#include <utf8proc.h>

#include "formats/scan/boundary.h"
#include "formats/scan/bytes.h"
#include "formats/scan/run.h"

#define TEXTS 2500

static Layout random_layout(void)
{
    static const char *const delimiters[] = { ",", ",", ",", "\t", "||", "|,", "\xC2\xA7", "|,|", NULL };
    Layout layout = { .delimiter = PICK(delimiters), .field_count = 1, .blank_lines_are_rows = one_in(3) };
    if (!one_in(5)) {
        layout.quote = '"';
        layout.escape = one_in(3) ? '\\' : '"';
    }
    layout.comment = one_in(6) ? "#" : NULL;
    if (layout.delimiter) {
        layout.field_count += random_below(6);
        layout.space_after_delimiter = one_in(6);
        layout.trailing_delimiter = one_in(6);
    }
    return layout;
}

static void append_field(Buffer *text, const Layout *layout)
{
    static const char *const bare[] = { "a", "12", "long enough words", "\xE4\xB8\xAD", "3\"", "x\\y" };
    static const char *const quoted[] = { "a", ",",       "||", "\n", "\r\n", "\r", "some more text",
                                          "#", "\xC3\xA9" };
    bool is_quoted = layout->quote && one_in(3);
    buffer_append_string(text, is_quoted ? "\"" : "");
    for (uint32_t parts = random_below(5); parts; parts--) {
        if (is_quoted && one_in(4))
            buffer_printf(text, "%c%c", layout->escape, one_in(2) ? '"' : layout->escape);
        else
            buffer_append_string(text, is_quoted ? PICK(quoted) : PICK(bare));
    }
    buffer_append_string(text, is_quoted ? "\"" : "");
}

/* A table in the layout, of which none, a few or most of the bytes are then overwritten. */
static void make_text(Buffer *text, const Layout *layout)
{
    static const char *const line_ends[] = { "\n", "\n", "\r\n", "\r" };
    static const char damage[] = ",,||\t\"\"\"\\\\\n\n\r #a\0\x80\xC2\xE0\xED\xF4\xFF";
    static const size_t damage_odds[] = { SIZE_MAX, 300, 30, 2 };
    const char *line_end = PICK(line_ends);
    for (uint32_t rows = 1 + random_below(30); rows; rows--) {
        for (uint32_t field = 1; field <= layout->field_count; field++) {
            append_field(text, layout);
            if (field < layout->field_count || layout->trailing_delimiter)
                buffer_printf(text, "%s%s", layout->delimiter, layout->space_after_delimiter ? " " : "");
        }
        buffer_append_string(text, line_end);
    }
    size_t odds = PICK(damage_odds);
    for (size_t i = TEXT_MARGIN; odds != SIZE_MAX && i < text->size; i++) {
        if (one_in(odds))
            text->data[i] = PICK(damage);
    }
}

/* Calls `check` on random texts, whose margins hold bytes that would mislead it. */
static void for_random_texts(void (*check)(const Layout *layout, const char *text, size_t size, Arena *arena))
{
    Buffer text = { 0 };
    Arena arena = { 0 };
    for (int i = 0; i < TEXTS; i++) {
        Layout layout = random_layout();
        text.size = 0;
        memset(buffer_reserve(&text, TEXT_MARGIN), PICK("\"\r\\\xE4"), TEXT_MARGIN);
        text.size = TEXT_MARGIN;
        make_text(&text, &layout);
        text.size -= one_in(3) ? random_below(text.size - TEXT_MARGIN) : 0;
        memset(buffer_reserve(&text, TEXT_MARGIN), PICK("\"\n,| \x80"), TEXT_MARGIN);
        check(&layout, text.data + TEXT_MARGIN, text.size - TEXT_MARGIN, &arena);
        arena_reset(&arena);
    }
    buffer_free(&text);
    arena_free(&arena);
}

static bool is_utf8(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length =
            utf8proc_iterate((const uint8_t *)text + at, (utf8proc_ssize_t)(size - at), &code);
        if (length < 0)
            return false;
        at += (size_t)length;
    }
    return true;
}

static void assert_same_row(const Layout *layout, const Run *run, uint32_t row, const Record *record,
                            Arena *arena)
{
    assert_int_equal(record->size, run_row_start(run, row + 1) - run_row_start(run, row));
    assert_int_equal(record->fields.count, run->pattern->fields + run->pattern->has_trailing_delimiter);
    assert_int_equal(record->lines, run_count_lines(run, row, row + 1));
    assert_false(record->text_after_quote);
    assert_true(is_utf8(run_row_start(run, row), record->size));
    for (uint32_t i = 0; i < record->fields.count; i++) {
        Field indexed = run_field(run, row, i), plain = record->fields.items[i];
        Text got = field_text(layout, &indexed, arena), expected = field_text(layout, &plain, arena);
        assert_true(text_equal(&got, &expected));
        assert_int_equal(indexed.quoted, plain.quoted);
        assert_true(i < run->pattern->fields || !plain.length);
    }
}

static size_t rows_in_runs, rows_in_all;

static void check_runs(const Layout *layout, const char *text, size_t size, Arena *arena)
{
    Record record = { 0 };
    Run run = { 0 };
    RunPattern pattern;
    for (const char *end = text + size;
         record_split(layout, text, end - text, false, arena, &record) == RECORD_WHOLE;) {
        uint32_t fields = record.fields.count;
        fields -= layout->trailing_delimiter && fields > 1 && !record.fields.items[fields - 1].length;
        run.rows = 0;
        if (run_pattern_of(layout, text, &record, fields, layout->blank_lines_are_rows, &pattern))
            run_find(&run, &pattern, text, end - text, UINT64_MAX, 1 + random_below(40));
        for (uint32_t row = 0; row < run.rows; row++, text += record.size) {
            assert_int_equal(record_split(layout, text, end - text, false, arena, &record), RECORD_WHOLE);
            assert_same_row(layout, &run, row, &record, arena);
        }
        text += run.rows ? 0 : record.size;
        rows_in_runs += run.rows;
        rows_in_all += MAX(run.rows, 1);
    }
    buffer_free(&run.memory);
}

static void check_all_runs(void)
{
    rows_in_runs = rows_in_all = 0;
    for_random_texts(check_runs);
    assert_true(rows_in_runs > rows_in_all / 2);
}

static void runs_agree_with_the_plain_machine(void **state)
{
    (void)state;
    on_every_instruction_set(check_all_runs);
}

static void check_boundaries(const Layout *layout, const char *text, size_t size, Arena *arena)
{
    Record record = { 0 };
    size_t whole = 0;
    bool guess_is_exact = !layout->comment && (!layout->delimiter || strlen(layout->delimiter) == 1);
    while (record_split(layout, text + whole, size - whole, false, arena, &record) == RECORD_WHOLE) {
        size_t from = whole + 1 + random_below(record.size);
        whole += record.size;
        if (guess_is_exact)
            assert_int_equal(guess_record_start(layout, text, from, size), whole < size ? whole : SIZE_MAX);
    }
    assert_int_equal(whole_records_size(layout, text, size, arena), whole);
}

static void boundaries_agree_with_the_plain_machine(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++)
        for_random_texts(check_boundaries);
}

static void check_utf8(void)
{
    static const uint8_t edges[] = { 'a',  0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1,
                                     0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5 };
    for (int i = 0; i < 50000; i++) {
        char text[140];
        memset(text, 'a', sizeof text);
        size_t at = random_below(sizeof text - 4), size = one_in(2) ? sizeof text : at + random_below(5);
        for (size_t j = random_below(4) + 1; j > 0; j--)
            text[at + j - 1] = (char)(j > 1 && one_in(2) ? edges[2 + random_below(6)] : PICK(edges));
        assert_int_equal(find_invalid_utf8(text, size) == SIZE_MAX, is_utf8(text, size));
    }
    char ends_badly[100];
    memset(ends_badly, 'a', sizeof ends_badly);
    ends_badly[sizeof ends_badly - 1] = (char)0xFF;
    assert_int_equal(find_invalid_utf8(ends_badly, sizeof ends_badly), sizeof ends_badly - 1);
}

static void utf8_is_checked_exactly(void **state)
{
    (void)state;
    on_every_instruction_set(check_utf8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_agree_with_the_plain_machine),
        cmocka_unit_test(boundaries_agree_with_the_plain_machine),
        cmocka_unit_test(utf8_is_checked_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
