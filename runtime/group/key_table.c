/* runtime/group/key_table.c: a slot whose key is all zeros is free. That key itself hashes to slot 0, which
 * is kept for it. */
#include "runtime/group/key_table.h"

#include "base/simd.h"
#include "runtime/group/key_layout.h"

#define FIRST_SLOT_BITS 4
#define SPARSE_SLOT_BITS 15 /* Up to here slots are cheap, and kept an eighth full: keys seldom collide. */
#define UNROLLED_WIDTH 4
#define PREFETCH_AHEAD 48
#define CACHE_LINE 64

typedef struct Slots {
    KeyLayout layout;
    size_t stride; /* In words: the key, then the room. */
    unsigned bits;
    void *memory;
    uint64_t *words;
} Slots;

struct KeyTable {
    const Job *job;
    size_t room_words;
    bool is_numbered; /* The room then holds the number. */
    Slots slots;
    uint32_t count;
    bool has_zero_key;
    Buffer slot_of_number;
    TextPool texts;
    Arena arena, scratch;
};

static size_t slots_size(const Slots *slots)
{
    return (((size_t)1 << slots->bits) + BATCH_ROWS) * slots->stride * sizeof(uint64_t);
}

static Slots slots_new(const KeyTable *table, KeyLayout layout, unsigned bits)
{
    Slots slots = { layout, layout.width + table->room_words, .bits = bits };
    slots.memory = memory_zalloc(slots_size(&slots) + CACHE_LINE);
    slots.words = (uint64_t *)round_up((uintptr_t)slots.memory, CACHE_LINE);
    return slots;
}

static ALWAYS_INLINE uint64_t *slot_at(Slots slots, size_t place)
{
    return slots.words + place * slots.stride;
}

static ALWAYS_INLINE uint32_t place_after(Slots slots, uint32_t place, bool moves)
{
    return (place + moves) & ((UINT32_C(1) << slots.bits) - 1);
}

static ALWAYS_INLINE bool is_taken(Slots slots, size_t width, size_t place)
{
    uint64_t any = place == 0;
#pragma GCC unroll 4
    for (size_t word = 0; word < width; word++)
        any |= slot_at(slots, place)[word];
    return any;
}

/* Unlike hash_mix(), these vectorise. */
static ALWAYS_INLINE uint64_t stir(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static ALWAYS_INLINE uint32_t home_of(uint64_t hash, unsigned slot_bits)
{
    return (uint32_t)hash * UINT32_C(0x85EBCA6B) >> (32 - slot_bits);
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

static uint32_t list_places(const KeyTable *table, uint32_t *cursor, uint32_t *places)
{
    const Slots slots = table->slots;
    uint32_t count = 0, place = *cursor;
    for (place += place == 0 && !table->has_zero_key; !(place >> slots.bits) && count < BATCH_ROWS; place++) {
        places[count] = place;
        count += is_taken(slots, slots.layout.width, place);
    }
    *cursor = place;
    return count;
}

static KeyPlanes planes_at(Slots slots, const uint32_t *places, uint32_t count, Arena *scratch)
{
    const uint64_t **planes = ARENA_RAW(scratch, const uint64_t *, slots.layout.width);
    for (size_t word = 0; word < slots.layout.width; word++) {
        uint64_t *plane = ARENA_RAW(scratch, uint64_t, count);
        for (size_t i = 0; i < count; i++)
            plane[i] = slot_at(slots, places[i])[word];
        planes[word] = plane;
    }
    return planes;
}

/* Copies the slots at `places`, whose keys are now `planes`. */
static void move_slots(KeyTable *table, Slots target, const uint32_t *places, KeyPlanes planes,
                       uint32_t count)
{
    const Slots source = table->slots;
    const size_t width = target.layout.width;
    uint32_t homes[BATCH_ROWS];
    find_homes(planes, width, count, target.bits, homes);
    for (size_t i = 0; i < count; i++) {
        uint32_t place = homes[i];
        while (places[i] != 0 && is_taken(target, width, place))
            place = place_after(target, place, true);
        uint64_t *slot = slot_at(target, place);
        const uint64_t *room = slot_at(source, places[i]) + source.layout.width;
        for (size_t word = 0; word < target.stride; word++)
            slot[word] = word < width ? planes[word][i] : room[word - width];
        if (table->is_numbered)
            ((uint32_t *)table->slot_of_number.data)[*room] = place;
    }
}

static void rebuild(KeyTable *table, KeyLayout layout, unsigned bits)
{
    Slots target = slots_new(table, layout, bits);
    Arena scratch = { 0 };
    uint32_t places[BATCH_ROWS];
    for (uint32_t cursor = 0, count; (count = list_places(table, &cursor, places)); arena_reset(&scratch)) {
        KeyPlanes planes = planes_at(table->slots, places, count, &scratch);
        if (layout.words != table->slots.layout.words) {
            Vector *keys = ARENA_RAW(&scratch, Vector, layout.key_count);
            key_layout_unpack(&table->slots.layout, planes, count, &scratch, keys);
            planes = key_layout_pack(&layout, keys, count, &table->texts, &scratch);
        }
        move_slots(table, target, places, planes, count);
    }
    arena_free(&scratch);
    memory_free(table->slots.memory);
    table->slots = target;
}

static void release_keys(KeyTable *table)
{
    memory_free(table->slots.memory);
    buffer_free(&table->slot_of_number);
    text_pool_free(&table->texts);
}

void key_table_clear(KeyTable *table)
{
    release_keys(table);
    table->count = 0;
    table->has_zero_key = false;
    table->slots = slots_new(table, table->slots.layout, FIRST_SLOT_BITS);
}

KeyTable *key_table_new_with_rooms(const Job *job, size_t room)
{
    KeyTable *table = MEMORY_NEW(KeyTable, 1);
    table->job = job;
    table->room_words = room / sizeof(uint64_t);
    table->slots = slots_new(table, key_layout_new(&table->arena, job), FIRST_SLOT_BITS);
    return table;
}

KeyTable *key_table_new(const Job *job)
{
    KeyTable *table = key_table_new_with_rooms(job, sizeof(uint64_t));
    table->is_numbered = true;
    return table;
}

static KeyPlanes pack_keys(KeyTable *table, const Batch *batch)
{
    const KeyLayout *layout = &table->slots.layout;
    arena_reset(&table->scratch);
    Vector *keys = ARENA_RAW(&table->scratch, Vector, layout->key_count);
    for (uint32_t key = 0; key < layout->key_count; key++)
        keys[key] = batch->columns[table->job->comparator.items[key].column];
    KeyPlanes planes;
    while (!(planes = key_layout_pack(layout, keys, batch->count, &table->texts, &table->scratch)))
        rebuild(table, key_layout_widen(&table->arena, layout, keys, batch->count), table->slots.bits);
    return planes;
}

static bool is_crowded(const KeyTable *table, unsigned bits, size_t extra)
{
    return (size_t)table->count * (bits < SPARSE_SLOT_BITS ? 8 : 2) + 2 * extra > (size_t)1 << bits;
}

bool key_table_is_full(const KeyTable *table)
{
    return is_crowded(table, table->slots.bits, BATCH_ROWS);
}

static void make_room(KeyTable *table, uint32_t extra)
{
    unsigned bits = table->slots.bits;
    while (is_crowded(table, bits, extra))
        bits++;
    if (bits != table->slots.bits)
        rebuild(table, table->slots.layout, bits);
}

static void count_new_key(KeyTable *table, uint32_t place)
{
    if (table->is_numbered) {
        slot_at(table->slots, place)[table->slots.layout.width] = table->count;
        buffer_append(&table->slot_of_number, &place, sizeof place);
    }
    table->count++;
}

/* One batch's search, in which each row stands at a slot. It is passed by value, to stay in registers. */
typedef struct Search {
    Slots slots;
    const uint64_t *first_planes[UNROLLED_WIDTH];
    KeyPlanes planes;
    size_t width;
    uint32_t *places;
} Search;

static ALWAYS_INLINE bool stands_at_its_key(Search search, size_t row)
{
    const uint64_t *key = slot_at(search.slots, search.places[row]);
    uint64_t difference = 0;
#pragma GCC unroll 4
    for (size_t word = 0; word < search.width; word++)
        difference |=
            key[word] ^ (search.width <= UNROLLED_WIDTH ? search.first_planes : search.planes)[word][row];
    return difference == 0;
}

/* Tries each row's home, and lists the rows that missed. Nothing branches on the data. */
static ALWAYS_INLINE size_t probe_homes(Search search, size_t count, bool is_large, uint32_t *missed)
{
    uint8_t differs[BATCH_ROWS + MEMORY_SLACK];
    size_t row = 0;
    for (; is_large && row + PREFETCH_AHEAD < count; row++) {
        const uint64_t *later = slot_at(search.slots, search.places[row + PREFETCH_AHEAD]);
        prefetch(later);
        prefetch(later + search.slots.stride - 1);
        differs[row] = !stands_at_its_key(search, row);
    }
#pragma GCC unroll 4
    for (; row < count; row++)
        differs[row] = !stands_at_its_key(search, row);
    return count ? rows_where(differs, (uint32_t)count, missed) : 0;
}

/* Moves each of `rows` past a slot that is taken, and keeps those that miss again. */
static ALWAYS_INLINE size_t probe_further(Search search, uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t *place = &search.places[rows[i]];
        *place = place_after(search.slots, *place, is_taken(search.slots, search.width, *place));
        prefetch(slot_at(search.slots, *place) + search.slots.stride - 1);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows[kept] = rows[i];
        kept += !stands_at_its_key(search, row);
    }
    return kept;
}

/* Goes on from the row's slot until it finds the key or a free slot. */
static ALWAYS_INLINE bool find_alone(Search search, size_t row)
{
    for (; !stands_at_its_key(search, row);
         search.places[row] = place_after(search.slots, search.places[row], true))
        if (!is_taken(search.slots, search.width, search.places[row]))
            return false;
    return true;
}

/* The rows step from slot to slot together while that settles many. The rest go on one by one. Keys that the
 * table lacks are added, or else listed in `missing`. */
static ALWAYS_INLINE uint32_t search_as(size_t width, KeyTable *table, KeyPlanes planes, size_t count,
                                        uint32_t *places, uint32_t *missing)
{
    Search search = { table->slots, { 0 }, planes, width, places };
    for (size_t word = 0; word < MIN(width, UNROLLED_WIDTH); word++)
        search.first_planes[word] = planes[word];
    find_homes(planes, width, count, search.slots.bits, places);
    uint32_t missed[BATCH_ROWS + MEMORY_SLACK], missing_count = 0;
    size_t misses = probe_homes(search, count, (size_t)table->count * CACHE_LINE > CACHED_BYTES / 2, missed);
    for (size_t before = SIZE_MAX / 4; misses && 4 * misses < 3 * before;) {
        before = misses;
        misses = probe_further(search, missed, misses);
    }
    for (const uint32_t *row = missed; row < missed + misses; row++) {
        if (find_alone(search, *row))
            continue;
        if (missing) {
            missing[missing_count++] = *row;
            continue;
        }
        for (size_t word = 0; word < width; word++)
            slot_at(search.slots, places[*row])[word] = planes[word][*row];
        count_new_key(table, places[*row]);
    }
    return missing_count;
}

static uint32_t search_batch(KeyTable *table, KeyPlanes planes, size_t count, uint32_t *places,
                             uint32_t *missing)
{
    switch (table->slots.layout.width) { /* Narrow keys get unrolled loops. */
    case 1:
        return search_as(1, table, planes, count, places, missing);
    case 2:
        return search_as(2, table, planes, count, places, missing);
    case 3:
        return search_as(3, table, planes, count, places, missing);
    case UNROLLED_WIDTH:
        return search_as(UNROLLED_WIDTH, table, planes, count, places, missing);
    default:
        return search_as(table->slots.layout.width, table, planes, count, places, missing);
    }
}

SIMD_KERNEL(bool, any_is_zero, (const uint32_t *places, size_t count), (places, count))
{
    uint32_t least = 1;
    for (size_t i = 0; i < count; i++)
        least = MIN(least, places[i]);
    return least == 0;
}

uint32_t key_table_find(KeyTable *table, const Batch *batch, uint32_t *groups, uint32_t *missing)
{
    table->texts.is_closed = missing != NULL;
    KeyPlanes planes = pack_keys(table, batch);
    if (!missing)
        make_room(table, batch->count);
    uint32_t missing_count = search_batch(table, planes, batch->count, groups, missing);
    if (!table->has_zero_key && any_is_zero(groups, batch->count)) {
        table->has_zero_key = true;
        count_new_key(table, 0);
    }
    const Slots slots = table->slots;
    for (size_t i = 0, count = table->is_numbered ? batch->count : 0; i < count; i++)
        groups[i] = (uint32_t)slot_at(slots, groups[i])[slots.layout.width];
    return missing_count;
}

void key_table_assign(KeyTable *table, const Batch *batch, uint32_t *groups)
{
    key_table_find(table, batch, groups, NULL);
}

Rooms key_table_rooms(const KeyTable *table)
{
    const Slots *slots = &table->slots;
    return (Rooms){ (char *)(slots->words + slots->layout.width), slots->stride * sizeof(uint64_t),
                    UINT32_C(1) << slots->bits };
}

uint32_t key_table_count(const KeyTable *table)
{
    return table->count;
}

size_t key_table_size(const KeyTable *table)
{
    return slots_size(&table->slots) + table->slot_of_number.capacity + text_pool_size(&table->texts);
}

uint32_t key_table_list(const KeyTable *table, uint32_t *cursor, uint32_t *groups)
{
    if (!table->is_numbered)
        return list_places(table, cursor, groups);
    uint32_t count = MIN(table->count - *cursor, BATCH_ROWS);
    for (uint32_t i = 0; i < count; i++)
        groups[i] = (*cursor)++;
    return count;
}

void key_table_read(const KeyTable *table, const uint32_t *groups, uint32_t count, Arena *scratch,
                    Vector *keys)
{
    uint32_t places[BATCH_ROWS];
    for (uint32_t i = 0; i < count; i++)
        places[i] =
            table->is_numbered ? ((const uint32_t *)table->slot_of_number.data)[groups[i]] : groups[i];
    key_layout_unpack(&table->slots.layout, planes_at(table->slots, places, count, scratch), count, scratch,
                      keys);
}

void key_table_free(KeyTable *table)
{
    if (!table)
        return;
    release_keys(table);
    arena_free(&table->arena);
    arena_free(&table->scratch);
    memory_free(table);
}
