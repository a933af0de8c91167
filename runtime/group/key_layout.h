/* runtime/group/key_layout.h: group keys as a fixed number of words, equal exactly when the keys are.
 *
 * A layout starts as narrow as it can be, and is widened when keys come that do not fit. Text takes one word
 * until a string exceeds 7 bytes, and then two; a string too long to be inline is swapped for a pooled copy.
 * Words for the NULL flags are added with the first NULL. */
#pragma once

#include "planner/plan.h"
#include "runtime/group/text_pool.h"

typedef struct KeyLayout {
    uint32_t key_count;
    const Type *types;
    const uint8_t *words;        /* For each key, 1 or 2. */
    uint32_t value_words, width; /* Without the NULL flags, and with them. */
} KeyLayout;

KeyLayout key_layout_new(Arena *arena, const Job *job);
KeyLayout key_layout_widen(Arena *arena, const KeyLayout *layout, const Vector *keys, uint32_t count);

/* planes[w][row] is word w of that row's key. */
typedef const uint64_t *const *KeyPlanes;

/* NULL if the layout is too narrow. The planes borrow from `scratch` and from `keys`. */
KeyPlanes key_layout_pack(const KeyLayout *layout, const Vector *keys, uint32_t count, TextPool *pool,
                          Arena *scratch);
void key_layout_unpack(const KeyLayout *layout, KeyPlanes planes, uint32_t count, Arena *scratch,
                       Vector *keys);
