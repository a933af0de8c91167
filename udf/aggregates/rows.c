#include "udf/aggregates/rows.h"

#include "udf/aggregates/rank.h"

#define INSERTION_RUN 8
#define PREFETCH_ROWS 32

typedef struct SortEntry {
    uint64_t prefix; /* Orders as the first key does, but may tie where that does not. */
    uint32_t row;
} SortEntry;

typedef struct RowOrder {
    const Vector *keys;
    const SortOrder *orders;
    uint32_t key_count;
    bool prefix_decides;
} RowOrder;

static int compare_cells(const Vector *key, SortOrder order, uint32_t a, uint32_t b)
{
    int a_null = vector_is_null(key, a), b_null = vector_is_null(key, b);
    if (a_null || b_null)
        return order.nulls_first ? b_null - a_null : a_null - b_null;
    const Text *texts = key->values;
    int sign = key->type.id == TYPE_TEXT ? text_compare(&texts[a], &texts[b])
                                         : compare_values(key->type, vector_at(key, a), vector_at(key, b));
    return order.descending ? -sign : sign;
}

static bool row_precedes(const RowOrder *order, uint32_t a, uint32_t b)
{
    int sign = 0;
    for (uint32_t key = 0; sign == 0 && key < order->key_count; key++)
        sign = compare_cells(&order->keys[key], order->orders[key], a, b);
    return sign < 0;
}

static ALWAYS_INLINE bool precedes(const RowOrder *order, const SortEntry *a, const SortEntry *b)
{
    if (!order->prefix_decides && a->prefix == b->prefix)
        return row_precedes(order, a->row, b->row);
    return a->prefix < b->prefix;
}

static uint64_t prefix_of(const Vector *key, SortOrder order, uint32_t row)
{
    if (vector_is_null(key, row))
        return order.nulls_first ? 0 : UINT64_MAX;
    uint64_t prefix = 0;
    if (type_has_rank(key->type)) {
        prefix = rank_of_word(((const uint64_t *)key->values)[row], key->type.id == TYPE_DOUBLE);
    } else if (key->type.id == TYPE_TEXT) {
        const Text *text = (const Text *)key->values + row;
        prefix = __builtin_bswap64(text_is_long(text) ? load_word(text->pointer) : text->words[0]);
    }
    return order.descending ? ~prefix : prefix;
}

static void insertion_sort(const RowOrder *order, SortEntry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        SortEntry entry = entries[i];
        size_t at = i;
        for (; at > 0 && precedes(order, &entry, &entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static void merge_runs(RowOrder order, const SortEntry *left, size_t middle, size_t count, SortEntry *out)
{
    const SortEntry *left_end = left + middle, *right = left_end, *right_end = left + count;
    while (left < left_end && right < right_end) {
        bool take_right = precedes(&order, right, left);
        *out++ = *(take_right ? right : left);
        right += take_right;
        left += !take_right;
    }
    out = mempcpy(out, left, (size_t)(left_end - left) * sizeof *out);
    memcpy(out, right, (size_t)(right_end - right) * sizeof *out);
}

void rows_sort(Arena *arena, const Vector *keys, const SortOrder *orders, uint32_t key_count, uint32_t *rows,
               uint32_t count)
{
    RowOrder order = { keys, orders, key_count, key_count == 1 && type_has_rank(keys->type) && !keys->nulls };
    SortEntry *entries = ARENA_RAW(arena, SortEntry, count), *merged = ARENA_RAW(arena, SortEntry, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (SortEntry){ prefix_of(keys, orders[0], rows[i]), rows[i] };
    for (size_t at = 0; at < count; at += INSERTION_RUN)
        insertion_sort(&order, entries + at, MIN(INSERTION_RUN, count - at));
    for (size_t run = INSERTION_RUN; run < count; run *= 2) {
        for (size_t at = 0; at < count; at += 2 * run)
            merge_runs(order, entries + at, MIN(run, count - at), MIN(2 * run, count - at), merged + at);
        SortEntry *spare = entries;
        entries = merged;
        merged = spare;
    }
    for (size_t i = 0; i < count; i++)
        rows[i] = entries[i].row;
}

uint32_t *rows_numbered(Arena *arena, uint32_t count)
{
    uint32_t *rows = ARENA_RAW(arena, uint32_t, count);
    for (uint32_t row = 0; row < count; row++)
        rows[row] = row;
    return rows;
}

uint32_t *rows_ascending(Arena *arena, const Vector *values, uint32_t count)
{
    uint32_t *rows = rows_numbered(arena, count);
    rows_sort(arena, values, &(SortOrder){ 0 }, 1, rows, count);
    return rows;
}

static const uint64_t *hash_rows(Arena *arena, const Vector *columns, uint32_t width, uint32_t count)
{
    uint64_t *hashes = ARENA_RAW(arena, uint64_t, count);
    for (size_t row = 0; row < count; row++)
        hashes[row] = HASH_SEED;
    for (uint32_t at = 0; at < count; at += BATCH_ROWS) {
        for (uint32_t column = 0; column < width; column++) {
            Vector slice = vector_slice(&columns[column], at);
            hash_vector(&slice, MIN(BATCH_ROWS, count - at), hashes + at);
        }
    }
    return hashes;
}

static ALWAYS_INLINE bool rows_match(const Vector *columns, uint32_t width, uint32_t a, uint32_t b)
{
    for (const Vector *column = columns; column < columns + width; column++) {
        const uint64_t *words = column->values;
        bool same_word = !column->nulls && type_has_rank(column->type) && words[a] == words[b];
        if (!same_word && compare_cells(column, (SortOrder){ 0 }, a, b) != 0)
            return false;
    }
    return true;
}

RowKinds rows_classify(Arena *arena, const Vector *columns, uint32_t width, uint32_t count)
{
    RowKinds kinds = { 0, ARENA_RAW(arena, uint32_t, count), ARENA_RAW(arena, uint32_t, count) };
    const uint64_t *hashes = hash_rows(arena, columns, width, count);
    unsigned bits = bit_width(count) + 1;
    size_t mask = ((size_t)1 << bits) - 1;
    uint32_t *slots = ARENA_NEW(arena, uint32_t, mask + 1); /* A kind's first row plus 1, or 0. */
    for (uint32_t row = 0; row < count; row++) {
        prefetch(&slots[hashes[MIN(row + PREFETCH_ROWS, count - 1)] >> (64 - bits)]);
        size_t slot = hashes[row] >> (64 - bits);
        while (slots[slot] &&
               !(hashes[slots[slot] - 1] == hashes[row] && rows_match(columns, width, slots[slot] - 1, row)))
            slot = (slot + 1) & mask;
        if (slots[slot]) {
            kinds.kind_of[row] = kinds.kind_of[slots[slot] - 1];
            continue;
        }
        slots[slot] = row + 1;
        kinds.first_row[kinds.count] = row;
        kinds.kind_of[row] = kinds.count++;
    }
    return kinds;
}
