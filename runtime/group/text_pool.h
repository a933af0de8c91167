/* runtime/group/text_pool.h: one copy of each distinct long string. Zeroed, a pool is empty. */
#pragma once

#include "base/text.h"

typedef struct PooledText PooledText;

typedef struct TextPool {
    PooledText *slots;
    size_t count, capacity;
    Arena copies;
    bool is_closed; /* It takes no new strings, and leaves those as they are. */
} TextPool;

/* Points each long string at the pool's copy. Takes the two words of up to a batch of Texts. */
void text_pool_intern(TextPool *pool, uint64_t *first_words, const uint64_t *second_words, uint32_t count);
size_t text_pool_size(const TextPool *pool);
void text_pool_free(TextPool *pool); /* Leaves it empty. */
