#include "runtime/store/table.h"

#include "base/cancel.h"
#include "runtime/store/block.h"
#include "runtime/store/extent.h"

void table_start(Table *table, const Schema *schema, uint32_t capacity)
{
    arena_reset(&table->arena);
    table->capacity = capacity;
    table->rows = batch_new(&table->arena, schema->count, 0);
    for (uint32_t column = 0; column < schema->count; column++)
        table->rows.columns[column] = vector_new(&table->arena, schema->types[column], capacity);
}

/* Blocks of one partition lie far apart, where the hardware's prefetcher does not look. */
static void prefetch_block(const Block *block)
{
    const char *bytes = block_in_memory(block);
    for (size_t at = 0; bytes && at < MIN(block->size, 32 * KIB); at += 64)
        prefetch(bytes + at);
}

bool table_load(Table *table, const Schema *schema, const Block *blocks, size_t count, uint32_t spare,
                Error *err)
{
    uint32_t capacity = spare;
    for (size_t i = 0; i < count; i++)
        capacity += blocks[i].rows;
    table_start(table, schema, capacity);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count)
            prefetch_block(&blocks[i + 1]);
        arena_reset(&table->spilled);
        const char *bytes =
            block_bytes(&blocks[i], blocks[i].long_bytes ? &table->arena : &table->spilled, err);
        if (!bytes)
            return false;
        block_decode((BlockRows){ bytes, blocks[i].rows, 0, blocks[i].rows, table->columns }, &table->rows,
                     capacity, &table->arena);
    }
    return true;
}

bool table_add_sample(Table *table, const Block *block, uint32_t first, uint32_t count, Error *err)
{
    arena_reset(&table->spilled);
    const char *bytes = block_bytes(block, &table->spilled, err);
    if (!bytes)
        return false;
    block_decode((BlockRows){ bytes, block->rows, first, count, NULL }, &table->rows, table->capacity,
                 &table->arena);
    for (uint32_t column = 0; block->long_bytes && column < table->rows.width; column++) {
        Text *texts = table->rows.columns[column].values;
        if (type_storage(table->rows.columns[column].type) != STORAGE_TEXT)
            continue;
        for (uint32_t row = table->rows.count - count; row < table->rows.count; row++)
            texts[row] = text_keep(&table->arena, &texts[row]);
    }
    return true;
}

void table_free(Table *table)
{
    arena_free(&table->arena);
    arena_free(&table->spilled);
}

size_t blocks_that_fit(const Block *blocks, size_t count, uint64_t rows, uint64_t long_bytes)
{
    uint64_t total_rows = 0, total_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        total_rows += blocks[i].rows;
        total_bytes += blocks[i].long_bytes;
        if (i > 0 && (total_rows > rows || total_bytes > long_bytes))
            return i;
    }
    return count;
}

/* The next block's chosen columns, and the offsets of the one after it. */
static void prefetch_columns(const Block *blocks, size_t count, const uint32_t *columns, uint32_t width)
{
    if (count > 1 && block_in_memory(&blocks[1]))
        prefetch(block_in_memory(&blocks[1]));
    if (count > 0 && block_in_memory(blocks))
        block_prefetch(block_in_memory(blocks), columns, width);
}

static bool table_view(Table *table, const Schema *schema, const Block *block, Error *err)
{
    arena_reset(&table->arena);
    const char *bytes = block_bytes(block, &table->arena, err);
    if (!bytes)
        return false;
    table->capacity = block->rows;
    table->rows = block_view((BlockRows){ bytes, block->rows, 0, block->rows, table->columns }, schema->types,
                             schema->count, &table->arena);
    return true;
}

bool blocks_push(const Block *blocks, size_t count, const Schema *schema, Table *scratch, Stage *next,
                 Error *err)
{
    for (size_t at = 0, taken; at < count; at += taken) {
        taken = blocks_that_fit(blocks + at, count - at, BATCH_ROWS, MIB);
        if (!cancel_check(err) || !(taken == 1 ? table_view(scratch, schema, blocks + at, err)
                                               : table_load(scratch, schema, blocks + at, taken, 0, err)))
            return false;
        if (scratch->columns)
            prefetch_columns(blocks + at + taken, count - at - taken, scratch->columns, schema->count);
        if (!next->push(next, &scratch->rows, err))
            return false;
    }
    return true;
}
