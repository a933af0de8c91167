/* runtime/local/output.h: gathers what tasks yield into a sink or a dataset, in task order, up to a limit.
 *
 * Each task prepares its share on its own thread: formatted text for a sink, blocks otherwise. Under a LIMIT
 * or OFFSET the share is always blocks, since which rows count is known only when its turn comes. */
#pragma once

#include "runtime/store/table.h"

/* Set the fields down to `limit`, and zero the rest. One thread at a time. */
typedef struct Output {
    const Schema *schema;
    const Settings *settings;
    Sink *sink; /* One of these, or neither to count the rows and drop them. */
    Dataset *rows;
    uint64_t offset, limit;

    bool is_final; /* Nothing can restart the statement any more, so the sink need not hold much back. */
    uint64_t seen; /* Rows, with those that the offset skips. */
    uint64_t written_bytes;
    double write_seconds;
    BlockWriter writer;
    Piece *piece;
    Arena scratch;
} Output;

/* Zeroed, a share is empty. */
typedef struct Share {
    Piece *piece;
    Dataset blocks;
    uint64_t rows;
} Share;

/* These two may be called on any thread. */
MUST_CHECK bool share_add(Share *share, const Output *output, BlockWriter *writer, const Batch *batch,
                          Error *err);
bool share_fills_limit(const Share *share, const Output *output);
size_t share_text_size(const Share *share);
void share_free(Share *share);

MUST_CHECK bool output_take(Output *output, Share *share, Error *err); /* Leaves the share empty. */
bool output_is_full(const Output *output);
uint64_t output_row_count(const Output *output);
void output_close(Output *output);
