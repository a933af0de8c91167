/* runtime/window/pages.h: the rows that the window reducer still needs, by number.
 *
 * Rows are numbered as they arrive and kept in pages of BATCH_ROWS, each with two more BOOLEAN columns that
 * mark where partitions and peer groups start. Pages beyond the task's memory go to a dataset, and a few of
 * those at a time are read back. Pages that are borrowed are read likewise, straight from the
 * sorted blocks. */
#pragma once

#include "runtime/dataset.h"
#include "runtime/stage.h"

#define LOADED_PAGES 8
#define PAGES_ALWAYS_HELD 3 /* Small partitions touch this many at once, however little memory there is. */
#define NO_ROW INT64_C(-1)

typedef enum Boundary { BOUNDARY_PARTITION, BOUNDARY_PEERS, BOUNDARY_KINDS } Boundary;

typedef struct PageBuffer PageBuffer;

typedef struct Page {
    const Vector *columns;           /* NULL while the page is only in the dataset. */
    PageBuffer *buffer;              /* NULL once it is in the dataset. */
    uint32_t first_block, first_row; /* Where it starts in the dataset. */
    uint16_t marks[BOUNDARY_KINDS];  /* How many rows have each. */
} Page;

typedef struct LoadedPage {
    int64_t number;
    Arena arena;
} LoadedPage;

typedef struct Pages {
    TaskContext *task;
    Arena arena;
    Schema schema;
    Buffer directory; /* Of Page, from `first_page`. */
    int64_t first_page;
    int64_t end;      /* The number of the next row to arrive. */
    int64_t complete; /* The rows before this are in partitions that have ended. */
    int64_t pinned;   /* The page that is never unloaded. */
    size_t held_bytes;
    PageBuffer *spare;
    Dataset spilled;
    const struct Pages *lender; /* If not NULL, it has the marks, and `spilled` the rest. */
    BlockWriter writer;
    LoadedPage loaded[LOADED_PAGES];
    uint32_t next_loaded;
    Error fault; /* A page that cannot be read is blank, and this says why. It spares every loop a check. */
} Pages;

void pages_open(Pages *pages, const Schema *schema, TaskContext *task);
void pages_close(Pages *pages);

static inline uint32_t pages_mark_column(const Pages *pages, Boundary boundary)
{
    return pages->schema.count - BOUNDARY_KINDS + boundary;
}

static inline int64_t page_of(int64_t row)
{
    return (int64_t)((uint64_t)row / BATCH_ROWS);
}

static inline uint32_t place_in_page(int64_t row)
{
    return (uint64_t)row % BATCH_ROWS;
}

static inline int64_t page_end(int64_t row)
{
    return (page_of(row) + 1) * BATCH_ROWS;
}

/* Copies the rows [first, first + count) of the batch, which must fit in the current page. */
void pages_append(Pages *pages, const Batch *batch, const uint8_t *const marks[BOUNDARY_KINDS],
                  uint32_t first, uint32_t count);
/* Call when a page has filled up and what can be dropped has been. */
MUST_CHECK bool pages_spill_if_short(Pages *pages, Error *err);
MUST_CHECK bool pages_spill(Pages *pages, Error *err); /* The page that has just filled up. */
/* Gives empty pages these rows. `lender` has their marks and no other column; it must outlive the pages and
 * not change. */
void pages_borrow(Pages *pages, const Dataset *rows, const Pages *lender);
void pages_drop_before(Pages *pages, int64_t row);
void pages_restart(Pages *pages); /* Drops every row. Numbers go on from the next page. */

const Vector *pages_load(Pages *pages, int64_t number);

/* The columns of the page that holds `row`. Unless that is pinned, they last until another page is
 * asked for. */
static inline const Vector *pages_columns(Pages *pages, int64_t row)
{
    const Vector *columns = ((const Page *)pages->directory.data)[page_of(row) - pages->first_page].columns;
    return LIKELY(columns) ? columns : pages_load(pages, page_of(row));
}

/* The first row from `row` on that starts a partition or peer group, or else `complete`. */
int64_t pages_next_mark(Pages *pages, Boundary boundary, int64_t row);
/* The last such row before `row`, which must not be the first. */
int64_t pages_previous_mark(Pages *pages, Boundary boundary, int64_t row);
/* How many there are from `start` up to `end`, which starts a page. */
int64_t pages_count_marks(Pages *pages, Boundary boundary, int64_t start, int64_t end);
/* A column's values in `rows`, with NULL for NO_ROW. They last as long as `scratch` and the rows. */
Vector pages_gather(Pages *pages, uint32_t column, const int64_t *rows, uint32_t count, Arena *scratch);
/* A copy of a column's rows [start, end). */
Vector pages_copy(Pages *pages, uint32_t column, int64_t start, int64_t end, Arena *arena);
