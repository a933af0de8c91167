/* formats/scan/run.h: indexes a run: consecutive records that have the same number of fields and the same
 * line end, and nothing odd about them. The separators of a run form a table, so finding a field is
 * arithmetic. A run always means what record_split() would make of the same text. */
#pragma once

#include "base/buffer.h"
#include "formats/record.h"
#include "formats/scan/kernels.h"

#define RUN_BYTES_MAX (4 * MIB)

/* What the records of a run have in common. */
typedef struct RunPattern {
    IndexRequest request; /* The parts that come from the layout. */
    uint32_t fields;      /* Not counting the empty one after a trailing delimiter. */
    uint32_t stride;      /* Separators in a record. CRLF is two. */
    uint32_t line_end_size;
    uint64_t ending, ending_mask; /* The line end, at the top of a word. */
    uint32_t empty_size;          /* The size of a record of empty fields, if that is odd; else 0. */
    int comment;                  /* The first byte of a comment, or -1. */
    bool has_trailing_delimiter, refuses_quoted_breaks;
} RunPattern;

/* The pattern of `record`, which is at `text` and has `fields` fields that count. False if the layout or the
 * record is not one that can be indexed. */
bool run_pattern_of(const Layout *layout, const char *text, const Record *record, uint32_t fields,
                    bool keeps_empty_rows, RunPattern *pattern);

typedef struct Run {
    uint32_t rows;
    size_t size;
    bool met_odd; /* The record after it does not fit the pattern. */
    const RunPattern *pattern;
    const char *text;          /* The first record is at text + TEXT_MARGIN. */
    const uint32_t *positions; /* The separator before the first record, then each record's. */
    const uint64_t *escapes, *quoted_lines;
    bool has_quotes, has_escapes, has_quoted_breaks;
    Buffer memory; /* Kept from run to run. */
} Run;

/* Takes up to `most` whole records from `text`, of those that start in its first `owned` bytes. */
void run_find(Run *run, const RunPattern *pattern, const char *text, size_t size, uint64_t owned,
              uint32_t most);

/* The lines that these rows take. */
uint64_t run_count_lines(const Run *run, uint32_t first_row, uint32_t end_row);

static inline const char *run_row_start(const Run *run, uint32_t row)
{
    return run->text + run->positions[(size_t)row * run->pattern->stride] + 1;
}

/* How far a field starts after the position of the separator before it. */
static inline uint32_t run_lead(const Run *run, uint32_t field)
{
    return field ? run->pattern->request.delimiter_length : 1;
}

/* Whether the text from `start` up to `end` holds an escape. Only for a run that has some. */
static inline bool run_has_escapes_in(const Run *run, uint32_t start, uint32_t end)
{
    const uint32_t step = 56; /* So many bits are left of a word that starts within a byte. */
    const char *bits = (const char *)run->escapes;
    for (; end - start > step; start += step) {
        if (load_word(bits + start / 8) >> start % 8 << (64 - step))
            return true;
    }
    return (load_word(bits + start / 8) >> start % 8) & ((UINT64_C(1) << (end - start)) - 1);
}

static inline Field run_field(const Run *run, uint32_t row, uint32_t field)
{
    const uint32_t *bounds = run->positions + (size_t)row * run->pattern->stride + field;
    uint32_t start = bounds[0] + run_lead(run, field), length = bounds[1] - start;
    if (!run->has_quotes || run->text[start] != run->pattern->request.quote)
        return (Field){ .text = run->text + start, .length = length };
    return (Field){ run->text + start + 1, length - 2, true,
                    run->has_escapes && run_has_escapes_in(run, start, bounds[1]) };
}
