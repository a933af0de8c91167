#include "runtime/dataset.h"

#include "runtime/driver.h"
#include "runtime/store/block.h"
#include "runtime/store/extent.h"

#define LONG_BYTES_PER_BLOCK MIB

void dataset_adopt(Dataset *dataset, Block block)
{
    if (dataset->count == dataset->capacity) {
        dataset->capacity = MAX(4, dataset->capacity + dataset->capacity / 2);
        dataset->blocks = memory_resize(dataset->blocks, dataset->capacity * sizeof(Block));
    }
    dataset->blocks[dataset->count++] = block;
    dataset->rows += block.rows;
    dataset->long_bytes += block.long_bytes;
}

static bool append_halves(Dataset *dataset, BlockWriter *writer, const Batch *batch, Error *err)
{
    Arena arena = { 0 };
    Batch front = batch_slice(&arena, batch, 0, batch->count / 2);
    Batch back = batch_slice(&arena, batch, front.count, batch->count - front.count);
    bool ok = dataset_append_unflushed(dataset, writer, &front, err) &&
              dataset_append_unflushed(dataset, writer, &back, err);
    arena_free(&arena);
    return ok;
}

bool dataset_append_unflushed(Dataset *dataset, BlockWriter *writer, const Batch *batch, Error *err)
{
    if (batch->count == 0)
        return true;
    uint64_t long_bytes = block_long_bytes(batch);
    if (long_bytes > LONG_BYTES_PER_BLOCK && batch->count > 1)
        return append_halves(dataset, writer, batch, err);
    if (long_bytes > INT32_MAX)
        return error_set(err, ERR_DATA, NO_SPAN, "a row is larger than 2 GiB");
    char *out = extent_reserve(writer, block_size_bound(batch, long_bytes), err);
    if (!out)
        return false;
    Block block = extent_commit(writer, block_encode(batch, out));
    block.rows = batch->count;
    block.long_bytes = (uint32_t)long_bytes;
    dataset_adopt(dataset, block);
    return true;
}

bool dataset_append(Dataset *dataset, BlockWriter *writer, const Batch *batch, Error *err)
{
    return dataset_append_unflushed(dataset, writer, batch, err) && block_writer_flush(writer, err);
}

void dataset_share(Dataset *dataset, const Dataset *more)
{
    for (size_t i = 0; i < more->count; i++) {
        block_hold(&more->blocks[i]);
        dataset_adopt(dataset, more->blocks[i]);
    }
}

void dataset_move(Dataset *dataset, Dataset *more)
{
    for (size_t i = 0; i < more->count; i++)
        dataset_adopt(dataset, more->blocks[i]);
    more->count = 0;
    dataset_clear(more);
}

void dataset_truncate(Dataset *dataset, size_t count)
{
    while (dataset->count > count) {
        Block *block = &dataset->blocks[--dataset->count];
        dataset->rows -= block->rows;
        dataset->long_bytes -= block->long_bytes;
        block_release(block);
    }
}

void dataset_clear(Dataset *dataset)
{
    dataset_truncate(dataset, 0);
    memory_free(dataset->blocks);
    *dataset = (Dataset){ 0 };
}

uint64_t dataset_rows(const Dataset *dataset)
{
    return dataset->rows;
}

void dataset_absorb(Dataset *dataset, Dataset *more)
{
    dataset_move(dataset, more);
    dataset_free(more);
}

void dataset_free(Dataset *dataset)
{
    if (dataset)
        dataset_clear(dataset);
    memory_free(dataset);
}

uint64_t decoded_size(const Schema *schema, uint64_t rows, uint64_t long_bytes)
{
    uint64_t width = 0;
    for (uint32_t column = 0; column < schema->count; column++)
        width += type_width(schema->types[column]);
    return rows * width + long_bytes;
}

bool block_read(const Block *block, const Schema *schema, Arena *scratch, Batch *batch, Error *err)
{
    const char *bytes = block_bytes(block, scratch, err);
    if (!bytes)
        return false;
    *batch = block_view((BlockRows){ bytes, block->rows, 0, block->rows, NULL }, schema->types, schema->count,
                        scratch);
    return true;
}
