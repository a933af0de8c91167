/* runtime/join/load.c: decodes blocks into a join table, each worker an equal share of the rows. */
#include <stdatomic.h>

#include "base/cancel.h"
#include "runtime/join/join_table.h"
#include "runtime/pool.h"
#include "runtime/store/block.h"
#include "runtime/store/extent.h"

#define ROWS_PER_WORKER 32768 /* Fewer are not worth waking a thread for. */

typedef struct Loading {
    JoinTable *table;
    Lot lot;
    atomic_bool *has_nulls; /* For each column. */
    Error *errors;          /* For each worker. */
} Loading;

/* Decodes some rows of a block to the table, from row `at` on. */
static void place_rows(Loading *loading, BlockRows rows, uint32_t at, Arena *scratch)
{
    const Batch *table = &loading->table->rows;
    Batch target = batch_slice(scratch, table, at, 0);
    for (uint32_t i = 0; i < target.width; i++)
        target.columns[i].nulls = NULL;
    block_decode(rows, &target, rows.count, scratch);
    for (uint32_t i = 0; i < target.width; i++) {
        uint8_t *nulls = table->columns[i].nulls + at;
        if (!target.columns[i].nulls) {
            memset(nulls, 0, rows.count);
            continue;
        }
        memcpy(nulls, target.columns[i].nulls, rows.count);
        atomic_store_explicit(&loading->has_nulls[i], true, memory_order_relaxed);
    }
}

static void load_share(void *context, uint32_t worker)
{
    Loading *loading = context;
    JoinTable *table = loading->table;
    Error *err = &loading->errors[worker];
    RowRange share = join_table_share(table, worker);
    const Block *block = loading->lot.blocks;
    uint32_t skip = loading->lot.skip + share.first - 1;
    Arena scratch = { 0 };
    for (uint32_t at = share.first; at < share.end && cancel_check(err); block++, skip = 0) {
        for (; skip >= block->rows; block++)
            skip -= block->rows;
        arena_reset(&scratch);
        const char *bytes =
            block_bytes(block, block->long_bytes ? &table->spilled_text[worker] : &scratch, err);
        if (!bytes)
            break;
        uint32_t count = MIN(block->rows - skip, share.end - at);
        place_rows(loading, (BlockRows){ bytes, block->rows, skip, count, NULL }, at, &scratch);
        at += count;
    }
    arena_free(&scratch);
}

static JoinTable *new_table(const Join *join, uint32_t rows, uint32_t threads)
{
    JoinTable *table = MEMORY_NEW(JoinTable, 1);
    table->join = join;
    table->worker_count = MAX(1, MIN(threads, rows / ROWS_PER_WORKER));
    table->spilled_text = ARENA_NEW(&table->arena, Arena, table->worker_count);
    table->rows = batch_new(&table->arena, join->right.count, rows);
    for (uint32_t i = 0; i < join->right.count; i++) {
        Vector *column = &table->rows.columns[i];
        *column = vector_new(&table->arena, join->right.types[i], rows + 1);
        memset(column->values, 0, type_width(column->type));
        column->nulls = arena_alloc(&table->arena, rows + 1);
        column->nulls[0] = 1;
    }
    return table;
}

JoinTable *join_table_load(const Join *join, Lot lot, uint32_t threads, Error *err)
{
    JoinTable *table = new_table(join, lot.rows, threads);
    Loading loading = { table, lot, ARENA_NEW(&table->arena, atomic_bool, join->right.count),
                        ARENA_NEW(&table->arena, Error, table->worker_count) };
    pool_run(table->worker_count, load_share, &loading);
    for (uint32_t i = 0; i < join->right.count; i++)
        if (!loading.has_nulls[i])
            table->rows.columns[i].nulls = NULL;

    bool ok = true;
    for (uint32_t i = 0; ok && i < table->worker_count; i++) {
        ok = loading.errors[i].kind == ERR_NONE;
        if (!ok)
            *err = loading.errors[i];
    }
    if (!ok || !join_table_index(table, err)) {
        join_table_free(table);
        return NULL;
    }
    table->ranges = range_index_new(table);
    return table;
}

uint64_t join_count_rows(const Block *blocks, size_t count)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += blocks[i].rows;
    return rows;
}

JoinTable *join_table_build(const Join *join, const Block *blocks, size_t block_count, uint32_t threads,
                            Error *err)
{
    uint64_t rows = join_count_rows(blocks, block_count);
    if (rows <= JOIN_MOST_ROWS)
        return join_table_load(join, (Lot){ blocks, 0, (uint32_t)rows }, threads, err);
    error_set(err, ERR_DATA, join->span, "a broadcast table cannot hold more than %u rows", JOIN_MOST_ROWS);
    error_hint(err, "Lower --memory, so that the join is made by reducers.");
    return NULL;
}

/* Unmapping 50 MB takes one thread 7 ms, while the others would stand idle. */
static void return_share(void *context, uint32_t worker)
{
    const JoinTable *table = context;
    arena_return_pages(&table->arena, worker, table->worker_count);
}

void join_table_free(JoinTable *table)
{
    if (!table)
        return;
    for (uint32_t i = 0; i < table->worker_count; i++)
        arena_free(&table->spilled_text[i]);
    if (table->worker_count > 1)
        pool_run(table->worker_count, return_share, table);
    arena_free(&table->arena);
    memory_free(table);
}
