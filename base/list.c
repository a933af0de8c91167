#include "base/list.h"

#include "base/error.h"

#define COUNT_SIZE sizeof(uint32_t)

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
    memcpy(values, elements->values, count * width);
    for (uint32_t i = 0; elements->nulls && i < count; i++)
        if (elements->nulls[i])
            memset(values + i * width, 0, width);
}

Text list_pack(Arena *arena, const Vector *elements, uint32_t first, uint32_t count)
{
    if (count == 0)
        return (Text){ 0 };
    Vector slice = vector_slice(elements, first);
    size_t size = packed_size(&slice, count);
    if (size > INT32_MAX)
        fatal("a list is larger than 2 GiB");
    char *list = arena_bytes(arena, size);
    memcpy(list, &count, COUNT_SIZE);
    if (slice.nulls)
        memcpy(list + COUNT_SIZE, slice.nulls, count);
    else
        memset(list + COUNT_SIZE, 0, count);
    if (type_storage(slice.type) == STORAGE_TEXT)
        pack_texts(list + COUNT_SIZE + count, &slice, count);
    else
        pack_values(list + COUNT_SIZE + count, &slice, count);
    return text_view(list, size);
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

Vector list_unpack(Arena *arena, Type element, const Text *list)
{
    uint32_t count = list_count(list);
    Vector vector = vector_new(arena, element, count);
    vector.nulls = arena_alloc(arena, count);
    list_read(list, 0, count, &vector, 0);
    if (!memchr(vector.nulls, 1, count))
        vector.nulls = NULL;
    return vector;
}

Value list_get(const Text *list, Type element, uint32_t index)
{
    Value value = { .type = element, .wide = 0 };
    uint8_t is_null;
    list_read(list, index, 1, &(Vector){ .type = element, .values = &value.wide, .nulls = &is_null }, 0);
    value.is_null = is_null;
    return value;
}
