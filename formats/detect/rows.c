#include "formats/detect/rows.h"

#include "formats/spelling/date.h"
#include "formats/spelling/lookalike.h"
#include "formats/spelling/number.h"

static bool is_rule(const Layout *layout, Word line)
{
    if (!layout->delimiter || layout->blank_lines_are_rows || !*line.text || !strchr("-_=`+|\"", *line.text))
        return false;
    bool has_stroke = false;
    for (size_t i = 0; i < line.length; i++) {
        char c = line.text[i];
        if (!c || (!strchr("-_=`+|:\" \r\n", c) && c != *layout->delimiter))
            return false;
        has_stroke |= i >= 2 && strchr("-_=`", c) && line.text[i - 1] == c && line.text[i - 2] == c;
    }
    return has_stroke;
}

static bool split_with(const Layout *layout, Excerpt excerpt, Arena *arena, Record *record, Row *row)
{
    if (!excerpt.size)
        return false;
    RecordStatus status = record_split(layout, excerpt.text, excerpt.size, excerpt.is_last, arena, record);
    if (status == RECORD_INCOMPLETE)
        return false;
    *row = (Row){ .count = record->fields.count,
                  .text = excerpt.text,
                  .size = record->size,
                  .lines = record->lines,
                  .is_broken = record->text_after_quote || status == RECORD_UNCLOSED_QUOTE,
                  .is_rule = is_rule(layout, (Word){ excerpt.text, record->size }) };
    if (row->count)
        row->fields = arena_copy(arena, record->fields.items, row->count * sizeof(Field));
    for (uint32_t i = 0; i < row->count && !row->is_rule; i++)
        row->filled += row_word(row, i).length > 0;
    return true;
}

bool row_split(const Layout *layout, Excerpt excerpt, Arena *arena, Row *row)
{
    return split_with(layout, excerpt, arena, &(Record){ 0 }, row);
}

static bool split_comment(const Layout *layout, Excerpt excerpt, Arena *arena, Row *row)
{
    Excerpt line = { excerpt.text, line_size(excerpt), true };
    Layout unquoted = *layout;
    unquoted.quote = 0;
    if (!row_split(layout, line, arena, row) || (row->is_broken && !row_split(&unquoted, line, arena, row)))
        return false;
    /* In "# x y z", as NumPy and gnuplot head a table, the sign is no column. */
    if (layout->whitespace && row->count > 1 && word_is(row_word(row, 0), "#")) {
        row->fields++;
        row->count--;
        row->filled--;
    }
    return true;
}

static Rows split_all(const Layout *layout, Excerpt excerpt, uint32_t limit, bool at_top, Arena *arena)
{
    Rows rows = { 0 };
    Record record = { 0 };
    for (Row row; rows.count < limit && excerpt.size; excerpt = excerpt_from(excerpt, row.text + row.size)) {
        at_top = at_top && (*excerpt.text == '#' || is_line_break(*excerpt.text));
        if (at_top ? !split_comment(layout, excerpt, arena, &row)
                   : !split_with(layout, excerpt, arena, &record, &row))
            break;
        ARRAY_PUSH(arena, rows, row);
    }
    return rows;
}

Rows rows_split(const Layout *layout, Excerpt excerpt, uint32_t limit, Arena *arena)
{
    return split_all(layout, excerpt, limit, false, arena);
}

Rows rows_split_top(const Layout *layout, Excerpt excerpt, uint32_t limit, Arena *arena)
{
    return split_all(layout, excerpt, limit, true, arena);
}

uint32_t rows_usual_width(Rows rows, Arena *arena)
{
    uint32_t widest = 1, usual = 1;
    for (uint32_t i = 0; i < rows.count; i++)
        widest = MAX(widest, rows.items[i].count);
    uint64_t *weights = ARENA_NEW(arena, uint64_t, widest + 1);
    for (uint32_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.items[i];
        if (row->count < 2 || !row->filled)
            continue;
        /* A `#` line counts only where there is nothing else. */
        weights[row->count] += row_is_comment(row) ? 1 : (uint64_t)rows.count * row->filled;
        if (weights[row->count] > weights[usual])
            usual = row->count;
    }
    return usual;
}

bool row_ends_open(const Row *row)
{
    return row->count > 1 && !row->fields[row->count - 1].quoted && !row_word(row, row->count - 1).length;
}

bool rows_end_open(Rows rows, uint32_t width)
{
    bool found = false;
    for (uint32_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.items[i];
        if (row->count == width && !row_ends_open(row))
            return false;
        found |= row->count == width && row->filled;
    }
    return found;
}

Word row_first_word(const Row *row)
{
    for (uint32_t i = 0; i < row->count; i++)
        if (row_word(row, i).length)
            return row_word(row, i);
    return (Word){ row->text, 0 };
}

Word row_line(const Row *row)
{
    size_t length = 0;
    while (length < row->size && !is_line_break(row->text[length]))
        length++;
    return (Word){ row->text, length };
}

bool row_repeats(const Row *row, const Row *header)
{
    Word line = row_line(row);
    word_take(&line, "\uFEFF");
    return words_are_equal(line, row_line(header));
}

size_t line_size(Excerpt excerpt)
{
    const char *text = excerpt.text;
    for (size_t at = 0; at < excerpt.size; at++) {
        if (!is_line_break(text[at]))
            continue;
        if (text[at] == '\n')
            return at + 1;
        if (at + 1 < excerpt.size)
            return at + 1 + (text[at + 1] == '\n');
    }
    return excerpt.is_last ? excerpt.size : 0;
}

WordKind word_kind(const SourceRequest *request, Word word)
{
    if (word_is_null(request, word) || word_is_missing(word) || is_placeholder(word))
        return WORD_NULL;
    if (looks_like_number(word))
        return WORD_NUMBER;
    Moment moment;
    if (looks_like_date(word) || is_short_date(word) ||
        date_scan_pattern(word, request->date_pattern, &moment) ||
        date_scan_pattern(word, request->timestamp_pattern, &moment))
        return WORD_DATE;
    return word_is_boolean(word) ? WORD_BOOLEAN : is_amount(word) ? WORD_AMOUNT : WORD_TEXT;
}

uint32_t count_typed_fields(const SourceRequest *request, const Row *row)
{
    uint32_t typed = 0;
    for (uint32_t i = 0; i < row->count; i++)
        typed += kind_is_typed(word_kind(request, row_word(row, i)));
    return typed;
}
