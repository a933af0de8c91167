/* runtime/store/table.h: blocks decoded into one long batch, for random access. Zeroed, a table is empty. */
#pragma once

#include "runtime/dataset.h"
#include "runtime/stage.h"

typedef struct Table {
    Batch rows; /* May exceed BATCH_ROWS. Long text borrows from the blocks, which must stay held. */
    uint32_t capacity;
    const uint32_t *columns; /* Set it to load only these of the blocks' columns. */
    Arena arena;
    Arena spilled; /* The bytes of a spilled block that no row points into. */
} Table;

/* Empties the table, keeping its memory, and makes room for `capacity` rows. */
void table_start(Table *table, const Schema *schema, uint32_t capacity);
/* Decodes the blocks in place of what the table held, leaving room for `spare` more rows. */
MUST_CHECK bool table_load(Table *table, const Schema *schema, const Block *blocks, size_t count,
                           uint32_t spare, Error *err);
/* Appends a few rows of a block, copying their text. */
MUST_CHECK bool table_add_sample(Table *table, const Block *block, uint32_t first, uint32_t count,
                                 Error *err);
void table_free(Table *table);

/* How many of the leading blocks make a batch of at most `rows` rows and `long_bytes` of text; at
 * least one. */
size_t blocks_that_fit(const Block *blocks, size_t count, uint64_t rows, uint64_t long_bytes);
/* Pushes the blocks' rows in order, joining small blocks into full batches. */
MUST_CHECK bool blocks_push(const Block *blocks, size_t count, const Schema *schema, Table *scratch,
                            Stage *next, Error *err);
