#include "runtime/group/key_table.h"

#include "base/simd.h"
#include "runtime/group/key_layout.h"

#define FIRST_SLOT_BITS 8
#define SPARSE_SLOT_BITS 17 /* Up to here slots are cheap, and kept an eighth full: keys seldom collide. */
#define UNROLLED_WIDTH 4
#define PREFETCH_AHEAD 48

struct KeyTable {
    const Job *job;
    KeyLayout layout;
    uint32_t count;
    unsigned slot_bits;
    /* A key's number, or 0 if free. So a free slot also stands for the first key, which has no other. */
    uint32_t *slots;
    Buffer keys; /* By number. */
    TextPool texts;
    Arena arena, scratch;
};

/* Unlike hash_mix(), these vectorise. */
static ALWAYS_INLINE uint64_t stir(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static ALWAYS_INLINE uint32_t home_of(uint64_t hash, unsigned slot_bits)
{
    return (uint32_t)(hash * UINT64_C(0xD6E8FEB86659FD93) >> (64 - slot_bits));
}

SIMD_KERNEL(void, find_homes,
            (KeyPlanes planes, size_t width, size_t count, unsigned slot_bits, uint32_t *restrict homes),
            (planes, width, count, slot_bits, homes))
{
    static const uint64_t zeros[BATCH_ROWS];
    uint64_t stirred[BATCH_ROWS];
    const uint64_t *hashes = zeros;
    for (size_t word = 0; word + 1 < width; word++, hashes = stirred)
        for (size_t i = 0; i < count; i++)
            stirred[i] = stir(hashes[i], planes[word][i]);
    for (size_t i = 0; i < count; i++)
        homes[i] = home_of(stir(hashes[i], planes[width - 1][i]), slot_bits);
}

static void rebuild_slots(KeyTable *table, unsigned slot_bits)
{
    memory_free(table->slots);
    uint32_t *slots = table->slots = MEMORY_NEW(uint32_t, (size_t)1 << slot_bits), homes[BATCH_ROWS];
    table->slot_bits = slot_bits;
    size_t width = table->layout.width, mask = ((size_t)1 << slot_bits) - 1;
    for (uint32_t first = 1; first < table->count; first += BATCH_ROWS) {
        const uint64_t *key = (const uint64_t *)table->keys.data + first * width;
        uint32_t count = MIN(table->count - first, BATCH_ROWS);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t hash = 0;
            for (size_t word = 0; word < width; word++)
                hash = stir(hash, *key++);
            homes[i] = home_of(hash, slot_bits);
            prefetch(&slots[homes[i]]);
        }
        for (uint32_t i = 0; i < count; i++) {
            size_t at = homes[i];
            while (slots[at])
                at = (at + 1) & mask;
            slots[at] = first + i;
        }
    }
}

void key_table_clear(KeyTable *table)
{
    table->count = 0;
    buffer_free(&table->keys);
    text_pool_free(&table->texts);
    rebuild_slots(table, FIRST_SLOT_BITS);
}

KeyTable *key_table_new(const Job *job)
{
    KeyTable *table = MEMORY_NEW(KeyTable, 1);
    table->job = job;
    table->layout = key_layout_new(&table->arena, job);
    key_table_clear(table);
    return table;
}

static ALWAYS_INLINE void append_key(Buffer *keys, KeyPlanes planes, size_t width, size_t row)
{
    uint64_t *key = (uint64_t *)buffer_reserve(keys, width * sizeof *key);
    for (size_t word = 0; word < width; word++)
        key[word] = planes[word][row];
    keys->size += width * sizeof *key;
}

/* Writes every key again, in a layout that also fits `coming`. */
static void widen(KeyTable *table, const Vector *coming, uint32_t coming_count)
{
    KeyLayout wider = key_layout_widen(&table->arena, &table->layout, coming, coming_count);
    Buffer keys = { 0 };
    Arena scratch = { 0 };
    for (uint32_t first = 0; first < table->count; first += BATCH_ROWS) {
        arena_reset(&scratch);
        uint32_t count = MIN(table->count - first, BATCH_ROWS);
        Vector *vectors = ARENA_RAW(&scratch, Vector, wider.key_count);
        key_table_read(table, first, count, &scratch, vectors);
        KeyPlanes planes = key_layout_pack(&wider, vectors, count, &table->texts, &scratch);
        for (uint32_t row = 0; row < count; row++)
            append_key(&keys, planes, wider.width, row);
    }
    arena_free(&scratch);
    buffer_free(&table->keys);
    table->keys = keys;
    table->layout = wider;
    rebuild_slots(table, table->slot_bits);
}

static KeyPlanes pack_keys(KeyTable *table, const Batch *batch)
{
    arena_reset(&table->scratch);
    Vector *keys = ARENA_RAW(&table->scratch, Vector, table->layout.key_count);
    for (uint32_t key = 0; key < table->layout.key_count; key++)
        keys[key] = batch->columns[table->job->comparator.items[key].column];
    KeyPlanes planes;
    while (!(planes = key_layout_pack(&table->layout, keys, batch->count, &table->texts, &table->scratch)))
        widen(table, keys, batch->count);
    return planes;
}

static void make_room(KeyTable *table, uint32_t extra)
{
    unsigned bits = table->slot_bits;
    while ((size_t)table->count * (bits < SPARSE_SLOT_BITS ? 8 : 2) + 2 * (size_t)extra > (size_t)1 << bits)
        bits++;
    if (bits != table->slot_bits)
        rebuild_slots(table, bits);
}

/* One batch's search. Each row stands at a slot, and `numbers` holds what is in it. */
typedef struct Search {
    const uint64_t *first_planes[UNROLLED_WIDTH]; /* Copies that can stay in registers. */
    KeyPlanes planes;
    size_t width;
    uint32_t *places, *numbers;
} Search;

static ALWAYS_INLINE bool is_key_of(const uint64_t *key, Search search, size_t row)
{
    uint64_t difference = 0;
#pragma GCC unroll 4
    for (size_t word = 0; word < search.width; word++)
        difference |=
            key[word] ^ (search.width <= UNROLLED_WIDTH ? search.first_planes : search.planes)[word][row];
    return difference == 0;
}

static ALWAYS_INLINE size_t row_at(const uint32_t *rows, size_t i)
{
    return rows ? rows[i] : i;
}

/* Tries one slot for each of `rows`, or of all if that is NULL, and lists the rows that missed. Nothing
 * branches on the data, and no address that is written waits for a key: that made it twice as slow. */
static ALWAYS_INLINE size_t probe(const KeyTable *table, Search search, const uint32_t *rows, size_t count,
                                  uint32_t *missed)
{
    const uint32_t *slots = table->slots;
    const uint64_t *keys = (const uint64_t *)table->keys.data;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        search.numbers[row_at(rows, i)] = slots[search.places[row_at(rows, i)]];

    uint8_t differs[BATCH_ROWS];
    if (count == 0)
        return 0;
    size_t i = 0;
    for (bool is_large = table->keys.size > CACHED_BYTES; is_large && i + PREFETCH_AHEAD < count; i++) {
        const uint64_t *later = keys + search.numbers[row_at(rows, i + PREFETCH_AHEAD)] * search.width;
        prefetch(later);
        if (search.width > 2)
            prefetch(later + search.width - 1);
        differs[i] =
            !is_key_of(keys + search.numbers[row_at(rows, i)] * search.width, search, row_at(rows, i));
    }
#pragma GCC unroll 4
    for (; i < count; i++)
        differs[i] =
            !is_key_of(keys + search.numbers[row_at(rows, i)] * search.width, search, row_at(rows, i));
    size_t misses = rows_where(differs, (uint32_t)count, missed);
    for (i = 0; rows && i < misses; i++)
        missed[i] = rows[missed[i]];
    return misses;
}

/* Goes on from the row's slot until it finds the key or a free slot. */
static ALWAYS_INLINE bool find_alone(const KeyTable *table, Search search, size_t row)
{
    uint32_t mask = (UINT32_C(1) << table->slot_bits) - 1;
    for (;; search.places[row] = (search.places[row] + 1) & mask) {
        uint32_t number = search.numbers[row] = table->slots[search.places[row]];
        if (is_key_of((const uint64_t *)table->keys.data + number * search.width, search, row))
            return true;
        if (number == 0)
            return false;
    }
}

/* The rows step from slot to slot together while that settles many. The rest go on one by one. Keys that the
 * table lacks are added, or else listed in `missing`. */
static ALWAYS_INLINE uint32_t search_as(size_t width, KeyTable *table, KeyPlanes planes, size_t count,
                                        uint32_t *groups, uint32_t *missing)
{
    uint32_t places[BATCH_ROWS], lists[2][BATCH_ROWS + MEMORY_SLACK], *missed = lists[0];
    uint32_t mask = (UINT32_C(1) << table->slot_bits) - 1, missing_count = 0;
    Search search = { { 0 }, planes, width, places, groups };
    for (size_t word = 0; word < MIN(width, UNROLLED_WIDTH); word++)
        search.first_planes[word] = planes[word];
    find_homes(planes, width, count, table->slot_bits, places);
    size_t misses = probe(table, search, NULL, count, missed);
    for (size_t before = count; misses && 4 * misses < 3 * before;) {
        for (size_t i = 0; i < misses; i++)
            places[missed[i]] = (places[missed[i]] + (groups[missed[i]] != 0)) & mask;
        before = misses;
        const uint32_t *rows = missed;
        missed = lists[missed == lists[0]];
        misses = probe(table, search, rows, misses, missed);
    }
    for (const uint32_t *row = missed; row < missed + misses; row++) {
        if (find_alone(table, search, *row))
            continue;
        if (missing) {
            missing[missing_count++] = *row;
        } else {
            append_key(&table->keys, planes, width, *row);
            groups[*row] = table->slots[places[*row]] = table->count++;
        }
    }
    return missing_count;
}

static uint32_t search_batch(KeyTable *table, KeyPlanes planes, size_t count, uint32_t *groups,
                             uint32_t *missing)
{
    switch (table->layout.width) { /* Narrow keys get unrolled loops. */
    case 1:
        return search_as(1, table, planes, count, groups, missing);
    case 2:
        return search_as(2, table, planes, count, groups, missing);
    case 3:
        return search_as(3, table, planes, count, groups, missing);
    case UNROLLED_WIDTH:
        return search_as(UNROLLED_WIDTH, table, planes, count, groups, missing);
    default:
        return search_as(table->layout.width, table, planes, count, groups, missing);
    }
}

void key_table_assign(KeyTable *table, const Batch *batch, uint32_t *groups)
{
    table->texts.is_closed = false;
    KeyPlanes planes = pack_keys(table, batch);
    make_room(table, batch->count);
    if (table->count == 0) {
        append_key(&table->keys, planes, table->layout.width, 0);
        table->count = 1;
    }
    search_batch(table, planes, batch->count, groups, NULL);
}

uint32_t key_table_find(KeyTable *table, const Batch *batch, uint32_t *groups, uint32_t *missing)
{
    table->texts.is_closed = true;
    return search_batch(table, pack_keys(table, batch), batch->count, groups, missing);
}

uint32_t key_table_count(const KeyTable *table)
{
    return table->count;
}

size_t key_table_size(const KeyTable *table)
{
    return table->keys.capacity + (sizeof(uint32_t) << table->slot_bits) + text_pool_size(&table->texts);
}

void key_table_read(const KeyTable *table, uint32_t first, uint32_t count, Arena *scratch, Vector *keys)
{
    const uint64_t *rows = (const uint64_t *)table->keys.data + (size_t)first * table->layout.width;
    key_layout_unpack(&table->layout, rows, count, scratch, keys);
}

void key_table_free(KeyTable *table)
{
    if (!table)
        return;
    memory_free(table->slots);
    buffer_free(&table->keys);
    text_pool_free(&table->texts);
    arena_free(&table->arena);
    arena_free(&table->scratch);
    memory_free(table);
}
