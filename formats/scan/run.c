/* formats/scan/run.c: the index kernel lists the separators, and this checks that they fall into records.
 *
 * If every stride-th separator ends a line, and there are no more line ends than those, every record has its
 * full number of fields. A run is cut short before the first record that fails any check. */
#include "formats/scan/run.h"

#include "formats/scan/bytes.h"

static bool request_of(const Layout *layout, IndexRequest *request)
{
    const char *delimiter = layout->delimiter ? layout->delimiter : "\n";
    size_t length = strlen(delimiter);
    bool spaced = layout->delimiter && layout->space_after_delimiter;
    if (layout->whitespace || length > (spaced ? 1 : INDEX_DELIMITER_MAX))
        return false;
    if (layout->delimiter &&
        (strpbrk(delimiter, "\r\n") || (layout->quote && strchr(delimiter, layout->quote))))
        return false;
    *request = (IndexRequest){ .delimiter_length = (uint32_t)length + spaced,
                               .first_byte_splits = spaced,
                               .quote = layout->quote,
                               .escape = layout->quote ? layout->escape : 0 };
    memcpy(request->delimiter, delimiter, length);
    if (spaced)
        request->delimiter[1] = ' ';
    return true;
}

bool run_pattern_of(const Layout *layout, const char *text, const Record *record, uint32_t fields,
                    bool keeps_empty_rows, RunPattern *pattern)
{
    const char *end = text + record->size;
    if (!fields || fields > MAX_COLUMNS || record->size > RUN_BYTES_MAX || !is_line_break(end[-1]) ||
        !request_of(layout, &pattern->request))
        return false;
    uint32_t delimiters = record->fields.count - 1, delimiter_length = pattern->request.delimiter_length;
    pattern->fields = fields;
    pattern->line_end_size = record->size > 1 && end[-2] == '\r' && end[-1] == '\n' ? 2 : 1;
    pattern->stride = delimiters + pattern->line_end_size;
    pattern->has_trailing_delimiter = record->fields.count > fields;
    pattern->ending_mask = UINT64_MAX << (64 - 8 * pattern->line_end_size);
    pattern->ending = load_word(end - 8) & pattern->ending_mask;
    pattern->empty_size = keeps_empty_rows ? 0 : delimiters * delimiter_length + pattern->line_end_size;
    pattern->comment = layout->comment && *layout->comment ? (uint8_t)*layout->comment : -1;
    /* Only between tabs can a full, well-quoted row show that the quoting was guessed wrong. */
    pattern->refuses_quoted_breaks =
        layout->quoting_in_doubt && (pattern->request.delimiter[0] == '\t' || fields != layout->field_count);
    pattern->request.usual_count = (uint32_t)((size_t)pattern->stride * BLOCK_BYTES / record->size);
    return true;
}

/* How many of the first `rows` end as they should, and are not empty. */
static uint32_t count_well_ended(const Run *run, uint32_t rows)
{
    const RunPattern pattern = *run->pattern;
    const uint32_t *position = run->positions;
    for (uint32_t row = 0, before = *position; row < rows; row++, before = *position) {
        position += pattern.stride;
        if ((load_word(run->text + *position - 7) & pattern.ending_mask) != pattern.ending ||
            *position - before == pattern.empty_size)
            return row;
    }
    return rows;
}

/* The checks that only some layouts need. */
static uint32_t count_ordinary(const Run *run, uint32_t rows)
{
    const RunPattern *pattern = run->pattern;
    if (pattern->comment < 0 && !pattern->has_trailing_delimiter)
        return rows;
    uint32_t trailing = pattern->has_trailing_delimiter ? pattern->request.delimiter_length : 0;
    for (uint32_t row = 0; row < rows; row++) {
        const uint32_t *last = run->positions + (size_t)row * pattern->stride + pattern->fields;
        if ((uint8_t)*run_row_start(run, row) == pattern->comment ||
            (trailing && last[1] - last[0] != trailing))
            return row;
    }
    return rows;
}

/* How many of the first `rows`, which all end well, have no line end anywhere else. */
static uint32_t count_unbroken(const Run *run, uint32_t rows, const IndexResult *index)
{
    const RunPattern *pattern = run->pattern;
    uint32_t breaks = index->breaks;
    for (uint32_t i = rows * pattern->stride + 1; i <= index->count; i++)
        breaks -= is_line_break(run->text[run->positions[i]]);
    if (breaks == rows * pattern->line_end_size)
        return rows;
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t i = 1; i + pattern->line_end_size <= pattern->stride; i++) {
            if (is_line_break(run->text[run->positions[row * pattern->stride + i]]))
                return row;
        }
    }
    return rows;
}

/* A lone CR ends a record only if a byte follows it, and that is no LF. */
static uint32_t count_lone_returns(const Run *run, uint32_t rows, const char *end)
{
    for (uint32_t row = 0; row < rows; row++) {
        const char *next = run_row_start(run, row + 1);
        if (next == end || *next == '\n')
            return row;
    }
    return rows;
}

/* How many of the first `rows` start before `limit`. */
static uint32_t count_starting_before(const Run *run, uint32_t rows, const char *limit)
{
    while (rows && run_row_start(run, rows - 1) >= limit)
        rows--;
    return rows;
}

static uint32_t count_valid_utf8(const Run *run, uint32_t rows)
{
    const char *text = run_row_start(run, 0);
    size_t invalid = find_invalid_utf8(text, (size_t)(run_row_start(run, rows) - text));
    return invalid == SIZE_MAX ? rows : count_starting_before(run, rows, text + invalid + 1) - 1;
}

static IndexResult index_run(Run *run, const char *text, uint32_t size, uint32_t most)
{
    IndexRequest request = run->pattern->request;
    request.text = run->text = text - TEXT_MARGIN;

    request.end = TEXT_MARGIN + size;
    request.wanted = MIN(most * run->pattern->stride, size);
    size_t words = request.end / BLOCK_BYTES + MASK_OVERSHOOT,
           positions = (size_t)request.wanted + INDEX_OVERSHOOT;
    request.escapes = (uint64_t *)buffer_reserve(&run->memory, 16 * words + 4 * positions);
    request.quoted_lines = request.escapes + words;
    uint32_t *table = (uint32_t *)(request.quoted_lines + words);
    table[0] = TEXT_MARGIN - 1;
    request.positions = table + 1;
    run->positions = table;
    run->escapes = request.escapes;
    run->quoted_lines = request.quoted_lines;
    return kernels_in_use()->index(&request);
}

void run_find(Run *run, const RunPattern *pattern, const char *text, size_t size, uint64_t owned,
              uint32_t most)
{
    run->pattern = pattern;
    size_t indexed = MIN(size, RUN_BYTES_MAX);
    IndexResult index = index_run(run, text, (uint32_t)indexed, most);
    uint32_t listed = MIN(index.count / pattern->stride, most);

    uint32_t rows = count_unbroken(run, count_well_ended(run, listed), &index);
    rows = count_ordinary(run, rows);
    if (pattern->ending >> 56 == '\r')
        rows = count_lone_returns(run, rows, text + size);
    if (index.non_ascii)
        rows = count_valid_utf8(run, rows);
    if (index.has_quoted_breaks && pattern->refuses_quoted_breaks)
        rows = 0;
    run->met_odd = rows < listed || (index.met_odd && rows < most);
    run->rows = owned < size ? count_starting_before(run, rows, text + owned) : rows;
    run->size = (size_t)(run_row_start(run, run->rows) - text);
    run->has_quotes = index.has_quotes;
    run->has_escapes = index.has_escapes;
    run->has_quoted_breaks = index.has_quoted_breaks;
}

/* Of the bits from `start` up to `end`. */
SIMD_KERNEL(uint64_t, count_bits, (const uint64_t *words, size_t start, size_t end), (words, start, end))
{
    int64_t count = __builtin_popcountll(words[end / 64] & ((UINT64_C(1) << end % 64) - 1)) -
                    __builtin_popcountll(words[start / 64] & ((UINT64_C(1) << start % 64) - 1));
#pragma GCC unroll 4
    for (size_t i = start / 64; i < end / 64; i++)
        count += __builtin_popcountll(words[i]);
    return (uint64_t)count;
}

uint64_t run_count_lines(const Run *run, uint32_t first_row, uint32_t end_row)
{
    if (!run->has_quoted_breaks || first_row == end_row)
        return end_row - first_row;
    return end_row - first_row +
           count_bits(run->quoted_lines, (size_t)(run_row_start(run, first_row) - run->text),
                      (size_t)(run_row_start(run, end_row) - run->text) - 1);
}
