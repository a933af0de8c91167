/* formats/scan/reader.h: the state of a split's reader, shared by its parts: reader.c walks the split's
 * files, rows.c finds a batch of rows and judges odd records, and columns.c turns fields into vectors. */
#pragma once

#include "formats/scan/run.h"
#include "formats/scan/window.h"

/* A batch of records: a run, or records that the plain state machine split. */
typedef struct Rows {
    uint32_t count;
    bool is_run;
    Run run;
    Field *fields; /* Otherwise: `capacity` for each of the scan's columns. A missing one has no text. */
    uint32_t capacity;
    const char *text; /* TEXT_MARGIN before the first of those. */
    bool lines_known; /* A run knows only its first line until rows_lines() is called. */
    uint64_t lines[BATCH_ROWS + 1];
} Rows;

/* Chooses between runs and the plain state machine. */
typedef struct Pace {
    bool has_pattern;
    RunPattern pattern;
    TallyKind repair; /* What each row of the pattern needs, or TALLY_KINDS. */
    uint32_t reach;   /* The rows to ask of the next run. */
    uint32_t detour;  /* The records to split plainly after a run that ends early. */
    uint32_t owed;    /* Those of the current detour that are left. */
} Pace;

struct SplitReader {
    const Scan *scan;
    Split *split;
    uint32_t next_file; /* In Scan.files. */

    uint32_t file; /* In Source.files. */
    FileShape shape;
    Arena file_arena;
    Window window;
    uint64_t line; /* Of window.at. */

    Rows rows;
    Pace pace;
    Record record;
    void *match; /* PCRE2's data for SOURCE_REGEX. */
    Arena arena; /* As long as the reader. */

    /* Columns that can reject rows are parsed at once. If they did, `kept` lists the rows left. */
    Vector *checked;
    const uint32_t *kept;
    uint32_t count;
    bool has_bad_value; /* It follows the current batch: the next call fails with it. */
    uint32_t bad_column, bad_row;
    Arena batch_arena;
};

/* The field of the current file that one of the scan's columns is read from, or FIELD_ABSENT. */
static inline uint32_t reader_field_of(const SplitReader *reader, uint32_t column)
{
    uint32_t index = reader->scan->columns[column].index;
    bool is_field = reader->scan->source->columns[index].origin == COLUMN_FIELD;
    return is_field ? reader->shape.field_of[index] : FIELD_ABSENT;
}

/* Marks the error in `err` as the reader's, at a line of the current file. Returns false. */
static inline bool reader_fail(SplitReader *reader, FailureKind kind, uint64_t line)
{
    reader->split->outcome.failure = (Failure){ .kind = kind, .place = { reader->file, line } };
    return false;
}

static inline void reader_tally(SplitReader *reader, TallyKind kind, uint64_t line, uint64_t lines)
{
    tally_add(&reader->split->outcome.tallies[kind], (Place){ reader->file, line }, lines);
}

/* Fills reader->rows from the window; with none only when the window is done. */
MUST_CHECK bool rows_next(SplitReader *reader, Error *err);
const uint64_t *rows_lines(Rows *rows);

static inline Field rows_field(const SplitReader *reader, uint32_t column, uint32_t field, uint32_t row)
{
    const Rows *rows = &reader->rows;
    return rows->is_run ? run_field(&rows->run, row, field)
                        : rows->fields[(size_t)column * rows->capacity + row];
}

/* The rows whose values do not fit, ascending. Those are NULL in the vector. */
typedef ARRAY(uint32_t) Misfits;

/* Reads one of the scan's columns for rows[0..count) of the batch, or for all if `rows` is NULL. */
Vector column_read(SplitReader *reader, uint32_t column, const uint32_t *rows, uint32_t count, Arena *arena,
                   Misfits *misfits);
