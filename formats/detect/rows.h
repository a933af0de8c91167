/* formats/detect/rows.h: an excerpt of a file, split into rows for detection to look at. */
#pragma once

#include "formats/record.h"
#include "formats/spelling/word.h"

/* MEMORY_SLACK readable bytes follow the text. */
typedef struct Excerpt {
    const char *text;
    size_t size;
    bool is_last; /* The file ends where it does. */
} Excerpt;

typedef struct Row {
    const Field *fields;
    uint32_t count, filled; /* Fields; those that are not blank. A rule fills none. */
    const char *text;       /* As written, with its line end. */
    size_t size;
    uint32_t lines;
    bool is_broken; /* A quote is not closed, or text follows the closing one. */
    bool is_rule;   /* A drawn line: ----, ____ or ---+--- */
} Row;

typedef ARRAY(Row) Rows;

static inline Excerpt excerpt_from(Excerpt excerpt, const char *start)
{
    return (Excerpt){ start, excerpt.size - (size_t)(start - excerpt.text), excerpt.is_last };
}

static inline Rows rows_from(Rows rows, uint32_t first)
{
    return (Rows){ rows.items + first, rows.count - first, rows.count - first };
}

/* Without blanks around it; with its escapes. */
static inline Word row_word(const Row *row, uint32_t field)
{
    return word_trim((Word){ row->fields[field].text, row->fields[field].length });
}

static inline bool row_is_comment(const Row *row)
{
    return *row->text == '#';
}

static inline bool row_is_full(const Layout *layout, const Row *row)
{
    return row->count == layout->field_count ||
           (layout->trailing_delimiter && row->count == layout->field_count + 1);
}

/* False if the excerpt holds no whole record. */
bool row_split(const Layout *layout, Excerpt excerpt, Arena *arena, Row *row);
/* The first `limit` whole records, blank ones too. */
Rows rows_split(const Layout *layout, Excerpt excerpt, uint32_t limit, Arena *arena);
/* The same for the top of a file, where a quote in a `#` line must not swallow the table. */
Rows rows_split_top(const Layout *layout, Excerpt excerpt, uint32_t limit, Arena *arena);
/* The number of fields in the rows that hold most of the values. */
uint32_t rows_usual_width(Rows rows, Arena *arena);
bool row_ends_open(const Row *row); /* In a delimiter. */
/* Whether there are rows of `width` fields, all of which end in a delimiter. */
bool rows_end_open(Rows rows, uint32_t width);
Word row_first_word(const Row *row);
Word row_line(const Row *row); /* Its first line. */
/* As where files were joined with cat, each with its header and perhaps a byte order mark. */
bool row_repeats(const Row *row, const Row *header);

/* The size of the first line with its end; 0 if the excerpt holds no whole line. */
size_t line_size(Excerpt excerpt);

typedef enum WordKind { WORD_NULL, WORD_NUMBER, WORD_AMOUNT, WORD_DATE, WORD_BOOLEAN, WORD_TEXT } WordKind;

WordKind word_kind(const SourceRequest *request, Word word);
uint32_t count_typed_fields(const SourceRequest *request, const Row *row);

static inline bool kind_is_typed(WordKind kind)
{
    return kind != WORD_NULL && kind != WORD_TEXT;
}
