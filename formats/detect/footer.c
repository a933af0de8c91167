/* formats/detect/footer.c: reads a file's last records backwards, to find footnotes and totals.
 *
 * Footnotes are all that follows a blank row or a rule, if none of it could be a row of the table. */
#include "formats/detect/detect.h"
#include "formats/scan/bytes.h"

#define MOST_FOOTER_ROWS 256
#define DOS_END_MARK '\x1A'
#define LONGEST_FOOTER (128 * KIB)
#define LONGEST_NOTE_LINES 64

typedef struct Rewinder {
    const Layout *layout;
    const char *start, *end; /* What is left; a record ends at `end`. */
    bool starts_row;
    bool ran_out; /* The next record up starts before `start`. */
    Arena *arena;
} Rewinder;

static const char *start_of_line(const char *start, const char *end)
{
    if (end > start && end[-1] == '\n')
        end--;
    if (end > start && end[-1] == '\r')
        end--;
    while (end > start && !is_line_break(end[-1]))
        end--;
    return end;
}

static size_t count_quotes(const Layout *layout, const char *at, const char *end)
{
    size_t count = 0;
    for (; layout->quote && at < end; at++) {
        if (*at == layout->quote)
            count++;
        else if (*at == layout->escape)
            at++;
    }
    return count;
}

/* A line with an odd number of quotes may end a record that began higher up, or may only hold an
 * inch mark. */
static const char *start_of_record(const Rewinder *rewinder, const char *line)
{
    const Layout *layout = rewinder->layout;
    size_t quotes = count_quotes(layout, line, rewinder->end);
    const char *start = line;
    for (uint32_t lines = 1; quotes % 2 && start > rewinder->start && lines < LONGEST_NOTE_LINES; lines++) {
        const char *above = start_of_line(rewinder->start, start);
        quotes += count_quotes(layout, above, start);
        start = above;
    }
    Row row;
    Excerpt record = { start, (size_t)(rewinder->end - start), true };
    if (start == line
            ? quotes % 2 == 0 || rewinder->starts_row
            : quotes % 2 == 0 && row_split(layout, record, rewinder->arena, &row) && row.size == record.size)
        return start;
    bool saw_whole_text = start == rewinder->start && rewinder->starts_row;
    return quotes % 2 == 0 || saw_whole_text ? line : NULL;
}

static bool previous_row(Rewinder *rewinder, Row *row)
{
    const char *start = start_of_record(rewinder, start_of_line(rewinder->start, rewinder->end));
    rewinder->ran_out = start == rewinder->start && !rewinder->starts_row;
    if (!start || rewinder->ran_out ||
        !row_split(rewinder->layout, (Excerpt){ start, (size_t)(rewinder->end - start), true },
                   rewinder->arena, row))
        return false;
    rewinder->end = start;
    return true;
}

/* Blank lines at the very end are not counted. */
static bool skip_last_lines(Rewinder *rewinder, uint64_t count)
{
    while (count && rewinder->end > rewinder->start && is_line_break(rewinder->end[-1]))
        rewinder->end--;
    for (; count && rewinder->end > rewinder->start; count--)
        rewinder->end = start_of_line(rewinder->start, rewinder->end);
    return rewinder->end > rewinder->start || rewinder->starts_row;
}

static bool starts_with_any(Word word, const char *const *labels, size_t count, const char *followers)
{
    for (size_t i = 0; i < count; i++) {
        Word rest = word;
        if (word_take(&rest, labels[i]) && (!rest.length || (*rest.text && strchr(followers, *rest.text))))
            return true;
    }
    return false;
}

static bool is_labelled_note(const Row *row)
{
    static const char *const labels[] = { "source:", "sources:", "note:", "notes:", "©", "*", "#" };
    return starts_with_any(row_first_word(row), labels, COUNT_OF(labels), " ");
}

static bool is_total_label(Word word)
{
    static const char *const labels[] = { "total",  "totals",      "grand total", "sum",    "summe",
                                          "gesamt", "gesamtsumme", "insgesamt",   "totaal", "totale",
                                          "totalt", "totaux",      "suma",        "razem",  "合计",
                                          "总计",   "合計",        "總計",        "합계",   "총계",
                                          "итого",  "Итого",       "Всего" };
    return starts_with_any(word, labels, COUNT_OF(labels), " :(");
}

static bool is_surely_data(const Layout *layout, const Row *row)
{
    return row_is_full(layout, row) && row->filled > 1 && !is_labelled_note(row);
}

/* It has a number or date where the table has one, or several anywhere. */
static bool could_be_data(const SourceRequest *request, const Row *row, const Row *last_data)
{
    uint32_t values = 0;
    for (uint32_t i = 0; i < row->count; i++) {
        WordKind kind = word_kind(request, row_word(row, i));
        bool follows_prose_comma = i && row->fields[i].length && *row->fields[i].text == ' ';
        if (!kind_is_typed(kind) || follows_prose_comma)
            continue;
        if (i < last_data->count && kind == word_kind(request, row_word(last_data, i)))
            return true;
        values++;
    }
    return values > 1 && row->count >= last_data->count;
}

static bool is_sentence(Word word)
{
    const char *space = memchr(word.text, ' ', word.length);
    if (!space)
        return false;
    return memrchr(word.text, ' ', word.length) != space || word.text[word.length - 1] == '.' ||
           memchr(word.text, ':', word.length);
}

/* `gap` is the blank row that sets it off. A spreadsheet pads that and the notes alike to the
 * table's width. */
static bool is_note(const SourceRequest *request, const Layout *layout, const Row *row, const Row *gap,
                    const Row *last_data)
{
    if (row->is_broken && !row->filled)
        return false;
    if (!row->filled || is_labelled_note(row))
        return true;
    if (could_be_data(request, row, last_data))
        return false;
    if (!row_is_full(layout, row))
        return true;
    Word first = row_word(row, 0);
    return first.length && (gap->count > 1 || is_sentence(first) ||
                            kind_is_typed(word_kind(request, row_word(last_data, 0))));
}

/* Empty unless rows[gap] is blank and only notes follow it. The rows run from the last one up. */
static Word first_note_below(const SourceRequest *request, const Layout *layout, const Row *rows,
                             uint32_t gap, const Row *last_data)
{
    Word first = rows[gap].is_rule ? row_line(&rows[gap]) : (Word){ 0 };
    for (uint32_t i = 0; !rows[gap].filled && i < gap; i++) {
        if (!is_note(request, layout, &rows[i], &rows[gap], last_data))
            return (Word){ 0 };
        if (rows[i].filled)
            first = row_first_word(&rows[i]);
    }
    return first;
}

/* `rows` run from the last one up to rows[last], which is surely data. */
static void find_odd_row(const SourceRequest *request, const Layout *layout, const Row *rows, uint32_t last,
                         const char *table_end, Footer *footer)
{
    const Row *row = rows;
    while (row < rows + last && (!row->filled || row->text >= table_end))
        row++;
    footer->is_total = is_total_label(row_first_word(row));
    bool is_remark = row->filled == 1 && layout->field_count > 2 && is_sentence(row_word(row, 0));
    if (!footer->is_total && !((is_labelled_note(row) || is_remark) && row_is_full(layout, row)))
        return;
    const char *end = rows->text + rows->size;
    while (is_line_break(end[-1]))
        end--;
    footer->odd_row = row_line(row);
    footer->odd_row_lines =
        (uint32_t)(request->skip_footer + count_line_ends(row->text, (size_t)(end - row->text)) + 1);
}

Footer detect_footer(const SourceRequest *request, const Layout *layout, Excerpt tail, bool starts_row,
                     Arena *arena)
{
    Rewinder rewinder = { layout, tail.text, tail.text + tail.size, starts_row, .arena = arena };
    bool is_table = !layout->blank_lines_are_rows && request->kind == SOURCE_DELIMITED;
    rewinder.end -= is_table && tail.size && rewinder.end[-1] == DOS_END_MARK;
    Footer footer = { .wants_more = !skip_last_lines(&rewinder, request->skip_footer) };
    footer.start = (size_t)(rewinder.end - tail.text);
    if (!is_table || layout->field_count < 2 || footer.wants_more)
        return footer;
    Row rows[MOST_FOOTER_ROWS];
    uint32_t last = 0;
    for (;; last++) {
        if (last == MOST_FOOTER_ROWS || !previous_row(&rewinder, &rows[last])) {
            footer.wants_more = rewinder.ran_out && tail.size < LONGEST_FOOTER;
            return footer;
        }
        if (is_surely_data(layout, &rows[last]))
            break;
    }
    for (uint32_t gap = last; gap-- > 0 && !footer.first_note.length;) {
        footer.first_note = first_note_below(request, layout, rows, gap, &rows[last]);
        if (footer.first_note.length)
            footer.start = (size_t)(rows[gap].text - tail.text);
    }
    find_odd_row(request, layout, rows, last, tail.text + footer.start, &footer);
    return footer;
}
