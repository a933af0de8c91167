#include "runtime/join/ranges.h"

#include "base/compare.h"
#include "base/simd.h"
#include "runtime/join/join_table.h"
#include "runtime/sort/sort.h"

/* Until a row shares its key with this many on average, trying them all is as fast, and keeps their order. */
#define LEAST_CHAIN 24

static int64_t clamped(Int128 value)
{
    return (int64_t)MAX(INT64_MIN, MIN(value, INT64_MAX));
}

static int64_t signed_rank(uint64_t rank)
{
    return (int64_t)(rank ^ UINT64_C(1) << 63);
}

static int64_t rank_of(const Vector *column, size_t row)
{
    switch (type_storage(column->type)) {
    case STORAGE_BYTE:
        return ((const uint8_t *)column->values)[row];
    case STORAGE_INT64:
        return ((const int64_t *)column->values)[row];
    case STORAGE_INT128:
        return clamped(((const Int128 *)column->values)[row]);
    case STORAGE_DOUBLE:
        return signed_rank(double_rank(((const double *)column->values)[row]));
    case STORAGE_INTERVAL:
        return clamped(interval_length(((const Interval *)column->values)[row]));
    default:
        return signed_rank(__builtin_bswap64(load_word(text_data((const Text *)column->values + row))));
    }
}

/* Below INT64_MAX, which is for a NULL that matches nothing. */
static int64_t turned_rank(const JoinBound *bound, const Vector *column, size_t row)
{
    int64_t rank = bound->right_is_greater ? ~rank_of(column, row) : rank_of(column, row);
    return MIN(rank, INT64_MAX - 1);
}

static int64_t right_rank(const JoinTable *table, const JoinBound *bound, size_t row)
{
    const Vector *column = &table->rows.columns[bound->right];
    if (vector_is_null(column, row))
        return bound->null_passes ? INT64_MIN : INT64_MAX;
    return turned_rank(bound, column, row);
}

static int64_t left_rank(const Batch *left, const JoinBound *bound, size_t row)
{
    const Vector *column = &left->columns[bound->left];
    return vector_is_null(column, row) ? INT64_MIN : turned_rank(bound, column, row);
}

/* Gives each row the first row of its chain, and returns how many pairs of rows share a chain. */
static uint64_t find_heads(const JoinTable *table, int64_t *heads, uint32_t *lengths)
{
    uint64_t pairs = 0;
    for (uint32_t row = 1; row <= table->rows.count; row++) {
        heads[row] = heads[row] ? heads[row] : row;
        heads[table->next[row]] = heads[row];
        pairs += lengths[heads[row]]++;
    }
    heads[0] = 0;
    return pairs;
}

static void sort_chains(JoinTable *table, RangeIndex *index, int64_t *heads, Arena *scratch)
{
    uint32_t count = table->rows.count;
    int64_t *ranks = ARENA_RAW(scratch, int64_t, count + 1);
    for (uint32_t row = 1; row <= count; row++)
        ranks[row] = right_rank(table, &table->join->bounds.items[0], row);
    KeyColumn keys[] = { { .vector = { .type = TYPE(TYPE_BIGINT), .values = heads + 1 } },
                         { .vector = { .type = TYPE(TYPE_BIGINT), .values = ranks + 1 } } };
    const uint32_t *sorted = sort_rows(scratch, (Keys){ keys, COUNT_OF(keys) }, count);
    index->rows = ARENA_NEW(&table->arena, uint32_t, count + 1);
    index->ranks = ARENA_NEW(&table->arena, int64_t, count + 2);
    index->starts = ARENA_NEW(&table->arena, uint32_t, count + 1);
    index->ends = ARENA_NEW(&table->arena, uint32_t, count + 1);
    for (uint32_t place = 1; place <= count; place++) {
        uint32_t row = index->rows[place] = sorted[place - 1] + 1;
        index->ranks[place] = ranks[row];
        if (!index->starts[heads[row]])
            index->starts[heads[row]] = place;
        index->ends[heads[row]] = place + 1;
    }
}

/* Without a second bound the tree is all zeros, which every search lets pass. */
static void grow_tree(JoinTable *table, RangeIndex *index, const int64_t *heads)
{
    const Join *join = table->join;
    index->leaves = (size_t)1 << bit_width(table->rows.count);
    int64_t *minima = index->minima = ARENA_NEW(&table->arena, int64_t, 2 * index->leaves);
    for (uint32_t place = 1; join->bounds.count > 1 && place <= table->rows.count; place++)
        minima[index->leaves + place] = right_rank(table, &join->bounds.items[1], index->rows[place]);
    for (size_t node = index->leaves - 1; node; node--)
        minima[node] = MIN(minima[2 * node], minima[2 * node + 1]);
    int64_t *records = index->records = ARENA_NEW(&table->arena, int64_t, table->rows.count + 2);
    for (uint32_t place = 1; place <= table->rows.count; place++) {
        int64_t own = ~minima[index->leaves + place];
        records[place] =
            heads[index->rows[place]] == heads[index->rows[place - 1]] ? MAX(own, records[place - 1]) : own;
    }
}

const RangeIndex *range_index_new(JoinTable *table)
{
    uint32_t count = table->rows.count;
    if (!table->join->bounds.count || !table->has_chains)
        return NULL;
    Arena scratch = { 0 };
    RangeIndex *index = NULL;
    int64_t *heads = ARENA_NEW(&scratch, int64_t, count + 1);
    if (2 * find_heads(table, heads, ARENA_NEW(&scratch, uint32_t, count + 1)) >=
        (uint64_t)count * LEAST_CHAIN) {
        index = ARENA_NEW(&table->arena, RangeIndex, 1);
        sort_chains(table, index, heads, &scratch);
        grow_tree(table, index, heads);
    }
    arena_free(&scratch);
    return index;
}

/* Moves each place past those of the next `lengths` ascending values that are below its limit. All the binary
 * searches advance together, so that their cache misses overlap. */
SIMD_KERNEL(void, pass_values_below,
            (const int64_t *restrict values, const int64_t *restrict limits, uint32_t *restrict lengths,
             uint32_t *restrict places, uint32_t count),
            (values, limits, lengths, places, count))
{
    for (uint32_t any = 1; any;) {
        any = 0;
        for (size_t row = 0; row < count; row++) {
            uint32_t half = lengths[row] / 2, step = lengths[row] - half;
            places[row] += step & -(uint32_t)(values[places[row] + step - (step != 0)] < limits[row]);
            any |= lengths[row] = half;
        }
    }
}

void range_search_start(const JoinTable *table, const Batch *left, uint32_t *cursors, RangeSearch *search)
{
    const RangeIndex *index = table->ranges;
    const Join *join = table->join;
    uint32_t lengths[BATCH_ROWS], count = left->count;
    int64_t *limits = search->limits;
    for (uint32_t row = 0; row < count; row++) {
        limits[row] = left_rank(left, &join->bounds.items[0], row) + 1;
        lengths[row] = index->ends[cursors[row]] - index->starts[cursors[row]];
        cursors[row] = search->ends[row] = index->starts[cursors[row]];
    }
    pass_values_below(index->ranks, limits, lengths, search->ends, count);
    for (uint32_t row = 0; row < count; row++) {
        limits[row] = ~(join->bounds.count > 1 ? left_rank(left, &join->bounds.items[1], row) : 0);
        lengths[row] = join->bounds.count > 1 ? search->ends[row] - cursors[row] : 0;
    }
    pass_values_below(index->records, limits, lengths, cursors, count);
    for (uint32_t row = 0; row < count; row++) {
        limits[row] = ~limits[row];
        cursors[row] = cursors[row] < search->ends[row] ? cursors[row] : 0;
        prefetch(&index->minima[index->leaves + cursors[row]]);
        prefetch(&index->rows[cursors[row]]);
    }
}
