/* formats/detect/preamble.c: what lies above a table. It is passed over only if a header is found below it.
 *
 *     Stock report            a title: one filled field
 *     # exported at noon      a comment
 *     Period,Spring           details: a block that a blank row sets off,
 *
 *     Goods,,Money,           or rows that are emptier than the header right below them
 *     item,qty,price,tax */
#include "formats/detect/header.h"

#define LONGEST_DETAILS 100

typedef struct Top {
    const Clues *clues;
    Rows rows;
    uint32_t width;
} Top;

/* What the rows of a block hold at most. */
typedef struct Block {
    uint32_t filled, known_names;
    bool has_full_width;
    bool fits_table;    /* One of its values would fit the column below it. */
    bool misfits_table; /* One would not, in a row that cannot be the block's own header. */
} Block;

static Verdict judge(const Top *top, uint32_t index)
{
    return judge_header(top->clues, rows_from(top->rows, index), top->width);
}

static uint32_t count_known_names(const Clues *clues, const Row *row)
{
    return name_set_count_in(clues->supplied.names.count ? &clues->supplied : &clues->used, row);
}

static Block measure_block(const Top *top, uint32_t first, uint32_t header)
{
    Block block = { 0 };
    for (const Row *row = top->rows.items + first; row < top->rows.items + header; row++) {
        bool has_full_width = row->filled && row->count == top->rows.items[header].count;
        block.filled = MAX(block.filled, row->filled);
        block.known_names = MAX(block.known_names, count_known_names(top->clues, row));
        block.has_full_width |= has_full_width;
        bool has_values = has_full_width && count_typed_fields(top->clues->request, row);
        if (!has_values && (!has_full_width || row == top->rows.items + first))
            continue;
        Votes votes = compare_with_rows(top->clues, row, rows_from(top->rows, header + 1), top->width);
        block.fits_table |= has_values && votes.fits;
        block.misfits_table |= votes.misfits > 0;
    }
    return block;
}

static uint32_t skip_titles(const Top *top, uint32_t at)
{
    for (; at < top->rows.count; at++) {
        const Row *row = &top->rows.items[at];
        bool is_unclosed = row->is_broken && !row->filled;
        if (is_unclosed || (row->filled > (top->width > 1) && !row_is_comment(row)))
            break;
    }
    return at;
}

/* Whether the rows from `first` to a blank row are details about the table headed by row `below`, rather than
 * its own start. */
static bool is_block_of_details(const Top *top, uint32_t first, uint32_t below)
{
    const Row *start = &top->rows.items[first], *header = &top->rows.items[below];
    Verdict verdict = judge(top, below);
    uint32_t known_at_start = count_known_names(top->clues, start);
    if (verdict == VERDICT_DATA)
        return false;
    if (verdict == VERDICT_NAMED && count_known_names(top->clues, header) > known_at_start)
        return true;
    if (start->count == top->width && known_at_start)
        return false;
    Block block = measure_block(top, first, below);
    if (block.filled < header->filled || (!block.has_full_width && header->count == top->width))
        return true;
    /* Titles, and labels with their values, are as wide as a table of one or two columns. */
    return top->width <= 2 && verdict == VERDICT_MISFIT && (!block.fits_table || block.misfits_table) &&
           !count_typed_fields(top->clues->request, header);
}

static uint32_t skip_blocks(const Top *top, uint32_t start)
{
    for (uint32_t end = start; end < MIN(top->rows.count, start + LONGEST_DETAILS); end++) {
        if (top->rows.items[end].filled)
            continue;
        uint32_t below = skip_titles(top, end);
        if (below >= top->rows.count)
            break;
        if (is_block_of_details(top, start, below))
            start = below;
        else if (top->rows.items[start].filled == top->width)
            break;
        end = below;
    }
    return start;
}

/* With no blank row between, it takes a header that leaves no doubt. */
static uint32_t skip_emptier_rows(const Top *top, uint32_t start)
{
    const Row *rows = top->rows.items;
    uint32_t end = MIN(top->rows.count, start + LONGEST_DETAILS), below = start, filled = 0;
    for (; below < end && (below == start || rows[below].count < top->width || rows[below].filled <= filled);
         below++) {
        /* Exports often leave just their first column unnamed. */
        bool is_unnamed = rows[below].count == top->width && !row_word(&rows[below], 0).length;
        filled = MAX(filled, rows[below].filled + is_unnamed);
        if (filled >= top->width)
            return start;
    }
    if (below == end)
        return start;
    Verdict verdict = judge(top, below);
    if (verdict < VERDICT_MISFIT)
        return start;
    Block block = measure_block(top, start, below);
    bool is_surer = verdict == VERDICT_NAMED ? count_known_names(top->clues, &rows[below]) > block.known_names
                                             : !block.known_names;
    return is_surer && !block.fits_table ? below : start;
}

/* A header may itself look like a title or a comment, as ",value" and "#id,name" do. */
static bool outranks(const Top *top, const Row *above, Verdict its_verdict, Verdict verdict_below)
{
    if (its_verdict == VERDICT_GUESSED)
        return verdict_below <= VERDICT_GUESSED && row_is_comment(above) && above->filled > 1 &&
               above->text[1] != ' ' && !count_typed_fields(top->clues->request, above);
    return its_verdict > verdict_below && (verdict_below == VERDICT_DATA || its_verdict == VERDICT_NAMED);
}

Verdict find_header(const Clues *clues, Rows rows, uint32_t width, uint32_t *index)
{
    const Top *top = &(Top){ clues, rows, width };
    uint32_t first = 0;
    while (first + 1 < rows.count && !rows.items[first].filled)
        first++;
    uint32_t below = skip_emptier_rows(top, skip_blocks(top, skip_titles(top, 0)));
    *index = first;
    if (below <= first || below >= rows.count)
        return judge(top, first);
    Verdict verdict = judge(top, below);
    uint32_t above = below - 1;
    while (above > first && !rows.items[above].filled)
        above--;
    Verdict verdict_above = rows.items[above].count == width ? judge(top, above) : VERDICT_DATA;
    if (outranks(top, &rows.items[above], verdict_above, verdict)) {
        *index = above;
        return verdict_above;
    }
    /* In one column, nothing but evidence tells a comment from a value. */
    if (width == 1 && verdict <= VERDICT_GUESSED)
        return judge(top, first);
    if (verdict != VERDICT_DATA || rows.items[first].count != width)
        *index = below;
    return verdict;
}
