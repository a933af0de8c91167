/* cluster/segment.h: rows in the staging folder.
 *
 * A task leaves its rows as one file of blocks. A segment is a few megabytes of whole blocks in such a file:
 * what the submitter knows of rows, and deals out to later tasks. */
#pragma once

#include "cluster/blocks.h"

typedef struct PassId {
    uint32_t statement, pass;
} PassId;

typedef struct Segment {
    PassId id;
    uint32_t task;
    uint32_t rows, long_bytes;
    uint64_t offset, size;
} Segment;

typedef ARRAY(Segment) Segments;

const char *pass_folder(Arena *arena, const char *staging, PassId id);
const char *rows_path(Arena *arena, const char *staging, PassId id, uint32_t task);
uint64_t segments_size(Segments segments);
uint64_t segments_rows(Segments segments);
void segments_append(Arena *arena, Segments *segments, Segments more);

/* Writes the rows to a local file, and appends segments that describe it as the file of that task. */
MUST_CHECK bool segments_write(const Dataset *rows, const char *path, PassId id, uint32_t task, Arena *arena,
                               Segments *segments, Error *err);

typedef struct SegmentReader {
    const char *staging;
    const Settings *settings;
    bool first_block_only; /* Of each segment: a sample. */
} SegmentReader;

MUST_CHECK bool segments_read(SegmentReader reader, const Segment *segments, size_t count, Dataset *rows,
                              Error *err);

/* The driver holds a dataset that is on the cluster as one whose blocks each contain a Segment, with the
 * segment's count of rows. So it can loop over such datasets, join them end to end, and keep them
 * as tables. */
MUST_CHECK bool segments_to_dataset(Segments segments, Dataset *dataset, const Settings *settings,
                                    Error *err);
MUST_CHECK bool segments_of_dataset(const Dataset *dataset, Arena *arena, Segments *segments, Error *err);
