/* runtime/dataset.h: rows that outlive a batch, as a sequence of blocks in memory or in the spill file. */
#pragma once

#include "base/buffer.h"
#include "planner/plan.h"

typedef struct Extent Extent;

/* Up to BATCH_ROWS rows, as bytes without pointers, somewhere in an extent. */
typedef struct Block {
    Extent *extent;
    uint32_t offset, size;
    uint32_t rows;
    uint32_t long_bytes; /* Of text that is not inline. */
} Block;

/* Zeroed, it is empty. One thread at a time writes it; then any number may read. */
struct Dataset {
    Block *blocks;
    size_t count, capacity;
    uint64_t rows, long_bytes;
};

/* Where one thread puts blocks. They go to the spill file while memory is short. Zero it, and
 * set `settings`. */
typedef struct BlockWriter {
    const Settings *settings;
    Extent *extent;
    Buffer unwritten; /* The last blocks of a spilled extent. */
    uint64_t bytes, spilled_bytes;
} BlockWriter;

/* Appends the batch as one block, or as several if its text is very long. */
MUST_CHECK bool dataset_append(Dataset *dataset, BlockWriter *writer, const Batch *batch, Error *err);
void block_writer_close(BlockWriter *writer); /* Its blocks live on. */
void dataset_clear(Dataset *dataset);         /* Frees the blocks, and leaves it empty. */

/* Decodes a block. The batch borrows from `scratch` and from the block. */
MUST_CHECK bool block_read(const Block *block, const Schema *schema, Arena *scratch, Batch *batch,
                           Error *err);

/* As dataset_append(), but the blocks cannot be read before block_writer_flush(). */
MUST_CHECK bool dataset_append_unflushed(Dataset *dataset, BlockWriter *writer, const Batch *batch,
                                         Error *err);
MUST_CHECK bool block_writer_flush(BlockWriter *writer, Error *err);
void dataset_adopt(Dataset *dataset, Block block);         /* Takes over the caller's hold on the block. */
void dataset_share(Dataset *dataset, const Dataset *more); /* Appends blocks that both then hold. */
void dataset_move(Dataset *dataset, Dataset *more);    /* Appends the blocks of `more`, leaving it empty. */
void dataset_truncate(Dataset *dataset, size_t count); /* Keeps that many blocks. */
/* The bytes that so many rows take once decoded. It does not depend on how they were cut into blocks. */
uint64_t decoded_size(const Schema *schema, uint64_t rows, uint64_t long_bytes);
