/* runtime/join/index.c: builds and searches a join table's index. */
#include <stdatomic.h>

#include "base/cancel.h"
#include "base/compare.h"
#include "base/simd.h"
#include "runtime/join/join_table.h"
#include "runtime/pool.h"

#define SLOTS_PER_ROW 3
#define DIRECT_SLOTS_PER_ROW 4
#define DIRECT_SLOTS_ANYWAY 4096
#define FEW_ROWS 12
#define NO_SHARD 0xFF /* For a row whose NULL key matches nothing. */

/* The hash's top bits chose the reducer, and are much the same in all of a table's rows. Its lowest choose
 * the shard, the rest of its low half the slot, and the bits above those are the tag. */
static inline const JoinShard *shard_of(const JoinTable *table, uint64_t hash)
{
    return &table->shards[hash & (table->shard_count - 1)];
}

static inline size_t home_of(const JoinShard *shard, uint64_t hash)
{
    return (uint64_t)(uint32_t)hash * shard->size >> 32;
}

static inline uint32_t tag_of(const JoinTable *table, uint64_t hash)
{
    return (uint32_t)(hash >> 32) << table->row_bits;
}

static inline uint32_t row_of(const JoinTable *table, uint32_t slot)
{
    return slot & ((UINT32_C(1) << table->row_bits) - 1);
}

/* The columns of either side. */
typedef struct KeyRows {
    const Vector *columns;
    bool is_left;
} KeyRows;

static inline const Vector *key_column(KeyRows side, const JoinKey *key)
{
    return &side.columns[side.is_left ? key->left : key->right];
}

static void hash_keys(const Join *join, KeyRows side, uint32_t first, uint32_t count, uint64_t *hashes)
{
    for (uint32_t row = 0; row < count; row++)
        hashes[row] = HASH_SEED;
    for (uint32_t i = 0; i < join->keys.count; i++) {
        Vector slice = vector_slice(key_column(side, &join->keys.items[i]), first);
        hash_vector(&slice, count, hashes);
    }
}

/* NULL equals NULL here: where it must not, the table's rows with NULL keys are in no slot. */
static ALWAYS_INLINE bool values_equal(Storage storage, const Vector *a, size_t i, const Vector *b, size_t j)
{
    if (vector_is_null(a, i) || vector_is_null(b, j))
        return vector_is_null(a, i) && vector_is_null(b, j);
    if (storage == STORAGE_INT64)
        return ((const int64_t *)a->values)[i] == ((const int64_t *)b->values)[j];
    if (storage == STORAGE_TEXT && a->type.id == TYPE_TEXT)
        return text_equal((const Text *)a->values + i, (const Text *)b->values + j);
    return compare_values(a->type, vector_at(a, i), vector_at(b, j)) == 0;
}

static bool keys_equal(const JoinTable *table, KeyRows side, uint32_t row, uint32_t table_row)
{
    for (uint32_t i = 0; i < table->join->keys.count; i++) {
        const JoinKey *key = &table->join->keys.items[i];
        const Vector *column = &table->rows.columns[key->right];
        if (!values_equal(type_storage(column->type), key_column(side, key), row, column, table_row))
            return false;
    }
    return true;
}

/* The slot of the row's key, or else the empty one where it belongs. Without `compares`, a tag
 * is believed. */
static ALWAYS_INLINE uint32_t *seek(const JoinTable *table, uint64_t hash, bool compares, KeyRows side,
                                    uint32_t row)
{
    const JoinShard *shard = shard_of(table, hash);
    uint32_t tag = tag_of(table, hash);
    for (size_t at = home_of(shard, hash);; at = at + 1 == shard->size ? 0 : at + 1) {
        uint32_t slot = shard->slots[at];
        if (!slot || (!((slot ^ tag) >> table->row_bits) &&
                      (!compares || keys_equal(table, side, row, row_of(table, slot)))))
            return &shard->slots[at];
    }
}

static ALWAYS_INLINE void prefetch_home(const JoinTable *table, uint64_t hash)
{
    const JoinShard *shard = shard_of(table, hash);
    prefetch(&shard->slots[home_of(shard, hash)]);
}

SIMD_KERNEL(void, distances,
            (const uint64_t *restrict keys, uint32_t count, uint64_t least, uint64_t range,
             uint32_t *restrict slots),
            (keys, count, least, range, slots))
{
    for (size_t i = 0; i < count; i++)
        slots[i] = (uint32_t)(keys[i] - least < range ? keys[i] - least : range + 1);
}

static void direct_slots(const JoinTable *table, KeyRows side, uint32_t first, uint32_t count,
                         uint32_t *slots)
{
    const JoinKey *key = table->join->keys.items;
    Vector column = vector_slice(key_column(side, key), first);
    distances(column.values, count, table->least, table->range, slots);
    uint32_t null_slot = (uint32_t)table->range + !key->nulls_match;
    for (uint32_t i = 0; column.nulls && i < count; i++)
        slots[i] = column.nulls[i] ? null_slot : slots[i];
}

static ALWAYS_INLINE void compare_column(Storage storage, Vector left, Vector right, const uint32_t *rows,
                                         const uint32_t *first, uint32_t count, uint8_t *differs)
{
    for (uint32_t i = 0; i < count; i++)
        differs[i] |= !values_equal(storage, &left, rows[i], &right, first[rows[i]]);
}

/* Whether the table is so small that comparing with each of its rows beats hashing. */
static bool has_few_short_texts(const JoinTable *table)
{
    if (table->rows.count > FEW_ROWS || table->join->keys.count != 1)
        return false;
    const Vector *key = &table->rows.columns[table->join->keys.items[0].right];
    bool all_short = key->type.id == TYPE_TEXT && !key->nulls;
    for (uint32_t row = 1; all_short && row <= table->rows.count; row++)
        all_short = !text_is_long((const Text *)key->values + row);
    return all_short;
}

SIMD_KERNEL(void, note_equal_texts,
            (const Text *restrict texts, uint32_t count, Text wanted, uint32_t found,
             uint32_t *restrict first),
            (texts, count, wanted, found, first))
{
    for (size_t row = 0; row < count; row++)
        first[row] = (texts[row].words[0] ^ wanted.words[0]) | (texts[row].words[1] ^ wanted.words[1])
                         ? first[row]
                         : found;
}

static void find_among_few(const JoinTable *table, const Batch *left, uint32_t *first)
{
    const JoinKey *key = table->join->keys.items;
    const Vector *mine = &left->columns[key->left];
    const Text *theirs = table->rows.columns[key->right].values;
    memset(first, 0, left->count * sizeof *first);
    for (uint32_t row = table->rows.count; row; row--)
        note_equal_texts(mine->values, left->count, theirs[row], row, first);
    for (uint32_t row = 0; mine->nulls && row < left->count; row++)
        first[row] = mine->nulls[row] ? 0 : first[row];
}

static ALWAYS_INLINE void prefetch_key(const JoinTable *table, uint32_t row)
{
    prefetch(vector_at(&table->rows.columns[table->join->keys.items[0].right], row));
}

/* The second step to a key that is long text, once prefetch_key() has taken the first. */
static ALWAYS_INLINE void prefetch_key_text(const JoinTable *table, uint32_t row)
{
    text_prefetch((const Text *)table->rows.columns[table->join->keys.items[0].right].values + row);
}

/* Each step is a loop of its own, so that its cache misses overlap. */
static void find_hashed(const JoinTable *table, const Batch *left, uint32_t *first)
{
    KeyRows side = { left->columns, true };
    uint64_t hashes[BATCH_ROWS];
    uint32_t rows[BATCH_ROWS + MEMORY_SLACK], count = left->count;
    uint8_t has_tag[BATCH_ROWS + MEMORY_SLACK];
    hash_keys(table->join, side, 0, count, hashes);
    bool is_large = table->rows.count > JOIN_CACHED_ROWS;
    for (uint32_t row = 0; is_large && row < count; row++)
        prefetch_home(table, hashes[row]);
    for (uint32_t row = 0; row < count; row++) {
        first[row] = row_of(table, *seek(table, hashes[row], false, side, row));
        has_tag[row] = first[row] != 0;
    }
    uint32_t found = rows_where(has_tag, count, rows);
    for (uint32_t i = 0; is_large && i < found; i++)
        prefetch_key(table, first[rows[i]]);
    if (is_large && vector_has_long_text(key_column(side, table->join->keys.items), count))
        for (uint32_t i = 0; i < found; i++)
            prefetch_key_text(table, first[rows[i]]);

    uint8_t differs[BATCH_ROWS] = { 0 };
    for (uint32_t i = 0; i < table->join->keys.count; i++) {
        const JoinKey *key = &table->join->keys.items[i];
        Vector mine = left->columns[key->left], theirs = table->rows.columns[key->right];
        Storage storage = type_storage(mine.type);
        if (storage == STORAGE_INT64)
            compare_column(STORAGE_INT64, mine, theirs, rows, first, found, differs);
        else
            compare_column(storage, mine, theirs, rows, first, found, differs);
    }
    for (const uint8_t *flag = differs; (flag = memchr(flag, 1, (size_t)(differs + found - flag))); flag++) {
        uint32_t row = rows[flag - differs];
        first[row] = row_of(table, *seek(table, hashes[row], true, side, row));
    }
}

void join_table_find(const JoinTable *table, const Batch *left, uint32_t *restrict first)
{
    uint32_t count = left->count;
    if (!table->join->keys.count || !table->rows.count) {
        for (uint32_t row = 0; row < count; row++)
            first[row] = table->rows.count > 0;
    } else if (table->is_direct) {
        direct_slots(table, (KeyRows){ left->columns, true }, 0, count, first);
        const uint32_t *slots = table->slots;
        for (uint32_t row = 0; table->rows.count > JOIN_CACHED_ROWS && row < count; row++)
            prefetch(&slots[first[row]]);
        for (uint32_t row = 0; row < count; row++)
            first[row] = slots[first[row]];
    } else if (has_few_short_texts(table)) {
        find_among_few(table, left, first);
    } else {
        find_hashed(table, left, first);
    }
}

typedef struct WorkerSurvey {
    int64_t least, most;
    uint32_t shard_rows[JOIN_MOST_SHARDS];
} WorkerSurvey;

typedef struct Indexing {
    JoinTable *table;
    WorkerSurvey *surveys;
    unsigned direct_shift; /* From a direct slot to its shard. */
    uint8_t *shard_of_row;
    uint32_t *slot_of_row; /* If direct. */
    uint64_t *hashes;      /* If not. */
    bool wants_chains;
    atomic_bool has_chains;
} Indexing;

SIMD_KERNEL(void, find_bounds,
            (const int64_t *keys, const uint8_t *nulls, RowRange share, WorkerSurvey *survey),
            (keys, nulls, share, survey))
{
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t row = share.first; !nulls && row < share.end; row++) { /* Apart, so that it vectorises. */
        least = MIN(least, keys[row]);
        most = MAX(most, keys[row]);
    }
    for (size_t row = share.first; nulls && row < share.end; row++) {
        least = MIN(least, nulls[row] ? INT64_MAX : keys[row]);
        most = MAX(most, nulls[row] ? INT64_MIN : keys[row]);
    }
    survey->least = least;
    survey->most = most;
}

static void survey_bounds(void *context, uint32_t worker)
{
    Indexing *indexing = context;
    const JoinTable *table = indexing->table;
    const Vector *key = &table->rows.columns[table->join->keys.items[0].right];
    find_bounds(key->values, key->nulls, join_table_share(table, worker), &indexing->surveys[worker]);
}

static void choose_direct(Indexing *indexing)
{
    JoinTable *table = indexing->table;
    const Join *join = table->join;
    if (join->keys.count != 1 || type_storage(join->right.types[join->keys.items[0].right]) != STORAGE_INT64)
        return;
    pool_run(table->worker_count, survey_bounds, indexing);
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (uint32_t i = 0; i < table->worker_count; i++) {
        least = MIN(least, indexing->surveys[i].least);
        most = MAX(most, indexing->surveys[i].most);
    }
    uint64_t distance = least > most ? 0 : (uint64_t)most - (uint64_t)least;
    if (distance > MIN((uint64_t)table->rows.count * DIRECT_SLOTS_PER_ROW + DIRECT_SLOTS_ANYWAY, INT32_MAX))
        return;
    table->is_direct = true;
    table->least = (uint64_t)least;
    table->range = distance + 1;
    while ((table->range + 1) >> indexing->direct_shift >= table->shard_count)
        indexing->direct_shift++;
}

static void assign_rows(Indexing *indexing, uint32_t first, uint32_t count, WorkerSurvey *survey)
{
    const JoinTable *table = indexing->table;
    KeyRows side = { table->rows.columns, false };
    uint8_t *restrict shards = indexing->shard_of_row + first;
    if (table->is_direct) {
        uint32_t *slots = indexing->slot_of_row + first;
        unsigned shift = indexing->direct_shift;
        direct_slots(table, side, first, count, slots);
        for (uint32_t i = 0; i < count; i++)
            shards[i] = (uint8_t)((uint64_t)slots[i] >> shift);
    } else {
        uint64_t *hashes = indexing->hashes + first;
        hash_keys(table->join, side, first, count, hashes);
        for (uint32_t i = 0; i < count; i++) {
            shards[i] = (uint8_t)(shard_of(table, hashes[i]) - table->shards);
            survey->shard_rows[shards[i]]++;
        }
    }
    for (uint32_t k = 0; k < table->join->keys.count; k++) {
        const JoinKey *key = &table->join->keys.items[k];
        const uint8_t *nulls = key->nulls_match ? NULL : key_column(side, key)->nulls;
        for (uint32_t i = 0; nulls && i < count; i++)
            shards[i] = nulls[first + i] ? NO_SHARD : shards[i];
    }
}

static void assign_share(void *context, uint32_t worker)
{
    Indexing *indexing = context;
    RowRange share = join_table_share(indexing->table, worker);
    WorkerSurvey survey = { 0 };
    if (indexing->wants_chains)
        memset(indexing->table->next + share.first, 0, (share.end - share.first) * sizeof(uint32_t));
    for (uint32_t first = share.first; first < share.end && !cancel_requested(); first += BATCH_ROWS)
        assign_rows(indexing, first, MIN(share.end - first, BATCH_ROWS), &survey);
    indexing->surveys[worker] = survey;
}

static void make_shards(Indexing *indexing)
{
    JoinTable *table = indexing->table;
    size_t total = 0;
    for (uint32_t i = 0; i < table->shard_count; i++) {
        uint64_t size = 1; /* An empty slot ends every search. */
        for (uint32_t worker = 0; worker < table->worker_count; worker++)
            size += SLOTS_PER_ROW * (uint64_t)indexing->surveys[worker].shard_rows[i];
        if (table->is_direct)
            size = MIN(UINT64_C(1) << indexing->direct_shift, table->range + 2 - total);
        table->shards[i].size = (uint32_t)size;
        total += size;
    }
    uint32_t *slots = table->slots = ARENA_RAW(&table->arena, uint32_t, total);
    for (uint32_t i = 0; i < table->shard_count; slots += table->shards[i++].size)
        table->shards[i].slots = slots;
}

/* Puts each row, from the last, at the head of its key's chain. Returns whether some key had a
 * row already. */
static bool insert_rows(Indexing *indexing, uint32_t base, const uint32_t *rows, uint32_t count)
{
    const JoinTable *table = indexing->table;
    KeyRows side = { table->rows.columns, false };
    bool is_direct = table->is_direct, repeats = false;
    for (uint32_t i = 0; i < count; i++) {
        if (is_direct)
            prefetch(&table->slots[indexing->slot_of_row[base + rows[i]]]);
        else
            prefetch_home(table, indexing->hashes[base + rows[i]]);
    }
    uint32_t rivals[BATCH_ROWS]; /* The rows at home in these rows' slots. */
    for (uint32_t i = 0; !is_direct && i < count; i++) {
        const JoinShard *shard = shard_of(table, indexing->hashes[base + rows[i]]);
        rivals[i] = row_of(table, shard->slots[home_of(shard, indexing->hashes[base + rows[i]])]);
        prefetch_key(table, rivals[i]);
    }
    Vector keys = vector_slice(key_column(side, table->join->keys.items), base);
    if (!is_direct && count && vector_has_long_text(&keys, rows[count - 1]))
        for (uint32_t i = 0; i < count; i++) {
            prefetch_key_text(table, rivals[i]);
            prefetch_key_text(table, base + rows[i]);
        }
    while (count--) {
        uint32_t row = base + rows[count];
        uint32_t *slot = is_direct ? &table->slots[indexing->slot_of_row[row]]
                                   : seek(table, indexing->hashes[row], true, side, row);
        if (*slot && indexing->wants_chains) {
            table->next[row] = row_of(table, *slot);
            repeats = true;
        }
        *slot = is_direct ? row : row | tag_of(table, indexing->hashes[row]);
    }
    return repeats;
}

static void fill_shard(void *context, uint32_t shard)
{
    Indexing *indexing = context;
    const JoinTable *table = indexing->table;
    uint8_t flags[BATCH_ROWS + MEMORY_SLACK];
    uint32_t rows[BATCH_ROWS + MEMORY_SLACK];
    bool repeats = false;
    memset(table->shards[shard].slots, 0, table->shards[shard].size * sizeof(uint32_t));
    for (uint32_t end = table->rows.count + 1, count; end > 1 && !cancel_requested(); end -= count) {
        count = MIN(end - 1, BATCH_ROWS);
        const uint8_t *shards = indexing->shard_of_row + end - count;
        for (uint32_t i = 0; i < count; i++)
            flags[i] = shards[i] == (uint8_t)shard;
        repeats |= insert_rows(indexing, end - count, rows, rows_where(flags, count, rows));
    }
    if (repeats)
        atomic_store_explicit(&indexing->has_chains, true, memory_order_relaxed);
}

/* Without keys, all rows are one chain. */
static void chain_all_rows(JoinTable *table)
{
    uint32_t count = table->rows.count;
    for (uint32_t row = 1; row < count; row++)
        table->next[row] = row + 1;
    table->next[count] = 0;
    table->has_chains = count > 1;
}

bool join_table_index(JoinTable *table, Error *err)
{
    size_t size = table->rows.count + 1;
    Indexing indexing = { table,
                          .wants_chains = table->join->residual || !join_tests_existence(table->join) };
    if (indexing.wants_chains) {
        table->next = ARENA_RAW(&table->arena, uint32_t, size);
        table->next[0] = 0;
    }
    if (!table->join->keys.count || !table->rows.count) {
        if (indexing.wants_chains)
            chain_all_rows(table);
        return true;
    }

    Arena scratch = { 0 };
    table->row_bits = bit_width(table->rows.count);
    table->shard_count = MIN(UINT32_C(1) << (bit_width(table->worker_count) - 1), JOIN_MOST_SHARDS);
    indexing.surveys = ARENA_NEW(&scratch, WorkerSurvey, table->worker_count);
    choose_direct(&indexing);
    indexing.shard_of_row = arena_alloc(&scratch, size);
    if (table->is_direct)
        indexing.slot_of_row = ARENA_RAW(&scratch, uint32_t, size);
    else
        indexing.hashes = ARENA_RAW(&scratch, uint64_t, size);
    pool_run(table->worker_count, assign_share, &indexing);
    make_shards(&indexing);
    pool_run(table->shard_count, fill_shard, &indexing);
    table->has_chains = indexing.has_chains;
    arena_free(&scratch);
    return cancel_check(err);
}
