#include "base/list.h"

#include "base/error.h"

#define COUNT_SIZE sizeof(uint32_t)

/* Copies whole blocks, so both sides need their slack. On the few bytes of a list it is twice as fast as a
 * call of memcpy. Returns the end of the `size` bytes. */
static ALWAYS_INLINE char *copy_blocks(void *target, const void *source, size_t size)
{
    typedef char Block __attribute__((vector_size(16), aligned(1)));
    const Block *from = source;
    Block *to = target;
    do {
        Block first = *from++, second = *from++; /* The source's slack may be the target. */
        *to++ = first;
        *to++ = second;
    } while ((char *)to < (char *)target + size);
    return (char *)target + size;
}

static ALWAYS_INLINE char *clear_flags(char *flags, uint32_t count)
{
    if (count <= sizeof(uint64_t))
        store_word(flags, 0);
    else
        memset(flags, 0, count);
    return flags + count;
}

static char *start_list(Arena *arena, size_t size, uint32_t count)
{
    if (size > INT32_MAX)
        fatal("a list is larger than 2 GiB");
    return memcpy(arena_bytes(arena, size), &count, COUNT_SIZE);
}

static size_t packed_size(const Vector *elements, uint32_t count)
{
    if (type_storage(elements->type) != STORAGE_TEXT)
        return COUNT_SIZE + count * (1 + type_width(elements->type));
    const Text *texts = elements->values;
    size_t size = COUNT_SIZE + count * (1 + sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++)
        size += vector_is_null(elements, i) ? 0 : text_length(&texts[i]);
    return size;
}

static void pack_texts(char *ends, const Vector *elements, uint32_t count)
{
    const Text *texts = elements->values;
    char *bytes = ends + count * sizeof(uint32_t);
    uint32_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = vector_is_null(elements, i) ? 0 : text_length(&texts[i]);
        if (text_is_long(&texts[i]))
            memcpy(bytes + end, texts[i].pointer, length);
        else /* What spills over is overwritten, or lies in the arena's free space. */
            memcpy(bytes + end, &texts[i], sizeof(Text));
        end += length;
        memcpy(ends + i * sizeof end, &end, sizeof end);
    }
}

static void pack_values(char *values, const Vector *elements, uint32_t count)
{
    size_t width = type_width(elements->type);
    copy_blocks(values, elements->values, count * width);
    for (uint32_t i = 0; elements->nulls && i < count; i++)
        if (elements->nulls[i])
            memset(values + i * width, 0, width);
}

Text list_pack(Arena *arena, const Vector *elements, uint32_t first, uint32_t count)
{
    if (count == 0)
        return (Text){ 0 };
    Vector slice = { .type = elements->type,
                     .values = vector_at(elements, first),
                     .nulls = elements->nulls ? elements->nulls + first : NULL };
    size_t size = packed_size(&slice, count);
    char *list = start_list(arena, size, count);
    if (slice.nulls)
        copy_blocks(list + COUNT_SIZE, slice.nulls, count);
    else
        clear_flags(list + COUNT_SIZE, count);
    if (type_storage(slice.type) == STORAGE_TEXT)
        pack_texts(list + COUNT_SIZE + count, &slice, count);
    else
        pack_values(list + COUNT_SIZE + count, &slice, count);
    return text_view(list, size);
}

void lists_pack(Arena *arena, const FlatLists *flat, uint32_t count, Text *lists)
{
    const uint32_t *starts = flat->starts;
    const Vector elements = flat->elements;
    size_t width = type_width(elements.type), size = count * COUNT_SIZE + flat->total * (1 + width);
    if (!flat->total || elements.nulls || type_storage(elements.type) == STORAGE_TEXT || size > INT32_MAX) {
        for (uint32_t i = 0; i < count; i++)
            lists[i] = list_pack(arena, &elements, starts[i], starts[i + 1] - starts[i]);
        return;
    }
    char *out = arena_bytes(arena, size);
    size_t shortest = size;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = starts[i + 1] - starts[i];
        char *list = memcpy(out, &length, COUNT_SIZE);
        out = copy_blocks(clear_flags(list + COUNT_SIZE, length), (char *)elements.values + starts[i] * width,
                          length * width);
        size_t bytes = length ? (size_t)(out - list) : 0;
        lists[i] = text_long(list, bytes);
        shortest = MIN(shortest, bytes);
    }
    /* Reading a short list straight after writing it would stall. */
    for (uint32_t i = 0; shortest <= TEXT_INLINE_MAX && i < count; i++)
        if (lists[i].long_length <= TEXT_INLINE_MAX)
            lists[i] = text_view(lists[i].pointer, lists[i].long_length);
}

static size_t bytes_in_part(ListPart part)
{
    return (size_t)(list_element_start(part.list, part.end) - list_element_start(part.list, part.first));
}

static void join_texts(char *out, const ListPart *parts, uint32_t count)
{
    size_t joined = 0;
    for (const ListPart *part = parts; part < parts + count; joined += bytes_in_part(*part++)) {
        const char *start = list_element_start(part->list, part->first);
        for (uint32_t index = part->first; index < part->end; index++) {
            uint32_t end = (uint32_t)(joined + (size_t)(list_element_start(part->list, index + 1) - start));
            out = mempcpy(out, &end, sizeof end);
        }
    }
    for (const ListPart *part = parts; part < parts + count; part++)
        out = copy_blocks(out, list_element_start(part->list, part->first), bytes_in_part(*part));
}

Text list_join(Arena *arena, Type element, const ListPart *parts, uint32_t count)
{
    bool of_text = type_storage(element) == STORAGE_TEXT;
    size_t width = of_text ? sizeof(uint32_t) : type_width(element), total = 0, bytes = 0;
    for (const ListPart *part = parts; part < parts + count; part++) {
        total += part->end - part->first;
        bytes += of_text ? bytes_in_part(*part) : 0;
    }
    if (total == 0)
        return (Text){ 0 };
    size_t size = COUNT_SIZE + total * (1 + width) + bytes;
    char *list = start_list(arena, size, (uint32_t)total), *out = list + COUNT_SIZE;
    for (const ListPart *part = parts; part < parts + count; part++)
        out = copy_blocks(out, part->list.nulls + part->first, part->end - part->first);
    if (of_text)
        join_texts(out, parts, count);
    for (const ListPart *part = parts; !of_text && part < parts + count; part++)
        out = copy_blocks(out, part->list.values + part->first * width, (part->end - part->first) * width);
    return text_view(list, size);
}

/* No fewer than the lists' elements. Lengths say enough of fixed-width ones, whose bytes are then first read
 * while they are copied, and not waited for twice. */
static uint64_t elements_bound(Type element, const Text *lists, uint32_t count)
{
    uint64_t total = 0;
    bool of_text = type_storage(element) == STORAGE_TEXT;
    for (uint32_t i = 0; i < count; i++)
        total += of_text ? list_count(&lists[i]) : text_length(&lists[i]);
    return of_text ? total : total / (1 + type_width(element));
}

FlatLists lists_flatten(Arena *arena, Type element, const Text *lists, uint32_t count)
{
    uint64_t room = elements_bound(element, lists, count);
    if (room > UINT32_MAX)
        fatal("the lists of one batch have more than 2^32 elements");
    /* Both arrays have their own slack, since the blocks that are copied run past their ends. */
    size_t width = type_width(element), start = 0;
    char *values = arena_alloc(arena, room * width + MEMORY_SLACK);
    uint8_t *nulls = arena_alloc(arena, room + MEMORY_SLACK);
    FlatLists flat = { .starts = ARENA_RAW(arena, uint32_t, count + 1) };
    bool of_text = type_storage(element) == STORAGE_TEXT;
    for (size_t i = 0; i < count; i++) {
        ListView list = list_view(&lists[i]);
        flat.starts[i] = (uint32_t)start;
        copy_blocks(nulls + start, list.nulls, list.count);
        if (!of_text)
            copy_blocks(values + start * width, list.values, list.count * width);
        else
            for (uint32_t k = 0; k < list.count; k++)
                ((Text *)values)[start + k] = list_text_at(list, k);
        start += list.count;
    }
    flat.starts[count] = flat.total = (uint32_t)start;
    flat.elements =
        (Vector){ .type = element, .values = values, .nulls = memchr(nulls, 1, flat.total) ? nulls : NULL };
    return flat;
}

uint32_t *flat_owners(Arena *arena, const FlatLists *flat, uint32_t count)
{
    enum { STRIDE = 8 }; /* They are written in whole vectors. */
    uint32_t *owners = ARENA_RAW(arena, uint32_t, (size_t)flat->total + STRIDE);
    const uint32_t *starts = flat->starts;
    for (uint32_t i = 0; i < count; i++)
        for (size_t at = starts[i], end = starts[i + 1]; at < end; at += STRIDE)
            for (size_t k = 0; k < STRIDE; k++)
                owners[at + k] = i;
    return owners;
}

static void read_texts(const char *ends, uint32_t total, uint32_t first, uint32_t count, Text *texts)
{
    const char *bytes = ends + total * sizeof(uint32_t);
    uint32_t start = 0;
    if (first)
        memcpy(&start, ends + (first - 1) * sizeof start, sizeof start);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t end;
        memcpy(&end, ends + (first + i) * sizeof end, sizeof end);
        texts[i] = text_view(bytes + start, end - start);
        start = end;
    }
}

void list_read(const Text *list, uint32_t first, uint32_t count, Vector *target, uint32_t at)
{
    if (count == 0)
        return;
    Text padded[2] = { *list }; /* An inline list has no slack of its own to read into. */
    const char *flags = text_data(&padded[0]) + COUNT_SIZE;
    uint32_t total = list_count(list);
    memcpy(target->nulls + at, flags + first, count);
    size_t width = type_width(target->type);
    if (type_storage(target->type) == STORAGE_TEXT)
        read_texts(flags + total, total, first, count, vector_at(target, at));
    else
        memcpy(vector_at(target, at), flags + total + first * width, count * width);
}

Value list_get(const Text *list, Type element, uint32_t index)
{
    Value value = { .type = element, .wide = 0 };
    uint8_t is_null;
    list_read(list, index, 1, &(Vector){ .type = element, .values = &value.wide, .nulls = &is_null }, 0);
    value.is_null = is_null;
    return value;
}
