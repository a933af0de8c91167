/* base/list.h: a list value is a Text that holds its elements without pointers, so that it is copied, spilled
 * and shuffled as any string is. The empty string is the empty list. Otherwise, unaligned:
 *
 *     u32 count | count NULL flags | count values                  fixed-width elements, zero under a NULL
 *     u32 count | count NULL flags | count u32 end offsets | bytes text and lists
 */
#pragma once

#include "base/vector.h"

static inline uint32_t list_count(const Text *list)
{
    uint32_t count;
    memcpy(&count, text_data(list), sizeof count); /* The empty string is padded with zeros. */
    return count;
}

/* A list of the rows [first, first + count) of `elements`, which may be longer than a batch. */
Text list_pack(Arena *arena, const Vector *elements, uint32_t first, uint32_t count);
/* Writes the elements [first, first + count) to `target` from row `at`. The target has the element type and a
 * NULL array. Its text borrows what `list` borrows. */
void list_read(const Text *list, uint32_t first, uint32_t count, Vector *target, uint32_t at);
Vector list_unpack(Arena *arena, Type element, const Text *list); /* All list_count() elements. */
Value list_get(const Text *list, Type element, uint32_t index);   /* Counted from 0. */
