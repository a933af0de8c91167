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

/* A list's parts, where they lie. */
typedef struct ListView {
    uint32_t count;
    const uint8_t *nulls;
    const char *values; /* Or the end offsets. */
} ListView;

/* `packed` is the bytes of a list that has elements. */
static inline ListView list_view_of(const char *packed)
{
    uint32_t count;
    memcpy(&count, packed, sizeof count);
    return (ListView){ count, (const uint8_t *)packed + sizeof count, packed + sizeof count + count };
}

/* `list` lies in a vector, and so has slack after it even if it is inline. */
static inline ListView list_view(const Text *list)
{
    return list_view_of(text_data(list));
}

/* Of text or lists: where an element's bytes start, or for `count`, where the last ends. */
static inline const char *list_element_start(ListView list, uint32_t index)
{
    uint32_t offset = 0;
    if (index)
        memcpy(&offset, list.values + (index - 1) * sizeof offset, sizeof offset);
    return list.values + list.count * sizeof offset + offset;
}

static inline Text list_text_at(ListView list, uint32_t index)
{
    const char *start = list_element_start(list, index);
    return text_view(start, (size_t)(list_element_start(list, index + 1) - start));
}

/* The elements [first, end) of a list. */
typedef struct ListPart {
    ListView list;
    uint32_t first, end;
} ListPart;

/* One list of all the parts' elements, which are never unpacked. */
Text list_join(Arena *arena, Type element, const ListPart *parts, uint32_t count);

/* The elements of several lists, in one vector. Those of list i are [starts[i], starts[i + 1]). */
typedef struct FlatLists {
    Vector elements;
    uint32_t total, *starts;
} FlatLists;

FlatLists lists_flatten(Arena *arena, Type element, const Text *lists, uint32_t count);
void lists_pack(Arena *arena, const FlatLists *flat, uint32_t count, Text *lists); /* The reverse. */
uint32_t *flat_owners(Arena *arena, const FlatLists *flat, uint32_t count); /* The list of each element. */

/* A list of the rows [first, first + count) of `elements`, which may be longer than a batch and has its
 * slack. */
Text list_pack(Arena *arena, const Vector *elements, uint32_t first, uint32_t count);
/* Writes the elements [first, first + count) to `target` from row `at`. The target has the element type and a
 * NULL array. Its text borrows what `list` borrows. */
void list_read(const Text *list, uint32_t first, uint32_t count, Vector *target, uint32_t at);
Value list_get(const Text *list, Type element, uint32_t index); /* Counted from 0. */
