/* runtime/sort/codes.h: squeezes the leading words of some rows' keys into one integer for each row.
 *
 * Only what differs among those rows takes room: a number's distance from the least, and the bits of each
 * byte of text that vary. So ('id007', 2019) and ('id012', 2021) need 1 + 3 + 2 bits. A smaller code means an
 * earlier row; equal codes mean equal keys if the packing was exact. */
#pragma once

#include "runtime/sort/keys.h"

/* A place in the keys' words. Zeroed, it is their start. */
typedef struct KeyCursor {
    uint32_t key;
    uint32_t step; /* 0 for whether the key is NULL; then 1 + the word. */
} KeyCursor;

typedef struct Packing {
    unsigned bits;
    bool exact;
    KeyCursor rest; /* If not exact: where rows with equal codes may start to differ. */
} Packing;

/* Fills `codes` with at most `room` bits (1 to 63), for `rows` or for the first `count` rows, which must be
 * equal before `from`. `words` is scratch of the same length. */
Packing pack_codes(Keys keys, KeyCursor from, const uint32_t *rows, uint32_t count, unsigned room,
                   uint64_t *codes, uint64_t *words);
