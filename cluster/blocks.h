/* cluster/blocks.h: the runtime's blocks in a file or a shuffle: each behind a small header. */
#pragma once

#include "cluster/cluster.h"
#include "runtime/dataset.h"

/* The engine's shuffle carries both sides of a join, and in a whole pass the map tasks' reports. */
typedef enum Lane { LANE_ROWS, LANE_RIGHT, LANE_REPORTS, LANE_COUNT } Lane;

MUST_CHECK bool block_pack(Buffer *out, const Block *block, Lane lane, Error *err);
void bytes_pack(Buffer *out, Bytes bytes, Lane lane); /* Any bytes, as a block of no rows. */

typedef struct BlockRange {
    const char *path; /* May be remote. */
    uint64_t offset, size;
    bool first_only;
} BlockRange;

/* Appends each packed block to the dataset of its lane. Flush the writer before reading them. */
MUST_CHECK bool blocks_load(BlockRange range, Dataset *lanes, BlockWriter *writer, Error *err);
/* Flushes the writer if all went well so far, and closes it. */
MUST_CHECK bool blocks_finish(BlockWriter *writer, bool ok, Error *err);

/* Appends any bytes as a block that counts as so many rows, with so much long text. */
MUST_CHECK bool dataset_append_bytes(Dataset *dataset, BlockWriter *writer, Bytes bytes, uint32_t rows,
                                     uint32_t long_bytes, Error *err);
/* The bytes of each block, which borrow from the dataset or from `arena`. */
MUST_CHECK bool dataset_bytes(const Dataset *dataset, Arena *arena, BytesList *list, Error *err);
