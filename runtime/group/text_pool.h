/* runtime/group/text_pool.h: one copy of each distinct long string. Zeroed, a pool is empty. */
#pragma once

#include "base/text.h"

typedef struct PooledText PooledText;

typedef struct TextPool {
    PooledText *slots;
    size_t count, capacity;
    Arena copies;
} TextPool;

/* Points each long string among `count` (at most a batch), `stride` words apart, at the pool's copy. */
void text_pool_intern(TextPool *pool, uint64_t *words, size_t stride, uint32_t count);
size_t text_pool_size(const TextPool *pool);
void text_pool_free(TextPool *pool); /* Leaves it empty. */
