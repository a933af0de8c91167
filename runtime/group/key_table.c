#include "runtime/group/key_table.h"

#include "base/compare.h"
#include "base/simd.h"
#include "runtime/group/text_pool.h"

#define FIRST_SLOT_BITS 8
#define SPARSE_SLOT_BITS                                                                                     \
    16 /* Up to here slots are cheap, and kept an eighth full so that keys seldom collide. */

struct KeyTable {
    const Job *job;
    uint32_t value_words, width; /* Words in a key without its NULL flags, and with them if it has any. */
    uint32_t count;
    unsigned slot_bits;
    uint32_t *slots; /* A key's number + 1, or 0 if free. */
    Buffer keys;     /* By slot value, so the first is a dummy. */
    Buffer packed;   /* A batch's keys. */
    TextPool texts;
};

static Type key_type(const KeyTable *table, uint32_t key)
{
    return table->job->mapped.types[table->job->comparator.items[key].column];
}

static uint32_t words_for(Type type)
{
    return type_width(type) > sizeof(uint64_t) ? 2 : 1;
}

static ALWAYS_INLINE size_t home_slot(const uint64_t *key, size_t width, unsigned slot_bits)
{
    uint64_t hash = HASH_SEED;
    for (size_t word = 0; word < width; word++)
        hash = hash_mix(hash, key[word]);
    return hash >> (64 - slot_bits);
}

static ALWAYS_INLINE bool same_key(const uint64_t *a, const uint64_t *b, size_t width)
{
    uint64_t difference = 0;
    for (size_t word = 0; word < width; word++)
        difference |= a[word] ^ b[word];
    return difference == 0;
}

static void rebuild_slots(KeyTable *table, unsigned slot_bits)
{
    memory_free(table->slots);
    uint32_t *slots = table->slots = MEMORY_NEW(uint32_t, (size_t)1 << slot_bits);
    table->slot_bits = slot_bits;
    const uint64_t *keys = (const uint64_t *)table->keys.data;
    size_t mask = ((size_t)1 << slot_bits) - 1;
    for (size_t number = 1; number <= table->count; number++) {
        size_t at = home_slot(keys + number * table->width, table->width, slot_bits);
        while (slots[at])
            at = (at + 1) & mask;
        slots[at] = (uint32_t)number;
    }
}

void key_table_clear(KeyTable *table)
{
    table->count = 0;
    buffer_free(&table->keys);
    size_t size = table->width * sizeof(uint64_t);
    memset(buffer_reserve(&table->keys, size), 0, size);
    table->keys.size = size;
    text_pool_free(&table->texts);
    rebuild_slots(table, FIRST_SLOT_BITS);
}

KeyTable *key_table_new(const Job *job)
{
    KeyTable *table = MEMORY_NEW(KeyTable, 1);
    table->job = job;
    for (uint32_t key = 0; key < job->group_keys; key++)
        table->value_words += words_for(key_type(table, key));
    table->width = table->value_words;
    key_table_clear(table);
    return table;
}

static void add_null_words(KeyTable *table)
{
    size_t old_size = table->width * sizeof(uint64_t);
    table->width += (table->job->group_keys + 63) / 64;
    size_t size = table->width * sizeof(uint64_t);
    Buffer keys = { 0 };
    char *to = memset(buffer_reserve(&keys, (table->count + 1) * size), 0, (table->count + 1) * size);
    keys.size = (table->count + 1) * size;
    for (size_t number = 1; number <= table->count; number++)
        memcpy(to + number * size, table->keys.data + number * old_size, old_size);
    buffer_free(&table->keys);
    table->keys = keys;
    rebuild_slots(table, table->slot_bits);
}

SIMD_KERNEL(bool, any_long_text, (const Text *texts, size_t count), (texts, count))
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= texts[i].words[1];
    return bits >> 63;
}

static void pack_values(const Vector *vector, size_t count, uint64_t *restrict words, size_t width)
{
    const void *values = vector->values;
    if (type_width(vector->type) == 2 * sizeof *words)
        for (size_t i = 0; i < count; i++)
            memcpy(words + i * width, (const Text *)values + i, sizeof(Text));
    else if (type_storage(vector->type) == STORAGE_INT64)
        for (size_t i = 0; i < count; i++)
            words[i * width] = ((const uint64_t *)values)[i];
    else if (type_storage(vector->type) == STORAGE_DOUBLE)
        for (size_t i = 0; i < count; i++)
            ((double *)words)[i * width] = ((const double *)values)[i] + 0.0; /* -0.0 is 0.0. */
    else
        for (size_t i = 0; i < count; i++)
            words[i * width] = ((const uint8_t *)values)[i];
}

static void pack_nulls(const KeyTable *table, uint32_t key, const Vector *vector, size_t count,
                       uint64_t *packed, size_t offset)
{
    size_t width = table->width, flags = table->value_words + key / 64,
           last = offset + words_for(vector->type) - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t is_null = vector->nulls[i], *row = packed + i * width;
        row[offset] &= is_null - 1;
        row[last] &= is_null - 1;
        row[flags] |= is_null << (key % 64);
    }
}

static bool has_nulls(const Vector *vector, uint32_t count)
{
    return vector->nulls && memchr(vector->nulls, 1, count);
}

static const uint64_t *pack_keys(KeyTable *table, const Batch *batch)
{
    const SortKey *keys = table->job->comparator.items;
    uint32_t key_count = table->job->group_keys, count = batch->count;
    for (uint32_t key = 0; key < key_count && table->width == table->value_words; key++)
        if (has_nulls(&batch->columns[keys[key].column], count))
            add_null_words(table);

    size_t width = table->width, offset = 0, size = count * width * sizeof(uint64_t);
    uint64_t *packed = (uint64_t *)buffer_reserve(&table->packed, size);
    if (width > table->value_words)
        memset(packed, 0, size);
    for (uint32_t key = 0; key < key_count; key++) {
        const Vector *vector = &batch->columns[keys[key].column];
        Storage storage = type_storage(vector->type);
        bool is_long = storage == STORAGE_TEXT && any_long_text(vector->values, count);
        if (words_for(vector->type) == width && (storage == STORAGE_INT64 || storage == STORAGE_TEXT) &&
            !is_long)
            return vector->values; /* The column is the whole key as it lies. */
        pack_values(vector, count, packed + offset, width);
        if (has_nulls(vector, count))
            pack_nulls(table, key, vector, count, packed, offset);
        if (is_long)
            text_pool_intern(&table->texts, packed + offset, width, count);
        offset += words_for(vector->type);
    }
    return packed;
}

static void make_room(KeyTable *table, uint32_t extra)
{
    buffer_reserve(&table->keys, (size_t)extra * table->width * sizeof(uint64_t));
    unsigned bits = table->slot_bits;
    while ((size_t)table->count * (bits < SPARSE_SLOT_BITS ? 8 : 3) + 2 * (size_t)extra > (size_t)1 << bits)
        bits++;
    if (bits != table->slot_bits)
        rebuild_slots(table, bits);
}

static ALWAYS_INLINE uint32_t find_or_add(KeyTable *table, const uint64_t *key, size_t width)
{
    uint64_t *keys = (uint64_t *)table->keys.data;
    size_t mask = ((size_t)1 << table->slot_bits) - 1, at = home_slot(key, width, table->slot_bits);
    for (; table->slots[at]; at = (at + 1) & mask)
        if (same_key(keys + table->slots[at] * width, key, width))
            return table->slots[at] - 1;
    table->slots[at] = ++table->count;
    memcpy(keys + table->count * width, key, width * sizeof *key);
    table->keys.size += width * sizeof *key;
    return table->count - 1;
}

/* Most keys are in their home slot. Two loops without a branch settle those, so that nothing is mispredicted
 * and the cache misses overlap; the rest are then looked for one by one. */
static ALWAYS_INLINE void assign_as(size_t width, KeyTable *table, const uint64_t *packed, size_t count,
                                    uint32_t *restrict groups)
{
    const uint32_t *slots = table->slots;
    const uint64_t *keys = (const uint64_t *)table->keys.data;
    unsigned slot_bits = table->slot_bits;
    for (size_t i = 0; i < count; i++)
        groups[i] = slots[home_slot(packed + i * width, width, slot_bits)];

    uint32_t missed[BATCH_ROWS], misses = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = groups[i]--;
        missed[misses] = (uint32_t)i;
        misses += !same_key(keys + number * width, packed + i * width, width) | (number == 0);
    }
    make_room(table, misses);
    for (uint32_t i = 0; i < misses; i++)
        groups[missed[i]] = find_or_add(table, packed + missed[i] * width, width);
}

SIMD_KERNEL(void, assign, (KeyTable * table, const uint64_t *packed, size_t count, uint32_t *groups),
            (table, packed, count, groups))
{
    if (table->width == 1) /* Narrow keys get unrolled loops. */
        assign_as(1, table, packed, count, groups);
    else if (table->width == 2)
        assign_as(2, table, packed, count, groups);
    else if (table->width == 3)
        assign_as(3, table, packed, count, groups);
    else if (table->width == 4)
        assign_as(4, table, packed, count, groups);
    else
        assign_as(table->width, table, packed, count, groups);
}

void key_table_assign(KeyTable *table, const Batch *batch, uint32_t *groups)
{
    const uint64_t *packed = pack_keys(table, batch);
    assign(table, packed, batch->count, groups);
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
    size_t width = table->width, offset = 0;
    const uint64_t *rows = (const uint64_t *)table->keys.data + (first + 1) * width;
    for (uint32_t key = 0; key < table->job->group_keys; key++) {
        Vector *vector = &keys[key];
        *vector = vector_new(scratch, key_type(table, key), count);
        size_t size = type_width(vector->type);
        for (size_t i = 0; i < count; i++)
            memcpy((char *)vector->values + i * size, rows + i * width + offset, size);
        offset += words_for(vector->type);
        if (width == table->value_words)
            continue;
        uint8_t *nulls = vector_make_nulls(scratch, vector, count);
        for (size_t i = 0; i < count; i++)
            nulls[i] = (rows[i * width + table->value_words + key / 64] >> (key % 64)) & 1;
    }
}

void key_table_free(KeyTable *table)
{
    if (!table)
        return;
    memory_free(table->slots);
    buffer_free(&table->keys);
    buffer_free(&table->packed);
    text_pool_free(&table->texts);
    memory_free(table);
}
