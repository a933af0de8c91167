/* formats/detect/notes.c: tells the user what detection skipped or guessed, and what it kept that is likely
 * to surprise. */
#include <inttypes.h>

#include "formats/detect/header.h"

#define EXAMINED_LINES 16

static const char *quoted_line(const Row *row, Arena *arena)
{
    return word_excerpt(arena, row_line(row));
}

static void note_preamble(const Clues *clues, const Table *table, Arena *arena)
{
    Rows rows = rows_split_top(&table->layout, table->preamble, UINT32_MAX, arena);
    const Row *first = NULL;
    uint32_t skipped = 0;
    for (uint32_t i = rows.count; i-- > 0;) {
        if (rows.items[i].filled) {
            first = &rows.items[i];
            skipped++;
        }
    }
    if (first)
        note("skipped %u line%s above the header of '%s', from \"%s\" on", skipped, skipped == 1 ? "" : "s",
             clues->path, quoted_line(first, arena));
    if (table->is_underlined)
        note("skipped the rule below the header of '%s'", clues->path);
}

static void note_header(const Clues *clues, const Table *table, Arena *arena)
{
    const char *header = quoted_line(&table->header, arena);
    bool may_be_title = table->verdict == VERDICT_MISFIT && table->header.filled == 1 &&
                        table->layout.field_count > 1 && row_word(&table->header, 0).length;
    if (table->verdict == VERDICT_GUESSED || may_be_title)
        note("guessed that \"%s\" is the header of '%s'; --header or --no-header settles it", header,
             clues->path);
    else if (table->verdict == VERDICT_MISFIT && clues->supplied.names.count)
        note("took \"%s\" for the header of '%s', as it does not fit the columns; --no-header keeps it as a "
             "row",
             header, clues->path);
}

static void note_second_header(const Clues *clues, const Table *table, Arena *arena)
{
    const Row *second = table->second_header;
    uint64_t line = table->first_line;
    for (const Row *row = table->body.items; row < second; row++)
        line += row->lines;
    note("'%s' line %" PRIu64 ", \"%s\", looks like a second header%s", clues->path, line,
         quoted_line(second, arena), row_is_full(&table->layout, second) ? " and is kept as a row" : "");
}

static void note_kept_first_row(const Clues *clues, const Table *table, Arena *arena)
{
    const Row *first = table->body.items;
    if (table->body.count < 3 || first->count < 2 || !first->filled)
        return;
    if (first->filled == 1 && !first[1].filled)
        note("\"%s\" in '%s' looks like a title and is kept, as there is no header; --skip passes over lines",
             quoted_line(first, arena), clues->path);
    else if (clues->header == CHOICE_AUTO && !clues->supplied.names.count &&
             could_head_with_a_year(clues, table->body, table->layout.field_count))
        note("guessed that \"%s\" is a row of '%s'; --header or --no-header settles it",
             quoted_line(first, arena), clues->path);
}

static bool wants_more_columns(const Clues *clues)
{
    for (uint32_t i = 0; i < clues->used.names.count; i++)
        if (is_positional_name(clues->used.names.items[i]) &&
            strcmp(clues->used.names.items[i] + 1, "1") != 0)
            return true;
    return false;
}

/* Whether blanks would split the lines evenly, into numbers or the query's names. */
static bool is_blank_separated(const Clues *clues, const Table *table, Arena *arena)
{
    const Row *first = table->header.text ? &table->header : table->body.items;
    const Row *last = &table->body.items[MIN(table->body.count, EXAMINED_LINES) - 1];
    Layout blanks = { .delimiter = " ", .whitespace = true, .quote = '"', .escape = '"' };
    Excerpt text = { first->text, (size_t)(last->text - first->text) + last->size, true };
    Rows rows = rows_split(&blanks, text, EXAMINED_LINES, arena);
    uint32_t width = rows_usual_width(rows, arena), even = 0, evidence = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.items[i];
        even += row->count == width;
        evidence += count_typed_fields(clues->request, row) + name_set_count_in(&clues->used, row);
    }
    return width > 1 && evidence && even + 1 >= rows.count &&
           word_kind(clues->request, row_line(last)) == WORD_TEXT;
}

static void note_single_column(const Clues *clues, const Table *table, Arena *arena)
{
    if (!table->layout.delimiter && table->verdict != VERDICT_NAMED && !clues->supplied.names.count &&
        (wants_more_columns(clues) || is_blank_separated(clues, table, arena)))
        note("'%s' is read as one column; -d names a delimiter, such as ' ' or whitespace", clues->path);
}

void note_table(const Clues *clues, const Table *table, Arena *arena)
{
    if (table->verdict != VERDICT_DATA) {
        note_preamble(clues, table, arena);
        note_header(clues, table, arena);
    }
    if (!table->body.count || table->layout.blank_lines_are_rows || clues->request->kind != SOURCE_DELIMITED)
        return;
    note_single_column(clues, table, arena);
    if (table->verdict == VERDICT_DATA)
        note_kept_first_row(clues, table, arena);
    else if (table->second_header)
        note_second_header(clues, table, arena);
}

void note_footer(const Footer *footer, const char *path, Arena *arena)
{
    if (footer->first_note.length)
        note("skipped the footnotes of '%s', from \"%s\" on", path, word_excerpt(arena, footer->first_note));
    if (footer->odd_row.length)
        note("the last row of '%s', \"%s\", looks like a %s and is kept; read_csv(..., skip_footer = %u) "
             "drops it",
             path, word_excerpt(arena, footer->odd_row), footer->is_total ? "total" : "footnote",
             footer->odd_row_lines);
}
