/* formats/detect/delimiter.c: tries each delimiter on the first rows, with the quoting that suits it best.
 *
 * A delimiter is a candidate if it splits the first row, a row of the query's names, a clear header, or most
 * rows of some block. With no candidate, a line is one field. Among candidates, the first difference decides:
 *
 *     1. it yields more of the names that the query uses;
 *     2. more rows have its usual width, where a clear header counts in its favour;
 *     3. that width is the number of names that the query supplies;
 *     4. it is a control character, which values seldom hold;
 *     5. more of the text lies in numbers, dates or quoted fields;
 *     6. it is rarer in values: `;`, then `|`, then `,`. */
#include "formats/detect/header.h"

#define TRIAL_ROWS 128
#define TYPED_TRIAL_ROWS 32
#define NAMED_TRIAL_ROWS 32
#define HEADER_WEIGHT 1.25

typedef struct Trial {
    Layout layout;
    Rows rows;
    uint32_t width;
    uint32_t names;
    bool splits_first_row, rules_block;
} Trial;

static bool contains(Excerpt excerpt, char c)
{
    return memchr(excerpt.text, c, excerpt.size) != NULL;
}

static bool is_tab_separated(const Layout *layout)
{
    return layout->delimiter && strcmp(layout->delimiter, "\t") == 0;
}

/* Whether each line of the record is a row of its own once quotes are plain text. */
static bool lines_are_rows(const Layout *layout, Excerpt record, Arena *arena)
{
    Layout plain = *layout;
    plain.quote = 0;
    Row quoted;
    bool is_closed = row_split(layout, record, arena, &quoted) && !quoted.is_broken;
    Rows lines = rows_split(&plain, record, is_closed ? quoted.lines : 1, arena);
    for (uint32_t i = 0; i < lines.count; i++)
        if (!row_is_full(layout, &lines.items[i]))
            return false;
    return lines.count > 0;
}

static bool needs_backslashes(const Layout *layout, Excerpt record, Arena *arena)
{
    Layout escaped = *layout;
    escaped.escape = '\\';
    Row as_doubled, as_escaped;
    if (row_split(layout, record, arena, &as_doubled) && !as_doubled.is_broken &&
        row_is_full(layout, &as_doubled))
        return false;
    return row_split(&escaped, record, arena, &as_escaped) && !as_escaped.is_broken &&
           row_is_full(layout, &as_escaped);
}

bool quoting_is_refuted(const Layout *layout, Excerpt record, Arena *arena)
{
    return is_tab_separated(layout) ? lines_are_rows(layout, record, arena)
                                    : needs_backslashes(layout, record, arena);
}

void change_quoting(Layout *layout)
{
    if (is_tab_separated(layout))
        layout->quote = layout->escape = 0;
    else
        layout->escape = '\\';
    layout->quoting_in_doubt = false;
}

static uint32_t count_sound_rows(const Layout *layout, Excerpt head, uint32_t limit, Arena *arena)
{
    Rows rows = rows_split_top(layout, head, limit, arena);
    uint32_t width = rows_usual_width(rows, arena), sound = 0;
    for (uint32_t i = 0; i < rows.count; i++)
        sound += rows.items[i].count == width && !rows.items[i].is_broken;
    return sound;
}

static void choose_escape(Layout *layout, Excerpt head, uint32_t limit, Arena *arena)
{
    if (!contains(head, '\\'))
        return;
    Layout escaped = *layout;
    escaped.escape = '\\';
    escaped.quoting_in_doubt = false;
    if (count_sound_rows(&escaped, head, limit, arena) > count_sound_rows(layout, head, limit, arena))
        *layout = escaped;
}

static bool hides_delimiter(const Layout *layout, const Row *row)
{
    for (uint32_t i = 0; i < row->count; i++)
        if (row->fields[i].quoted && memchr(row->fields[i].text, *layout->delimiter, row->fields[i].length))
            return true;
    return false;
}

/* Most writers of tab-separated files know nothing of quotes, so a stray one must not join lines. A row that
 * is only whole with quotes proves that this writer did know them. */
static void weigh_tab_quotes(Layout *layout, Excerpt head, uint32_t limit, Arena *arena)
{
    Layout plain = *layout;
    change_quoting(&plain);
    layout->field_count = rows_usual_width(rows_split(&plain, head, limit, arena), arena);
    bool has_stray_quote = false;
    for (size_t size; limit-- && (size = line_size(head)); head = excerpt_from(head, head.text + size)) {
        Row row;
        if (!memchr(head.text, layout->quote, size) ||
            !row_split(layout, (Excerpt){ head.text, size, true }, arena, &row))
            continue;
        if (row.is_broken && lines_are_rows(layout, head, arena)) {
            has_stray_quote = true;
        } else if (row_split(layout, head, arena, &row) && !row.is_broken && row.count > 1 &&
                   (row.lines > 1 || hides_delimiter(layout, &row))) {
            layout->quoting_in_doubt = false;
            return;
        }
    }
    if (has_stray_quote)
        *layout = plain;
}

static bool spaces_follow_delimiters(const Layout *layout, Excerpt head, uint32_t limit, Arena *arena)
{
    if (!layout->delimiter || layout->delimiter[1] || (unsigned char)*layout->delimiter <= ' ' ||
        !contains(head, ' '))
        return false;
    Layout spaced = *layout;
    spaced.space_after_delimiter = true;
    /* Few files have such spaces, and a few rows mostly show that. */
    for (uint32_t count = MIN(limit, 8);; count = limit) {
        Rows rows = rows_split_top(&spaced, head, count, arena);
        uint32_t width = rows_usual_width(rows, arena), spaces = 0;
        /* A header that was typed by hand may lack them. */
        uint32_t first = width > 2 && rows.count > 2 && !memchr(head.text, ' ', rows.items[0].size);
        for (uint32_t at = first; at < rows.count; at++) {
            const Row *row = &rows.items[at];
            for (uint32_t i = 1; row->count == width && !row_is_comment(row) && i < width; i++) {
                const Field *field = &row->fields[i];
                bool follows_space = field->text[-1 - field->quoted] == ' ';
                if (!follows_space && field->length && !field->quoted)
                    return false;
                spaces += follows_space;
            }
        }
        if (count == limit)
            return spaces > 0;
    }
}

static Layout layout_for(const Clues *clues, const char *delimiter, Excerpt head, uint32_t limit,
                         Arena *arena)
{
    const SourceRequest *request = clues->request;
    Layout layout = { .delimiter = delimiter,
                      .comment = request->comment,
                      .quote = '"',
                      .blank_lines_are_rows = clues->is_job_output };
    if (delimiter && strcmp(delimiter, WHITESPACE_DELIMITER) == 0) {
        layout.whitespace = true;
        layout.delimiter = " ";
    }
    if (request->quote)
        layout.quote = *request->quote;
    layout.escape = request->escape && *request->escape ? *request->escape : layout.quote;
    layout.space_after_delimiter =
        !clues->is_job_output && spaces_follow_delimiters(&layout, head, limit, arena);
    layout.quoting_in_doubt =
        layout.quote && !request->escape && !(request->quote && is_tab_separated(&layout));
    if (!layout.quote || !contains(head, layout.quote))
        return layout;
    if (!request->escape)
        choose_escape(&layout, head, limit, arena);
    if (layout.quoting_in_doubt && is_tab_separated(&layout))
        weigh_tab_quotes(&layout, head, limit, arena);
    return layout;
}

/* Whether a quote runs on over the lines below it, or past the end of the text. */
static bool has_runaway_quote(Rows rows)
{
    for (uint32_t i = 0; i < rows.count; i++)
        if (rows.items[i].is_broken && rows.items[i].lines > 1)
            return true;
    return !rows.count;
}

static Trial run_trial(const Clues *clues, const char *delimiter, Excerpt head, Arena *arena)
{
    Trial trial = { .layout = layout_for(clues, delimiter, head, TRIAL_ROWS, arena) };
    trial.rows = rows_split_top(&trial.layout, head, TRIAL_ROWS, arena);
    trial.width = rows_usual_width(trial.rows, arena);
    /* A quote that swallows the table must not hide its delimiter, or no fault would be reported. */
    if (trial.width == 1 && has_runaway_quote(trial.rows)) {
        trial.layout.quote = trial.layout.escape = 0;
        trial.rows = rows_split_top(&trial.layout, head, TRIAL_ROWS, arena);
        trial.width = rows_usual_width(trial.rows, arena);
    }
    uint32_t filled_rows = 0, block_rows = 0, block_usual = 0;
    for (uint32_t i = 0; i < trial.rows.count; i++) {
        const Row *row = &trial.rows.items[i];
        bool is_usual = row->count == trial.width;
        if (row->count > 1 && i < NAMED_TRIAL_ROWS)
            trial.names = MAX(trial.names, name_set_count_in(&clues->used, row));
        if (row->filled && (is_usual || !row_is_comment(row))) {
            trial.splits_first_row |= !filled_rows++ && row->count > 1 && !row_is_comment(row);
            block_rows++;
            block_usual += is_usual;
        }
        if (!row->filled || i + 1 == trial.rows.count) {
            trial.rules_block |= block_usual > 1 && 2 * block_usual > block_rows;
            block_rows = block_usual = 0;
        }
    }
    return trial;
}

static bool find_clear_header(const Clues *clues, const Trial *trial, uint32_t *index)
{
    /* Under a wrong delimiter, any row misfits the types that the query declares. */
    Verdict clear = clues->supplied.names.count ? VERDICT_NAMED : VERDICT_MISFIT;
    return find_header(clues, trial->rows, trial->width, index) >= clear &&
           trial->rows.items[*index].count + 1 >= MAX(trial->width, 3);
}

static bool is_candidate(const Clues *clues, const Trial *trial)
{
    uint32_t header;
    return trial->width > 1 &&
           (trial->names || trial->rules_block || trial->width == clues->supplied.names.count ||
            (trial->splits_first_row && clues->supplied.names.count != 1) ||
            find_clear_header(clues, trial, &header));
}

/* Bytes rather than fields, so that 12,50 counts for more as one number than its half does. */
static size_t count_typed_bytes(const Clues *clues, const Trial *trial)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < MIN(trial->rows.count, TYPED_TRIAL_ROWS); i++) {
        const Row *row = &trial->rows.items[i];
        for (uint32_t at = 0; at < row->count; at++)
            if (row->fields[at].quoted || kind_is_typed(word_kind(clues->request, row_word(row, at))))
                bytes += row->fields[at].length;
    }
    return bytes;
}

static bool has_supplied_width(const Clues *clues, const Trial *trial)
{
    uint32_t supplied = clues->supplied.names.count;
    return trial->width == supplied ||
           (trial->width == supplied + 1 && rows_end_open(trial->rows, trial->width));
}

/* The share of rows that have the usual width; weightier if they lie below a clear header. */
static double regularity(const Clues *clues, const Trial *trial)
{
    uint32_t first = 0, filled = 0, usual = 0;
    bool has_header = find_clear_header(clues, trial, &first);
    for (uint32_t i = has_header ? first : 0; i < trial->rows.count; i++) {
        const Row *row = &trial->rows.items[i];
        if (row->filled && (row->count == trial->width || !row_is_comment(row))) {
            filled++;
            usual += (row->count == trial->width || (has_header && i == first)) && !row->is_broken;
        }
    }
    return (double)usual / MAX(1, filled) * (has_header ? HEADER_WEIGHT : 1);
}

/* `best` has the earlier, rarer delimiter. */
static bool is_better(const Clues *clues, const Trial *trial, const Trial *best)
{
    if (trial->names != best->names)
        return trial->names > best->names;
    double lead = regularity(clues, trial) - regularity(clues, best);
    if (lead != 0)
        return lead > 0;
    if (has_supplied_width(clues, trial) != has_supplied_width(clues, best))
        return has_supplied_width(clues, trial);
    return *best->layout.delimiter >= ' ' && count_typed_bytes(clues, trial) > count_typed_bytes(clues, best);
}

/* Whether the first line is the name of a single column whose values hold the delimiter: 1,5 or
 * Smith, John. */
static bool is_one_column(const Clues *clues, const Trial *best)
{
    const Row *first = best->rows.items, *end = first + best->rows.count;
    while (first < end && !first->filled)
        first++;
    if (first == end || first->count > 1 || best->names)
        return false;
    if (name_set_count_in(&clues->used, first) || name_set_count_in(&clues->supplied, first))
        return true;
    Word name = row_word(first, 0);
    bool are_values = true;
    bool is_prose = best->layout.space_after_delimiter && first + 1 < end && first[1].filled;
    for (const Row *row = first + 1; row < end; row++) {
        are_values = are_values && word_kind(clues->request, word_trim(row_line(row))) != WORD_TEXT;
        is_prose = is_prose && !count_typed_fields(clues->request, row);
    }
    bool wants_columns = clues->supplied.names.count > 1 || clues->header == CHOICE_NO ||
                         name_set_find(&clues->used, "c2") != NAME_ABSENT;
    return (are_values || is_prose) && !wants_columns && !row_is_comment(first) &&
           !memchr(name.text, ' ', name.length) && !count_typed_fields(clues->request, first);
}

static const char *choose_delimiter(const Clues *clues, Excerpt head, Arena *arena)
{
    static const char *const delimiters[] = { "\001", "\t", ";", "|", "," };
    const char *mark = clues->request->decimal_separator;
    Trial best = { 0 };
    for (size_t i = 0; i < COUNT_OF(delimiters) && clues->request->columns.count != 1; i++) {
        if (!contains(head, *delimiters[i]))
            continue;
        Trial trial = run_trial(clues, delimiters[i], head, arena);
        bool is_decimal_mark = mark && *mark == *delimiters[i] && (best.width || !trial.splits_first_row);
        if (!is_decimal_mark && is_candidate(clues, &trial) &&
            (!best.width || is_better(clues, &trial, &best)))
            best = trial;
    }
    return best.width && is_one_column(clues, &best) ? NULL : best.layout.delimiter;
}

Layout detect_delimiter(const Clues *clues, const char *stated, Excerpt head, Arena *arena)
{
    const char *delimiter = stated                 ? stated
                            : clues->is_job_output ? "\t"
                                                   : choose_delimiter(clues, head, arena);
    return layout_for(clues, delimiter, head, SAMPLE_ROWS, arena);
}
