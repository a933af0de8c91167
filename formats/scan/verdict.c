/* formats/scan/verdict.c: the rules for short, long, empty and damaged records, and their messages. */
#include "formats/scan/verdict.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "formats/scan/bytes.h"

#define SKIP_ADVICE "--on-error skip drops such rows."

static bool is_empty(const Field *field)
{
    return !field->length && !field->quoted;
}

uint32_t record_width(const SplitReader *reader)
{
    const Record *record = &reader->record;
    const Layout *layout = &reader->shape.layout;
    uint32_t count = record->fields.count;
    /* In a Hive table, an empty last field is a value wherever it has a column. */
    bool may_trail = reader->scan->source->request.hive ? count > layout->field_count
                                                        : layout->trailing_delimiter && count > 1;
    return count - (may_trail && is_empty(&record->fields.items[count - 1]));
}

bool keeps_empty_rows(const SplitReader *reader)
{
    return reader->shape.layout.blank_lines_are_rows || reader->scan->source->request.hive;
}

static bool is_bare(const Record *record)
{
    for (uint32_t i = 0; i < record->fields.count; i++) {
        if (!is_empty(&record->fields.items[i]))
            return false;
    }
    return true;
}

static bool is_only_blanks(const Record *record)
{
    const Field *field = record->fields.items;
    for (uint32_t i = 0; i < field->length; i++) {
        if (field->text[i] != ' ' && field->text[i] != '\t')
            return false;
    }
    return record->fields.count == 1 && !field->quoted;
}

static Verdict judge_width(const SplitReader *reader)
{
    const SourceRequest *request = &reader->scan->source->request;
    uint32_t width = record_width(reader), wanted = reader->shape.layout.field_count;
    if (!keeps_empty_rows(reader) && wanted > 1 && is_only_blanks(&reader->record))
        return VERDICT_BLANK;
    if (!keeps_empty_rows(reader) && is_bare(&reader->record))
        return VERDICT_BARE;
    if (width == wanted)
        return VERDICT_ROW;
    if (request->hive)
        return width < wanted ? VERDICT_PADDED : VERDICT_CUT;
    return width < wanted && request->null_padding ? VERDICT_ROW : VERDICT_WRONG_WIDTH;
}

/* The line is known to be UTF-8. The interpreter takes over from the JIT when that runs out of stack. */
static Verdict match_line(SplitReader *reader)
{
    const pcre2_code *regex = reader->scan->source->regex;
    if (!reader->match)
        reader->match = pcre2_match_data_create_from_pattern(regex, NULL);
    if (!reader->match)
        fatal("out of memory");
    Field line = reader->record.fields.items[0];
    PCRE2_SPTR subject = (PCRE2_SPTR)line.text;
    int groups = pcre2_match(regex, subject, line.length, 0, PCRE2_NO_UTF_CHECK, reader->match, NULL);
    if (groups == PCRE2_ERROR_JIT_STACKLIMIT)
        groups = pcre2_match(regex, subject, line.length, 0, PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, reader->match,
                             NULL);
    if (groups == PCRE2_ERROR_NOMATCH)
        return is_only_blanks(&reader->record) ? VERDICT_BLANK : VERDICT_UNMATCHED;
    if (groups < 0)
        return VERDICT_MATCH_GAVE_UP;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(reader->match);
    reader->record.fields.count = 0;
    for (int i = 0; i < groups; i++, bounds += 2) {
        bool is_set = bounds[0] != PCRE2_UNSET && bounds[0] <= bounds[1];
        Field group = { .text = is_set ? line.text + bounds[0] : NULL,
                        .length = is_set ? (uint32_t)(bounds[1] - bounds[0]) : 0 };
        ARRAY_PUSH(&reader->arena, reader->record.fields, group);
    }
    return VERDICT_ROW;
}

void free_match(SplitReader *reader)
{
    pcre2_match_data_free(reader->match);
}

Verdict judge_record(SplitReader *reader, RecordStatus status)
{
    const Record *record = &reader->record;
    const Layout *layout = &reader->shape.layout;
    const Window *window = &reader->window;
    bool is_unclosed = status == RECORD_UNCLOSED_QUOTE;
    if (layout->quoting_in_doubt && (record->lines > 1 || record->text_after_quote || is_unclosed) &&
        source_doubts_quoting(layout, window->at, record->size))
        return VERDICT_OTHER_QUOTING;
    if (record->size > MAX_RECORD_BYTES)
        return VERDICT_TOO_LONG;
    if (is_unclosed)
        return VERDICT_UNCLOSED_QUOTE;
    if (!record->fields.count)
        return VERDICT_BLANK;
    /* A stray quote that some later line's quote happened to close would merge the rows between them. */
    if (record->text_after_quote && record->lines > 1)
        return VERDICT_RUNAWAY_QUOTE;
    if (find_invalid_utf8(window->at, record->size) != SIZE_MAX)
        return VERDICT_INVALID_UTF8;
    return reader->scan->source->regex ? match_line(reader) : judge_width(reader);
}

static Snippet first_line_of(const Window *window)
{
    size_t length = 0;
    while (length < MIN(window_size(window), sizeof(Snippet)) && !is_line_break(window->at[length]))
        length++;
    return snippet_of(window->at, length);
}

static void describe_width(const SplitReader *reader, const char *line, Error *err)
{
    uint32_t width = record_width(reader), wanted = reader->shape.layout.field_count;
    error_set(err, ERR_DATA, NO_SPAN, "the row has %s%u field%s where the table has %u: %s",
              width > MAX_COLUMNS ? "over " : "", MIN(width, MAX_COLUMNS), width == 1 ? "" : "s", wanted,
              line);
    if (reader->record.lines > 1)
        error_hint(err, "A quoted field runs on for %u lines: is its closing quote missing? " SKIP_ADVICE,
                   reader->record.lines);
    else if (*line == '#')
        error_hint(err, "read_csv(..., comment = '#') passes over such lines.");
    else if (width == 1)
        error_hint(err,
                   "If it is a title or a footnote, read_csv's skip, skip_footer or comment passes over it. "
                   "null_padding = true fills short rows with NULL, and " SKIP_ADVICE);
    else if (width < wanted)
        error_hint(err, "read_csv(..., null_padding = true) fills short rows with NULL, and " SKIP_ADVICE);
    else if (width == wanted + 1 && reader->shape.layout.trailing_delimiter &&
             reader->record.fields.count == width)
        error_hint(err,
                   "The first rows have nothing after their last delimiter. To read that as a column, name "
                   "all %u, as in AS t(a, b, ...).",
                   width);
    else
        error_hint(err, "A value that holds the delimiter needs quotes around it. " SKIP_ADVICE);
}

static void describe_invalid_utf8(const SplitReader *reader, Error *err)
{
    const Source *source = reader->scan->source;
    const Field *fields = reader->record.fields.items;
    uint32_t field = 0;
    while (field + 1 < reader->record.fields.count &&
           find_invalid_utf8(fields[field].text, fields[field].length) == SIZE_MAX)
        field++;
    Snippet value = snippet_of(fields[field].text, fields[field].length);
    error_set(err, ERR_DATA, NO_SPAN, "the text is not valid UTF-8: %s", value.text);
    for (uint32_t i = 0; i < source->column_count && source->columns[i].origin == COLUMN_FIELD; i++) {
        if (reader->shape.field_of[i] == field && !source->regex)
            error_set(err, ERR_DATA, NO_SPAN, "column \"%s\" is not valid UTF-8: %s", source->columns[i].name,
                      value.text);
    }
    error_hint(err, "Name the file's encoding with --encoding, such as windows-1252, gbk or euc-kr.");
}

bool fail_record(SplitReader *reader, Verdict verdict, Error *err)
{
    Snippet line = first_line_of(&reader->window);
    switch (verdict) {
    case VERDICT_WRONG_WIDTH:
        describe_width(reader, line.text, err);
        break;
    case VERDICT_INVALID_UTF8:
        describe_invalid_utf8(reader, err);
        break;
    case VERDICT_UNCLOSED_QUOTE:
    case VERDICT_RUNAWAY_QUOTE:
        error_set(err, ERR_DATA, NO_SPAN, "a quote is opened and never closed: %s", line.text);
        error_hint(err, "If quotes are plain text in this file, use read_csv(..., quote = ''). " SKIP_ADVICE);
        break;
    case VERDICT_UNMATCHED:
        error_set(err, ERR_DATA, NO_SPAN, "the line does not match the pattern: %s", line.text);
        error_hint(err, SKIP_ADVICE);
        break;
    case VERDICT_MATCH_GAVE_UP:
        error_set(err, ERR_DATA, NO_SPAN, "the pattern needs too many steps to match the line: %s",
                  line.text);
        error_hint(err, "Avoid a repeat within a repeat, such as (a+)*.");
        break;
    case VERDICT_OTHER_QUOTING:
        error_set(err, ERR_RESTART, NO_SPAN, "quotes are used differently from the rows before: %s",
                  line.text);
        error_hint(err, "Say how with read_csv(..., quote = '') or read_csv(..., escape = '\\').");
        return reader_fail(reader, FAILURE_QUOTING, reader->line);
    default:
        error_set(err, ERR_DATA, NO_SPAN, "the record is longer than the limit of %zu MiB: %s",
                  MAX_RECORD_BYTES / MIB, line.text);
        if (reader->record.lines > 1)
            error_hint(err, "It runs over many lines: is a closing quote missing?");
    }
    return reader_fail(reader, FAILURE_DATA, reader->line);
}
