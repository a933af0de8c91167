#include "runtime/group/text_pool.h"

#include "base/compare.h"

#define PREFETCH_AHEAD 16

struct PooledText {
    const char *bytes;
    uint32_t length, hash;
};

static void make_room(TextPool *pool, size_t extra)
{
    size_t capacity = MAX(pool->capacity, 64);
    while (2 * (pool->count + extra) > capacity)
        capacity *= 2;
    if (capacity == pool->capacity)
        return;
    PooledText *slots = MEMORY_NEW(PooledText, capacity);
    for (size_t i = 0; i < pool->capacity; i++) {
        if (!pool->slots[i].bytes)
            continue;
        size_t at = pool->slots[i].hash & (capacity - 1);
        while (slots[at].bytes)
            at = (at + 1) & (capacity - 1);
        slots[at] = pool->slots[i];
    }
    memory_free(pool->slots);
    pool->slots = slots;
    pool->capacity = capacity;
}

static const char *intern(TextPool *pool, const Text *text, uint32_t hash)
{
    uint32_t length = text->long_length;
    for (size_t at = hash;; at++) {
        PooledText *slot = &pool->slots[at & (pool->capacity - 1)];
        if (!slot->bytes && pool->is_closed)
            return text->pointer;
        if (!slot->bytes) {
            *slot = (PooledText){ text_keep(&pool->copies, text).pointer, length, hash };
            pool->count++;
            return slot->bytes;
        }
        if (slot->hash == hash && slot->length == length && memcmp(slot->bytes, text->pointer, length) == 0)
            return slot->bytes;
    }
}

static void prefetch_copy(const TextPool *pool, uint32_t hash)
{
    const PooledText *slot = &pool->slots[hash & (pool->capacity - 1)];
    if (slot->hash != hash)
        slot = &pool->slots[(hash + 1) & (pool->capacity - 1)];
    prefetch(slot->bytes);
    prefetch((const void *)((uintptr_t)slot->bytes + MIN(slot->length, 127)));
}

void text_pool_intern(TextPool *pool, uint64_t *first_words, const uint64_t *second_words, uint32_t count)
{
    uint32_t rows[BATCH_ROWS], hashes[BATCH_ROWS], long_count = 0;
    Text texts[BATCH_ROWS];
    for (uint32_t row = 0; row < count; row++) {
        rows[long_count] = row;
        long_count += second_words[row] >> 63;
    }
    make_room(pool, long_count);
    size_t mask = pool->capacity - 1;
    for (uint32_t i = 0; i < long_count; i++) {
        texts[i] = (Text){ .words = { first_words[rows[i]], second_words[rows[i]] } };
        hashes[i] = (uint32_t)hash_bytes(texts[i].pointer, texts[i].long_length);
        prefetch(&pool->slots[hashes[i] & mask]);
    }
    for (uint32_t i = 0; i < long_count; i++) {
        if (i + PREFETCH_AHEAD < long_count)
            prefetch_copy(pool, hashes[i + PREFETCH_AHEAD]);
        first_words[rows[i]] = (uintptr_t)intern(pool, &texts[i], hashes[i]);
    }
}

size_t text_pool_size(const TextPool *pool)
{
    return pool->capacity * sizeof(PooledText) + pool->copies.size;
}

void text_pool_free(TextPool *pool)
{
    memory_free(pool->slots);
    arena_free(&pool->copies);
    *pool = (TextPool){ 0 };
}
