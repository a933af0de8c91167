/* formats/output/cells.h: batches to bytes, in two steps. Each column becomes finished text, one tight loop
 * at a time; then rows are joined with a fixed-size copy for each short cell. */
#pragma once

#include "formats/output/row_format.h"

/* Returns a TEXT vector for each of the format's columns, in which NULLs are spelt too; NULL on failure. They
 * borrow from the batch and `arena`. */
const Vector *cells_of_batch(const RowFormat *format, const Batch *batch, Arena *arena, Buffer *scratch,
                             Error *err);
/* Appends the given rows, with a joint between each two. */
void cells_join(const RowFormat *format, const Vector *cells, const uint32_t *rows, uint32_t count,
                Buffer *out);

/* The same in two steps that may lie far apart, for a compact format. Each of `lines` becomes a row's text,
 * without its end; they borrow from `text`, which is overwritten. */
MUST_CHECK bool lines_of_batch(const RowFormat *format, const Batch *batch, Arena *arena, Buffer *text,
                               Text *lines, Error *err);
void lines_join(const Vector *lines, const uint32_t *rows, uint32_t count, Buffer *out);
