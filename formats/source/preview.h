/* formats/source/preview.h: scans a source's fields as text on one thread, to learn about them outside a
 * query. A fault in the data ends a preview quietly, since it is for the query to report. */
#pragma once

#include "formats/scan.h"
#include "formats/spelling/word.h"

typedef struct Preview {
    Scan *scan;
    SplitReader *reader;
    Split *split;
    uint32_t count;        /* The rows in hand. */
    uint64_t steps, bytes; /* So far. */
    bool has_pipe, has_ended;
    Arena arena, batch_arena;
} Preview;

/* Reads the files from `first` to before `end`, about `step` bytes at a time. It has the fields' columns, and
 * with `counts_lines` all. */
void preview_open(Preview *preview, Source *source, uint32_t first, uint32_t end, size_t step,
                  bool counts_lines);
/* Moves to the next rows. There are none at the end, or once a pipe has paused or given all that it can
 * spare. */
MUST_CHECK bool preview_next(Preview *preview, Error *err);
/* One of the source's columns, as TEXT. Valid until the next rows. */
Vector preview_column(Preview *preview, uint32_t column);
void preview_close(Preview *preview);

static inline Word word_at(const Vector *texts, uint32_t row)
{
    const Text *text = vector_at(texts, texts->constant ? 0 : row);
    return vector_is_null(texts, texts->constant ? 0 : row) ? word_of("")
                                                            : (Word){ text_data(text), text_length(text) };
}
