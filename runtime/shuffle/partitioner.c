#include "runtime/shuffle/partitioner.h"

#include "base/compare.h"
#include "runtime/shuffle/bounds.h"
#include "runtime/sort/codes.h"
#include "runtime/sort/sort.h"

#define PICKS_PER_PARTITION 4
#define ROWS_PER_PICK 4

/* Takes a few rows from each of `picks` equal stretches, at a place that no period in the data can follow. */
static bool take_sample(Table *sample, const Schema *schema, const Dataset *rows, uint32_t picks, Error *err)
{
    table_start(sample, schema, picks * ROWS_PER_PICK);
    uint64_t stretch = MAX(1, rows->rows / picks), block_start = 0;
    const Block *block = rows->blocks;
    for (uint64_t pick = 0; pick < MIN(picks, rows->rows); pick++) {
        uint64_t row = pick * stretch + hash_mix(HASH_SEED, pick) % stretch;
        for (; row >= block_start + block->rows; block++)
            block_start += block->rows;
        uint32_t first = (uint32_t)(row - block_start);
        if (!table_add_sample(sample, block, first, MIN(ROWS_PER_PICK, block->rows - first), err))
            return false;
    }
    return true;
}

static Keys ranged_keys(const Partitioner *partitioner, const Batch *rows, Arena *arena)
{
    Keys keys = keys_of(arena, rows, partitioner->keys, partitioner->key_count);
    return keys_scrambled(arena, keys, partitioner->hashed_keys, rows->count);
}

static void choose_bounds(Partitioner *partitioner, Table *sample, uint32_t wanted, bool all_hot)
{
    uint32_t size = sample->rows.count, count = 0;
    Keys keys = ranged_keys(partitioner, &sample->rows, &sample->arena);
    const uint32_t *order = sort_rows(&sample->arena, keys, size);
    uint32_t *chosen = ARENA_RAW(&sample->arena, uint32_t, wanted);
    partitioner->hot = arena_zalloc(&partitioner->arena, wanted);
    for (uint32_t i = 1; i < wanted; i++) {
        uint32_t row = order[(uint64_t)i * size / wanted];
        bool repeats = count && keys_compare(keys, chosen[count - 1], row) == 0;
        if (!repeats)
            chosen[count++] = row;
        partitioner->hot[count - 1] = repeats || all_hot;
    }
    partitioner->bounds = batch_gather(&partitioner->arena, &sample->rows, chosen, count);
    for (uint32_t column = 0; column < sample->rows.width; column++) {
        Vector *vector = &partitioner->bounds.columns[column];
        *vector = vector_copy(&partitioner->arena, vector, count);
    }
    partitioner->count = 2 * count + 1;
}

bool partitioner_sample(Partitioner *partitioner, const Dataset *rows, uint32_t wanted, bool all_hot,
                        Error *err)
{
    partitioner->count = 1;
    if (wanted <= 1 || partitioner->key_count == 0 || rows->rows == 0)
        return true;
    Table sample = { 0 };
    bool ok = take_sample(&sample, partitioner->schema, rows, wanted * PICKS_PER_PARTITION, err);
    if (ok)
        choose_bounds(partitioner, &sample, wanted, all_hot);
    table_free(&sample);
    return ok;
}

/* The rows that are to be routed, followed by the bounds. */
typedef struct Routing {
    const Partitioner *partitioner;
    Keys keys;
    uint32_t first_bound;
    const uint64_t *bound_codes;
    const uint16_t *tie_ends; /* For each bound, the first one with a greater code. */
} Routing;

/* Routes a row whose code equals that of bound `low`, by comparing the keys themselves. */
static uint16_t route_tied_row(const Routing *routing, uint32_t row, uint32_t low)
{
    for (uint32_t high = routing->tie_ends[low]; low < high;) {
        uint32_t middle = (low + high) / 2;
        int order = keys_compare(routing->keys, row, routing->first_bound + middle);
        if (order == 0)
            return (uint16_t)(2 * middle + routing->partitioner->hot[middle]);
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return (uint16_t)(2 * low);
}

/* The table's rows and then the bounds, so that one packing gives codes to both. */
static Batch with_bounds(Table *table, const Batch *bounds, Arena *scratch)
{
    uint32_t *places = ARENA_RAW(scratch, uint32_t, bounds->count);
    for (uint32_t i = 0; i < bounds->count; i++)
        places[i] = table->rows.count + i;
    for (uint32_t column = 0; column < bounds->width; column++)
        vector_scatter(&table->arena, &table->rows.columns[column], table->capacity, &bounds->columns[column],
                       places, bounds->count);
    Batch both = table->rows;
    both.count += bounds->count;
    return both;
}

static void route_by_range(const Partitioner *partitioner, Table *table, Arena *scratch, uint16_t *partitions)
{
    uint32_t count = table->rows.count, bound_count = partitioner->bounds.count;
    Batch both = with_bounds(table, &partitioner->bounds, scratch);
    Keys keys = ranged_keys(partitioner, &both, scratch);
    uint64_t *codes = ARENA_RAW(scratch, uint64_t, both.count + 1);
    Packing packing = pack_codes(keys, (KeyCursor){ 0 }, NULL, both.count, 62, codes,
                                 ARENA_RAW(scratch, uint64_t, both.count));

    const uint64_t *bound_codes = codes + count;
    codes[both.count] = UINT64_MAX;
    uint16_t *tie_ends = ARENA_RAW(scratch, uint16_t, bound_count);
    for (size_t i = bound_count; i-- > 0;)
        tie_ends[i] = bound_codes[i] == bound_codes[i + 1] ? tie_ends[i + 1] : (uint16_t)(i + 1);
    count_bounds_below(bound_codes, bound_count, codes, count, scratch, partitions);
    if (packing.exact && !memchr(partitioner->hot, 1, bound_count)) {
        for (size_t row = 0; row < count; row++)
            partitions[row] *= 2;
        return;
    }

    Routing routing = { partitioner, keys, count, bound_codes, tie_ends };
    for (uint32_t row = 0; row < count; row++) {
        uint16_t below = partitions[row];
        bool tied = bound_codes[below] == codes[row];
        partitions[row] = !packing.exact && tied ? route_tied_row(&routing, row, below)
                                                 : (uint16_t)(2 * below + (tied & partitioner->hot[below]));
    }
}

static void route_by_hash(const Partitioner *partitioner, const Batch *rows, Arena *scratch,
                          uint16_t *partitions)
{
    uint64_t *hashes = ARENA_RAW(scratch, uint64_t, rows->count);
    for (uint32_t row = 0; row < rows->count; row++)
        hashes[row] = HASH_SEED + partitioner->salt;
    for (uint32_t i = 0; i < partitioner->key_count; i++)
        hash_vector(&rows->columns[partitioner->keys[i].column], rows->count, hashes);
    for (uint32_t row = 0; row < rows->count; row++)
        partitions[row] = (uint16_t)((hashes[row] >> 32) * partitioner->count >> 32);
}

uint16_t *partitioner_route(const Partitioner *partitioner, Table *table, Arena *scratch)
{
    uint16_t *partitions = ARENA_RAW(scratch, uint16_t, table->rows.count);
    if (partitioner->by_hash)
        route_by_hash(partitioner, &table->rows, scratch, partitions);
    else
        route_by_range(partitioner, table, scratch, partitions);
    return partitions;
}

void partitioner_free(Partitioner *partitioner)
{
    arena_free(&partitioner->arena);
}
