/* formats/scan/window.h: the text that a reader has in hand, moving along one range, chunk or file. A plain
 * file comes in pieces that stay in the cache while they are indexed and parsed. */
#pragma once

#include "formats/scan/split.h"

typedef struct Window {
    const char *at, *end; /* A record starts at `at`. TEXT_MARGIN lies on either side. */
    bool is_last;         /* The last record in hand ends at `end`, with or without a line end. */
    uint64_t offset;      /* Of `at`. */
    uint64_t stop;        /* Records that start from here on are another split's. */

    File file;
    uint64_t data_end;
    size_t piece_size;
    Chunker *chunker; /* While a whole stream has more. */
    Chunk chunk;      /* Its buffer holds pieces too. */
} Window;

#define WINDOW_CLOSED ((Window){ .file.descriptor = -1 })

void window_open_chunk(Window *window, const Chunk *chunk);
/* Guesses the first record, unless the range is known to start with one. */
MUST_CHECK bool window_open_range(Window *window, const Scan *scan, const Split *split, Error *err);
/* Also finds the file's shape, in `arena`. The window borrows *shape. */
MUST_CHECK bool window_open_file(Window *window, const Scan *scan, const ScanFile *file, Arena *arena,
                                 FileShape *shape, Error *err);

static inline size_t window_size(const Window *window)
{
    return (size_t)(window->end - window->at);
}

static inline void window_consume(Window *window, size_t size)
{
    window->at += size;
    window->offset += size;
}

static inline bool window_is_done(const Window *window)
{
    return window->offset >= window->stop ||
           (window->at == window->end && window->is_last && !window->chunker);
}

/* Brings in more text. What was in hand before `at` is lost. */
MUST_CHECK bool window_refill(Window *window, Error *err);
/* Says that records are this long, so that a piece may grow to hold enough of them for a batch. */
void window_expect_records(Window *window, size_t record_size);
void window_close(Window *window); /* It can be opened again, and keeps its buffer. */
void window_free(Window *window);
