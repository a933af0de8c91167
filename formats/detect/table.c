/* formats/detect/table.c: where a file's rows start, how wide they are, and what their fields are called. */
#include <inttypes.h>

#include "formats/detect/header.h"
#include "formats/scan/bytes.h"
#include "formats/stream/layer.h"

#define ROW_NAME_COLUMN "row_name"
#define KEPT_COMMENTS 16

/* Excel writes the line as sep=; or in quotes, and may pad it with that delimiter. */
static const char *take_separator_line(Excerpt *head, Arena *arena)
{
    size_t size =
        line_size((Excerpt){ head->text, MIN(head->size, KIB), head->is_last && head->size <= KIB });
    Word rest = row_line(&(Row){ .text = head->text, .size = size });
    bool is_quoted = word_take(&rest, "\"");
    if (!word_take(&rest, "sep=") || !rest.length || !*rest.text || *rest.text == '"' || (*rest.text & 0x80))
        return NULL;
    const char *delimiter = arena_strndup(arena, rest.text, 1);
    rest = word_from(rest, 1);
    if (is_quoted && !word_take(&rest, "\""))
        return NULL;
    while (word_take(&rest, delimiter)) {
    }
    if (word_trim(rest).length)
        return NULL;
    *head = excerpt_from(*head, head->text + size);
    return delimiter;
}

const char *skip_lead_in(const SourceRequest *request, Excerpt *head, Arena *arena)
{
    /* A tool that adds a mark may not see that there is one. */
    while (HAS_SIGNATURE(head->text, head->size, UTF8_MARK))
        *head = excerpt_from(*head, head->text + strlen(UTF8_MARK));
    for (uint64_t i = 0; i < request->skip && head->size; i++) {
        size_t size = line_size(*head);
        *head = excerpt_from(*head, head->text + (size ? size : head->size));
    }
    return request->kind == SOURCE_DELIMITED && !request->hive ? take_separator_line(head, arena) : NULL;
}

static uint64_t line_at(const char *file_start, const char *at)
{
    return 1 + count_line_ends(file_start, (size_t)(at - file_start));
}

/* The scan checks the rows, but never sees what lies above them. */
static bool check_utf8(const Clues *clues, const char *file_start, const char *at, const char *end,
                       Error *err)
{
    size_t fault = find_invalid_utf8(at, (size_t)(end - at));
    if (fault == SIZE_MAX)
        return true;
    error_set(err, ERR_DATA, NO_SPAN, "'%s' line %" PRIu64 " is not valid UTF-8", clues->path,
              line_at(file_start, at + MAX(fault, 1) - 1));
    return error_hint(err, "Name the file's encoding with --encoding, such as windows-1252, gbk or euc-kr.");
}

/* UTF-16 without a byte order mark would pass for UTF-8 with a NUL beside each letter. */
static bool refuse_wide_text(const Clues *clues, Excerpt head, Error *err)
{
    const char *text = head.text;
    if (head.size < 4 || !text[0] == !text[1] || !text[0] != !text[2] || !text[1] != !text[3])
        return true;
    error_set(err, ERR_DATA, NO_SPAN, "'%s' is not UTF-8 text: every other byte at its start is NUL",
              clues->path);
    return error_hint(err, "Name the file's encoding with --encoding, such as utf-16le.");
}

/* Its blocks are valid UTF-8, and hold the files as they are. */
static bool refuse_tar(const Clues *clues, Excerpt head, Error *err)
{
    const size_t mark_offset = 256;
    if (head.size < mark_offset ||
        !HAS_SIGNATURE(head.text + mark_offset, head.size - mark_offset, "\0ustar"))
        return true;
    error_set(err, ERR_DATA, NO_SPAN, "'%s' is a tar archive, not text", clues->path);
    return error_hint(err, "Unpack it, and read the files or their folder.");
}

static bool take_bracket(Word *text, const char *bracket)
{
    static const char *const blanks[] = { " ", "\t", "\r", "\n" };
    bool found = word_take(text, bracket);
    while (found && word_take_any(text, blanks, COUNT_OF(blanks))) {
    }
    return found;
}

/* Its commas would pass for delimiters. */
static bool refuse_json(const Clues *clues, const Layout *layout, Excerpt text, Error *err)
{
    Word start = { text.text, text.size };
    take_bracket(&start, "[");
    if (!take_bracket(&start, "{") || !word_take(&start, "\"") ||
        (layout->delimiter && *layout->delimiter != ',') || clues->request->delimiter)
        return true;
    error_set(err, ERR_DATA, NO_SPAN, "'%s' is JSON, not delimited text", clues->path);
    return error_hint(err, "lines('%s') reads each line as one value.", clues->path);
}

static uint32_t count_rows_of_width(Rows rows, uint32_t width)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows.count; i++)
        count += rows.items[i].filled && rows.items[i].count == width;
    return count;
}

/* Whether a delimiter follows the `width` fields of every row. */
static bool rows_have_extra_end(Rows rows, uint32_t width)
{
    return rows_end_open(rows, width + 1) && !count_rows_of_width(rows, width);
}

static uint32_t widest_row(Rows rows)
{
    uint32_t widest = 1;
    for (uint32_t i = 0; i < rows.count; i++)
        widest = MAX(widest, rows.items[i].count);
    return widest;
}

static void measure_headerless(const Clues *clues, uint32_t usual, Table *table, Arena *arena)
{
    const SourceRequest *request = clues->request;
    uint32_t supplied = clues->supplied.names.count, width = usual;
    if (request->null_padding)
        width = MAX(widest_row(table->body), supplied);
    else if (request->columns.count && count_rows_of_width(table->body, supplied))
        width = supplied;
    bool last_is_wanted =
        supplied >= width || name_set_find(&clues->used, positional_name(width - 1, arena)) != NAME_ABSENT;
    table->layout.trailing_delimiter =
        !clues->is_job_output && !last_is_wanted && rows_end_open(table->body, width);
    width -= table->layout.trailing_delimiter;
    for (uint32_t i = 0; i < width; i++)
        name_set_add(&table->names, positional_name(i, arena), arena);
}

static void measure_by_header(const Clues *clues, bool has_row_names, Table *table, Arena *arena)
{
    const Row *header = &table->header;
    uint32_t count = header->count;
    /* A blank last name over nothing but blanks is a trailing delimiter too. */
    if (row_ends_open(header) && clues->supplied.names.count < count &&
        (rows_end_open(table->body, count) || !count_rows_of_width(table->body, count))) {
        table->layout.trailing_delimiter =
            count_rows_of_width(table->body, count) || !count_rows_of_width(table->body, count - 1);
        count--;
    } else {
        table->layout.trailing_delimiter = rows_have_extra_end(table->body, count + has_row_names);
    }
    if (has_row_names)
        name_set_add(&table->names, ROW_NAME_COLUMN, arena);
    add_header_names(&table->names, &table->layout, header, count, &clues->used, arena);
}

/* Caught here, since a query over the wrong header would otherwise fail on a name, far from the cause. */
static bool check_header(const Clues *clues, const char *file_start, uint32_t usual, const Table *table,
                         Error *err)
{
    const SourceRequest *request = clues->request;
    uint64_t line = line_at(file_start, table->header.text);
    if (!table->header.count || (table->header.is_broken && table->header.lines > 1))
        return error_set(err, ERR_DATA, NO_SPAN,
                         "'%s' line %" PRIu64 ": a quote in the header is never closed", clues->path, line);
    if (request->skip_bad_rows || (request->null_padding && usual < table->header.count))
        return true;
    const Row *odd = NULL;
    for (const Row *row = table->body.items; row && row < table->body.items + table->body.count; row++) {
        if (row->filled && row_is_full(&table->layout, row))
            return true;
        if (!odd && row->count == usual && row->filled > 1 && !row->is_broken)
            odd = row;
    }
    if (!odd)
        return true;
    if (!check_utf8(clues, file_start, odd->text, odd->text + odd->size, err))
        return false;
    error_set(err, ERR_DATA, NO_SPAN,
              "'%s' line %" PRIu64 " has %u fields, but the header on line %" PRIu64 " has %u", clues->path,
              line_at(file_start, odd->text), odd->count, line, table->header.count);
    return error_hint(
        err, "If line %" PRIu64 " is not the header, or lacks a name, pass over it with --skip %" PRIu64 ".",
        line, line);
}

static bool has_content(const Layout *layout, Rows rows)
{
    for (uint32_t i = 0; i < rows.count; i++)
        if (rows.items[i].filled || rows.items[i].is_broken || layout->blank_lines_are_rows)
            return true;
    return false;
}

/* Thousands of `#` lines must not crowd the table out of the sample. The last ones may hold the header. */
static Excerpt skip_most_comments(Excerpt text, bool *is_all_comments)
{
    const char *starts[KEPT_COMMENTS];
    size_t count = 0, size;
    Excerpt rest = text;
    for (; (size = line_size(rest)) && (*rest.text == '#' || is_line_break(*rest.text)); count++) {
        starts[count % KEPT_COMMENTS] = rest.text;
        rest = excerpt_from(rest, rest.text + size);
    }
    *is_all_comments = !size;
    return size && count > KEPT_COMMENTS ? excerpt_from(text, starts[count % KEPT_COMMENTS]) : text;
}

static bool detect_delimited(const Clues *clues, const char *file_start, const char *delimiter, Excerpt text,
                             Arena *arena, Table *table, Error *err)
{
    const char *top = text.text;
    text = skip_most_comments(text, &table->is_all_comments);
    table->layout = detect_delimiter(clues, delimiter, text, arena);
    if (!refuse_json(clues, &table->layout, text, err))
        return false;
    Rows rows = rows_split_top(&table->layout, text, SAMPLE_ROWS, arena);
    table->layout.field_count = 0;
    if (!has_content(&table->layout, rows))
        return true;
    uint32_t usual = rows_usual_width(rows, arena), index = 0;
    if (clues->header != CHOICE_NO)
        table->verdict = find_header(clues, rows, usual, &index);
    if (clues->header == CHOICE_YES)
        table->verdict = VERDICT_NAMED;
    table->body = rows;
    if (table->verdict == VERDICT_DATA) {
        measure_headerless(clues, usual, table, arena);
        table->layout.field_count = table->names.names.count;
        return true;
    }
    table->preamble = (Excerpt){ top, (size_t)(rows.items[index].text - top), true };
    table->header = rows.items[index];
    table->is_underlined = index + 1 < rows.count && rows.items[index + 1].is_rule;
    table->body = rows_from(rows, index + 1 + table->is_underlined);
    const char *data = table->body.items[-1].text + table->body.items[-1].size;
    table->data_start = (size_t)(data - file_start);
    if (!check_utf8(clues, file_start, top, data, err))
        return false;
    measure_by_header(clues, lacks_row_name(rows_from(rows, index)), table, arena);
    table->layout.field_count = table->names.names.count;
    table->second_header = find_second_header(clues, table);
    return check_header(clues, file_start, usual, table, err);
}

/* Lines and Hive tables: the request says it all, but that OpenCSVSerde escapes a quote in either way. */
static Layout stated_layout(const SourceRequest *request)
{
    if (!request->hive)
        return (Layout){ .field_count = 1, .blank_lines_are_rows = request->kind == SOURCE_LINES };
    const char *quote = request->quote ? request->quote : "";
    const char *delimiter = request->delimiter ? request->delimiter : "\001";
    return (Layout){ .delimiter = delimiter,
                     .quoting_in_doubt = *quote && strcmp(delimiter, "\t") != 0,
                     .quote = *quote,
                     .escape = *quote,
                     .field_count = request->columns.count,
                     .blank_lines_are_rows = true };
}

bool detect_table(const Clues *clues, Excerpt head, Arena *arena, Table *table, Error *err)
{
    const SourceRequest *request = clues->request;
    Excerpt text = head;
    const char *separator = skip_lead_in(request, &text, arena);
    *table = (Table){ .data_start = (size_t)(text.text - head.text) };
    if (!refuse_wide_text(clues, head, err) || !refuse_tar(clues, head, err))
        return false;
    if (request->kind != SOURCE_DELIMITED || request->hive) {
        table->layout = stated_layout(request);
        table->body = rows_split(&table->layout, text, SAMPLE_ROWS, arena);
        table->layout.trailing_delimiter = rows_have_extra_end(table->body, table->layout.field_count);
    } else if (!detect_delimited(clues, head.text, request->delimiter ? request->delimiter : separator, text,
                                 arena, table, err)) {
        return false;
    }
    table->first_line = line_at(head.text, head.text + table->data_start);
    if (table->layout.field_count > MAX_COLUMNS)
        return error_set(err, ERR_DATA, NO_SPAN, "'%s' has more than the limit of %d columns", clues->path,
                         MAX_COLUMNS);
    return true;
}
