/* runtime/sort/keys.h: sort keys as sequences of unsigned 64-bit words, whose order is the rows' order.
 *
 * A number is one word, or two if it is wide. Text is two words for each 15 bytes: those bytes, most
 * significant first and padded with zeros, then how many bytes were left, where 16 means that more follow. */
#pragma once

#include "planner/plan.h"

typedef struct KeyColumn {
    Vector vector; /* A list is given as text that sorts as it does. */
    SortOrder order;
} KeyColumn;

typedef struct Keys {
    const KeyColumn *columns;
    uint32_t count;
} Keys;

/* Borrows from `rows`, which may be longer than a batch, and from `arena`. */
Keys keys_of(Arena *arena, const Batch *rows, const SortKey *keys, uint32_t count);
/* The same keys behind a hash of the first `hashed`, if that is not 0. Sorting by them only brings equal keys
 * together, but text is then hardly ever compared. */
Keys keys_scrambled(Arena *arena, Keys keys, uint32_t hashed, uint32_t rows);
int keys_compare(Keys keys, uint32_t a, uint32_t b);

#define KEY_TEXT_GOES_ON 16 /* The bit of a text's odd words that says so. */

/* The words of a fixed-width key; for text, those of its first 15 bytes. */
static inline uint32_t key_word_count(Type type)
{
    return type_width(type) > sizeof(uint64_t) ? 2 : 1;
}

/* The `word`th word, in ascending order, for `rows` or for the first `count` rows. It is 0 for a NULL. */
void key_words(const KeyColumn *key, uint32_t word, const uint32_t *rows, uint32_t count, uint64_t *words);
/* For text that is the same in all the rows before the even word `word`, and goes on there: the next even
 * word from which they may differ. */
uint32_t key_skip_shared_words(const KeyColumn *key, uint32_t word, const uint32_t *rows, uint32_t count);
