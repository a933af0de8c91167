/* formats/scan/boundary.h: finds where records start, without splitting the text that comes before. */
#pragma once

#include "formats/source.h"

/* The size of the whole records at the start of `text`, which starts with a record and goes on after `size`.
 * Exact: record_split() would agree. */
size_t whole_records_size(const Layout *layout, const char *text, size_t size, Arena *arena);

/* The first offset from `from` (at least 1) and below `size` at which a record starts, or SIZE_MAX. A guess:
 * it takes text[0] to be outside quotes, unless a later quote shows otherwise. */
size_t guess_record_start(const Layout *layout, const char *text, size_t from, size_t size);
