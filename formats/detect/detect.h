/* formats/detect/detect.h: finds the table in a file's text.
 *
 *     delimiter.c  which delimiter and quoting give the most regular rows
 *     header.c     whether a row holds names
 *     preamble.c   which row to ask that of
 *     table.c      those together: where the rows start and how wide they are
 *     footer.c     where they end
 *     types.c      what each column holds
 *     notes.c      what the user is told of all this
 *
 * These are pure functions of the text and the request, and are safe on any thread. */
#pragma once

#include "formats/detect/column_names.h"

#define WHITESPACE_DELIMITER "whitespace"
#define SAMPLE_ROWS 4096 /* The most that are taken from one excerpt. */

/* What is known before the text is looked at. */
typedef struct Clues {
    const SourceRequest *request;
    const char *path;
    Choice header;
    NameSet used;       /* The names that the query refers to. */
    NameSet supplied;   /* The names that it gives the columns. */
    bool is_job_output; /* Every line is a row. */
} Clues;

/* In rising order of certainty that a row is the header. */
typedef enum Verdict {
    VERDICT_DATA,
    VERDICT_GUESSED,    /* Nothing tells. */
    VERDICT_UNREPEATED, /* The values below it come again, and its own do not. */
    VERDICT_MISFIT,     /* It does not fit the types below it. */
    VERDICT_NAMED,      /* The query knows its words. */
} Verdict;

typedef struct Table {
    Layout layout;
    size_t data_start;
    uint64_t first_line;
    Verdict verdict;
    NameSet names;        /* One for each field, with or without a header. */
    Excerpt preamble;     /* What was skipped above the header. */
    Rows body;            /* The first rows. */
    bool is_all_comments; /* So far: more text may show a table below them. */
    Row header;
    const Row *second_header; /* One of the body's rows, or NULL. */
    bool is_underlined;       /* A rule such as ---+--- follows the header. */
} Table;

/* Finds the layout and header in the start of a file. A text with no row gives a field_count of 0. */
MUST_CHECK bool detect_table(const Clues *clues, Excerpt head, Arena *arena, Table *table, Error *err);
/* Steps over the byte order mark, the lines that the user skips and a `sep=` line, whose delimiter it
 * returns. */
const char *skip_lead_in(const SourceRequest *request, Excerpt *head, Arena *arena);
void note_table(const Clues *clues, const Table *table, Arena *arena);

/* `stated` is the delimiter, if that is known. Sets all but the width and the trailing delimiter. */
Layout detect_delimiter(const Clues *clues, const char *stated, Excerpt head, Arena *arena);
/* See source_doubts_quoting(). */
bool quoting_is_refuted(const Layout *layout, Excerpt record, Arena *arena);
void change_quoting(Layout *layout);

typedef struct Footer {
    size_t start;    /* The size of the text above it. */
    bool wants_more; /* The table's last row lies before this tail. */
    Word first_note; /* Empty if there are no footnotes. */
    Word odd_row;    /* A last row that is kept but looks like a total or a footnote, or empty. */
    bool is_total;
    uint32_t odd_row_lines; /* From there to the end. */
} Footer;

/* `tail` is the end of a file. Unless `starts_row`, it may start anywhere. */
Footer detect_footer(const SourceRequest *request, const Layout *layout, Excerpt tail, bool starts_row,
                     Arena *arena);
void note_footer(const Footer *footer, const char *path, Arena *arena);
