#include "runtime/join/ranges.h"

#include "base/compare.h"
#include "base/simd.h"
#include "runtime/join/join_table.h"
#include "runtime/pool.h"
#include "runtime/sort/sort.h"

/* Until a row shares its key with this many on average, trying them all is as fast, and keeps their order. */
#define LEAST_CHAIN 24
#define NEAR_PLACES                                                                                          \
    7 /* Where ranges hardly overlap, the candidates are among the last few that start in time. */
#define SAMPLED_CHAINS 64
#define GREATEST_RANK (INT64_MAX - 1) /* The next is for a NULL that matches nothing. */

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

static int64_t turned_rank(const JoinBound *bound, const Vector *column, size_t row)
{
    int64_t rank = bound->right_is_greater ? ~rank_of(column, row) : rank_of(column, row);
    return MIN(rank, GREATEST_RANK);
}

static int64_t right_rank(const JoinTable *table, const JoinBound *bound, size_t row)
{
    const Vector *column = &table->rows.columns[bound->right];
    if (!vector_is_null(column, row))
        return turned_rank(bound, column, row);
    return bound->right_null_passes ? INT64_MIN : bound->left_null_passes ? GREATEST_RANK : INT64_MAX;
}

static int64_t left_rank(const Batch *left, const JoinBound *bound, size_t row)
{
    const Vector *column = &left->columns[bound->left];
    if (!vector_is_null(column, row))
        return turned_rank(bound, column, row);
    return bound->left_null_passes ? GREATEST_RANK : INT64_MIN;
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

/* The arrays are indexed by row, from 1. */
typedef struct Ranking {
    JoinTable *table;
    RangeIndex *index;
    int64_t *heads, *ranks[2];
    const uint32_t *sorted;
    uint32_t *head_of_place;
} Ranking;

/* Without a second bound its ranks are all zeros, which every search lets pass. */
static void rank_share(void *context, uint32_t worker)
{
    const Ranking *ranking = context;
    const JoinBounds *bounds = &ranking->table->join->bounds;
    RowRange share = join_table_share(ranking->table, worker);
    for (uint32_t i = 0; i < COUNT_OF(ranking->ranks); i++)
        for (size_t row = share.first; row < share.end; row++)
            ranking->ranks[i][row] =
                i < bounds->count ? right_rank(ranking->table, &bounds->items[i], row) : 0;
}

/* All the random reads, in a loop without branches, so that their cache misses overlap. */
static void place_share(void *context, uint32_t worker)
{
    Ranking ranking = *(const Ranking *)context;
    RangeIndex index = *ranking.index;
    RowRange share = join_table_share(ranking.table, worker);
    for (size_t place = share.first; place < share.end; place++) {
        uint32_t row = index.rows[place] = ranking.sorted[place - 1] + 1;
        index.ranks[place] = ranking.ranks[0][row];
        index.minima[index.leaves + place] = ranking.ranks[1][row];
        ranking.head_of_place[place] = (uint32_t)ranking.heads[row];
    }
}

static void summarise_places(RangeIndex *index, const uint32_t *head_of_place, uint32_t count)
{
    int64_t *minima = index->minima;
    for (size_t node = index->leaves - 1; node; node--)
        minima[node] = MIN(minima[2 * node], minima[2 * node + 1]);
    for (uint32_t place = 1; place <= count;) {
        uint32_t head = head_of_place[place];
        index->starts[head] = place;
        for (int64_t record = INT64_MIN; place <= count && head_of_place[place] == head; place++)
            index->records[place] = record = MAX(record, ~minima[index->leaves + place]);
        index->ends[head] = place;
    }
}

/* Only the elements that no place or key will set are cleared. */
static RangeIndex *new_index(Arena *arena, size_t count)
{
    RangeIndex *index = ARENA_RAW(arena, RangeIndex, 1);
    size_t leaves = (size_t)1 << bit_width(count);
    *index = (RangeIndex){ .rows = ARENA_RAW(arena, uint32_t, count + 1),
                           .starts = ARENA_RAW(arena, uint32_t, count + 1),
                           .ends = ARENA_RAW(arena, uint32_t, count + 1),
                           .ranks = ARENA_RAW(arena, int64_t, count + 2),
                           .records = ARENA_RAW(arena, int64_t, count + 2),
                           .minima = ARENA_RAW(arena, int64_t, 2 * leaves),
                           .leaves = leaves };
    index->starts[0] = index->ends[0] = 0;
    index->ranks[0] = index->ranks[count + 1] = index->records[0] = index->records[count + 1] = 0;
    index->minima[leaves] = 0;
    memset(index->minima + leaves + count + 1, 0, (leaves - count - 1) * sizeof(int64_t));
    return index;
}

static const RangeIndex *build_index(JoinTable *table, int64_t *heads, Arena *scratch)
{
    uint32_t count = table->rows.count;
    Ranking ranking = { table,
                        new_index(&table->arena, count),
                        heads,
                        { ARENA_RAW(scratch, int64_t, count + 1), ARENA_RAW(scratch, int64_t, count + 1) },
                        .head_of_place = ARENA_RAW(scratch, uint32_t, count + 1) };
    pool_run(table->worker_count, rank_share, &ranking);
    KeyColumn keys[] = { { .vector = { .type = TYPE(TYPE_BIGINT), .values = heads + 1 } },
                         { .vector = { .type = TYPE(TYPE_BIGINT), .values = ranking.ranks[0] + 1 } } };
    ranking.sorted = sort_rows(scratch, (Keys){ keys, COUNT_OF(keys) }, count);
    pool_run(table->worker_count, place_share, &ranking);
    summarise_places(ranking.index, ranking.head_of_place, count);
    return ranking.index;
}

/* Without bounds, it only lays each key's rows side by side, in their order. */
static const RangeIndex *unroll_chains(JoinTable *table, const int64_t *heads, const uint32_t *lengths)
{
    size_t count = table->rows.count;
    RangeIndex *index = ARENA_NEW(&table->arena, RangeIndex, 1);
    index->rows = ARENA_RAW(&table->arena, uint32_t, count + 1);
    index->starts = ARENA_NEW(&table->arena, uint32_t, count + 1);
    index->ends = ARENA_NEW(&table->arena, uint32_t, count + 1);
    for (uint32_t row = 1, place = 1; row <= count; place += lengths[row++]) {
        index->starts[row] = index->ends[row] = place;
        index->rows[index->ends[heads[row]]++] = row;
    }
    return index;
}

/* A guess from a few rows, which spares most joins a pass over the table. */
static bool walks_long_chains(const JoinTable *table)
{
    if (!table->join->keys.count || join_tests_existence(table->join) ||
        table->rows.count <= JOIN_CACHED_ROWS)
        return false;
    uint32_t links = 0;
    for (uint32_t i = 0; i < SAMPLED_CHAINS; i++) {
        uint32_t row = 1 + table->rows.count / SAMPLED_CHAINS * i;
        for (uint32_t walked = 0; walked < LEAST_CHAIN && (row = table->next[row]); walked++)
            links++;
    }
    return links >= SAMPLED_CHAINS * LEAST_CHAIN / 2;
}

const RangeIndex *range_index_new(JoinTable *table)
{
    const Join *join = table->join;
    uint32_t count = table->rows.count;
    if (!table->has_chains || !(join->bounds.count || walks_long_chains(table)))
        return NULL;
    Arena scratch = { 0 };
    int64_t *heads = ARENA_NEW(&scratch, int64_t, count + 1);
    uint32_t *lengths = ARENA_NEW(&scratch, uint32_t, count + 1);
    const RangeIndex *index = NULL;
    if (2 * find_heads(table, heads, lengths) >= (uint64_t)count * LEAST_CHAIN)
        index =
            join->bounds.count ? build_index(table, heads, &scratch) : unroll_chains(table, heads, lengths);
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
    if (!join->bounds.count) {
        for (uint32_t row = 0; row < count; row++) {
            search->ends[row] = index->ends[cursors[row]];
            cursors[row] = index->starts[cursors[row]];
        }
        return;
    }
    int64_t *limits = search->limits;
    for (uint32_t row = 0; row < count; row++) {
        limits[row] = left_rank(left, &join->bounds.items[0], row) + 1;
        lengths[row] = index->ends[cursors[row]] - index->starts[cursors[row]];
        cursors[row] = search->ends[row] = index->starts[cursors[row]];
    }
    pass_values_below(index->ranks, limits, lengths, search->ends, count);
    for (uint32_t row = 0; row < count; row++) {
        limits[row] = ~(join->bounds.count > 1 ? left_rank(left, &join->bounds.items[1], row) : 0);
        uint32_t end = search->ends[row], near = end - MIN(end - cursors[row], NEAR_PLACES);
        cursors[row] = index->records[near] < limits[row] ? near : cursors[row];
        lengths[row] = join->bounds.count > 1 ? end - cursors[row] : 0;
    }
    pass_values_below(index->records, limits, lengths, cursors, count);
    for (uint32_t row = 0; row < count; row++) {
        limits[row] = ~limits[row];
        cursors[row] = cursors[row] < search->ends[row] ? cursors[row] : 0;
        prefetch(&index->minima[index->leaves + cursors[row]]);
        prefetch(&index->rows[cursors[row]]);
    }
}
