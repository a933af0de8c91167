#include "runtime/shuffle/shuffle.h"

#include <math.h>
#include <stdatomic.h>

#include "base/cancel.h"
#include "runtime/pool.h"
#include "runtime/sort/sort.h"
#include "runtime/store/extent.h"

#define MOST_PARTITIONS 2048
#define LEAST_CHUNK_ROWS 8192
#define MOST_SORTED_ROWS (UINT64_C(1) << 20)
#define BYTES_PER_WEIGHT 128
#define ROWS_PER_SLICE 128 /* What a chunk should give each partition, for a block's overhead to vanish. */

uint64_t sortable_rows(const Schema *schema, const Dataset *rows, size_t memory)
{
    uint64_t row_size = decoded_size(schema, 1, rows->long_bytes / MAX(rows->rows, 1)) + SORT_BYTES_PER_ROW;
    return MIN(MAX(memory / row_size, 64), MOST_SORTED_ROWS);
}

/* A very long row, such as a bundle, counts as several. */
static uint64_t row_weight(const Dataset *rows)
{
    return 1 + rows->long_bytes / MAX(rows->rows, 1) / BYTES_PER_WEIGHT;
}

/* Chunks and partitions of the same size keep both as small as they can be: rows = chunks * partitions *
 * slice. */
static uint64_t chunk_rows(const Schema *schema, const Dataset *rows, const TaskContext *task)
{
    uint64_t weight = row_weight(rows),
             balanced = (uint64_t)sqrt((double)(rows->rows * weight) * ROWS_PER_SLICE);
    return MIN(MAX(MAX(balanced, LEAST_CHUNK_ROWS) / weight, 1),
               sortable_rows(schema, rows, task->memory) / 2);
}

uint32_t shuffle_fan_out(const Schema *schema, const Dataset *rows, const TaskContext *task)
{
    uint64_t each = chunk_rows(schema, rows, task);
    uint64_t chunks = rows->rows / each + 1;
    /* The list of blocks cannot spill, so it gets a sixteenth of the budget. */
    uint64_t affordable = task->settings->memory / 16 / sizeof(Block) / chunks;
    uint64_t most = MIN(MIN(affordable, each * row_weight(rows) / 16), MOST_PARTITIONS);
    return (uint32_t)MIN(chunks, MAX(most, 8));
}

typedef struct Chunk {
    Block *blocks;
    size_t count;
    Dataset slices;
    uint16_t *partition_of; /* For each slice. */
} Chunk;

typedef struct Shuffle {
    const Partitioner *partitioner;
    const Settings *settings;
    ARRAY(Chunk) chunks;
    _Atomic uint32_t next_chunk;
    _Atomic uint64_t spilled_bytes;
    atomic_bool failed;
    Error *err;
} Shuffle;

typedef struct Dealer {
    Table table;
    Arena scratch, slice_scratch;
    BlockWriter writer;
    Buffer partition_of;
} Dealer;

uint32_t *rows_by_partition(Arena *arena, const uint16_t *partitions, uint32_t count, uint32_t *ends,
                            uint32_t partition_count)
{
    for (uint32_t row = 0; row < count; row++)
        ends[partitions[row]]++;
    for (uint32_t partition = 0, start = 0; partition < partition_count; partition++) {
        start += ends[partition];
        ends[partition] = start - ends[partition];
    }
    uint32_t *rows = ARENA_RAW(arena, uint32_t, count);
    for (uint32_t row = 0; row < count; row++)
        rows[ends[partitions[row]]++] = row;
    return rows;
}

static bool write_slice(Dealer *dealer, Chunk *chunk, uint16_t partition, const uint32_t *rows,
                        uint32_t count, Error *err)
{
    arena_reset(&dealer->slice_scratch);
    Batch slice = batch_gather(&dealer->slice_scratch, &dealer->table.rows, rows, count);
    bool ok = dataset_append_unflushed(&chunk->slices, &dealer->writer, &slice, err);
    while (dealer->partition_of.size < chunk->slices.count * sizeof partition)
        buffer_append(&dealer->partition_of, &partition, sizeof partition);
    return ok;
}

static bool deal_chunk(const Partitioner *partitioner, Dealer *dealer, Chunk *chunk, Error *err)
{
    if (!cancel_check(err) || !table_load(&dealer->table, partitioner->schema, chunk->blocks, chunk->count,
                                          partitioner->bounds.count, err))
        return false;
    arena_reset(&dealer->scratch);
    const uint16_t *partitions = partitioner_route(partitioner, &dealer->table, &dealer->scratch);
    uint32_t *ends = ARENA_NEW(&dealer->scratch, uint32_t, partitioner->count);
    const uint32_t *rows =
        rows_by_partition(&dealer->scratch, partitions, dealer->table.rows.count, ends, partitioner->count);

    dealer->partition_of.size = 0;
    for (uint32_t partition = 0, at = 0; partition < partitioner->count; partition++)
        for (uint32_t count; (count = MIN(ends[partition] - at, BATCH_ROWS)); at += count)
            if (!write_slice(dealer, chunk, (uint16_t)partition, rows + at, count, err))
                return false;
    size_t size = dealer->partition_of.size;
    chunk->partition_of = memcpy(memory_alloc(size), dealer->partition_of.data, size);
    for (size_t i = 0; i < chunk->count; i++)
        block_release(&chunk->blocks[i]);
    return true;
}

static void deal_chunks(void *context, uint32_t worker)
{
    (void)worker;
    Shuffle *shuffle = context;
    Dealer dealer = { .writer = { .settings = shuffle->settings } };
    Error err;
    bool ok = true;
    for (uint32_t i; ok && !shuffle->failed && (i = shuffle->next_chunk++) < shuffle->chunks.count;)
        ok = deal_chunk(shuffle->partitioner, &dealer, &shuffle->chunks.items[i], &err);
    if (!(ok && block_writer_flush(&dealer.writer, &err)) && !atomic_exchange(&shuffle->failed, true))
        *shuffle->err = err;
    shuffle->spilled_bytes += dealer.writer.spilled_bytes;
    block_writer_close(&dealer.writer);
    table_free(&dealer.table);
    arena_free(&dealer.scratch);
    arena_free(&dealer.slice_scratch);
    buffer_free(&dealer.partition_of);
}

static void collect_slices(Chunk *chunk, Shuffled *result)
{
    if (chunk->partition_of) {
        for (size_t i = 0; i < chunk->slices.count; i++)
            dataset_adopt(&result->partitions[chunk->partition_of[i]], chunk->slices.blocks[i]);
        chunk->slices.count = 0;
    }
    dataset_clear(&chunk->slices);
    memory_free(chunk->partition_of);
}

bool shuffle(Dataset *rows, const Partitioner *partitioner, const TaskContext *task, uint32_t threads,
             Shuffled *result, Error *err)
{
    *result =
        (Shuffled){ .partitions = MEMORY_NEW(Dataset, partitioner->count), .count = partitioner->count };
    if (partitioner->count == 1) {
        dataset_move(result->partitions, rows);
        return true;
    }
    Arena arena = { 0 };
    Shuffle shuffle = { .partitioner = partitioner, .settings = task->settings, .err = err };
    uint64_t each = chunk_rows(partitioner->schema, rows, task);
    for (size_t at = 0, count; at < rows->count; at += count) {
        count = blocks_that_fit(rows->blocks + at, rows->count - at, each, task->memory);
        ARRAY_PUSH(&arena, shuffle.chunks, (Chunk){ .blocks = rows->blocks + at, .count = count });
    }
    pool_run(MIN(threads, shuffle.chunks.count), deal_chunks, &shuffle);
    for (uint32_t i = 0; i < shuffle.chunks.count; i++)
        collect_slices(&shuffle.chunks.items[i], result);
    result->spilled_bytes = shuffle.spilled_bytes;
    dataset_clear(rows);
    arena_free(&arena);
    return !shuffle.failed;
}

void shuffled_free(Shuffled *shuffled)
{
    for (uint32_t i = 0; i < shuffled->count; i++)
        dataset_clear(&shuffled->partitions[i]);
    memory_free(shuffled->partitions);
    *shuffled = (Shuffled){ 0 };
}
