#include "udf/scalar/list_builder.h"

#include "base/list.h"

static NO_INLINE void grow(ListBuilder *builder, uint32_t extra)
{
    Arena *arena = builder->call->arena;
    Vector old = builder->elements;
    size_t needed = (size_t)builder->count + extra;
    if (needed > INT32_MAX)
        fatal("a list has more than 2^31 elements");
    builder->capacity = (uint32_t)MAX(2 * needed, 16U);
    builder->elements = vector_new(arena, old.type, builder->capacity);
    builder->elements.nulls = arena_alloc(arena, builder->capacity);
    if (builder->count) {
        memcpy(builder->elements.values, old.values, builder->count * type_width(old.type));
        memcpy(builder->elements.nulls, old.nulls, builder->count);
    }
}

void list_reserve(ListBuilder *builder, uint32_t extra)
{
    if (extra > builder->capacity - builder->count)
        grow(builder, extra);
}

/* Returns the index of the first new element. */
static inline uint32_t extend(ListBuilder *builder, uint32_t extra)
{
    list_reserve(builder, extra);
    builder->count += extra;
    return builder->count - extra;
}

ListBuilder list_builder_of(ScalarCall *call, Type element)
{
    ListBuilder builder = { .call = call, .elements = { .type = element } };
    grow(&builder, 0);
    return builder;
}

ListBuilder list_builder(ScalarCall *call)
{
    return list_builder_of(call, type_element(call->result.type));
}

void list_add_row(ListBuilder *builder, const Vector *vector, uint32_t row)
{
    uint32_t at = extend(builder, 1);
    size_t width = type_width(vector->type);
    char *target = (char *)builder->elements.values + at * width;
    const char *source = (const char *)vector->values + row * width;
    if (width == 16)
        memcpy(target, source, 16);
    else if (width == 8)
        memcpy(target, source, 8);
    else
        *target = *source;
    builder->elements.nulls[at] = vector_is_null(vector, row);
}

void list_add_text(ListBuilder *builder, Text text, bool is_null)
{
    uint32_t at = extend(builder, 1);
    ((Text *)builder->elements.values)[at] = text;
    builder->elements.nulls[at] = is_null;
}

void list_add_all(ListBuilder *builder, const Text *list)
{
    uint32_t at = extend(builder, list_count(list));
    list_read(list, 0, list_count(list), &builder->elements, at);
}

void list_load(ListBuilder *builder, const Text *list)
{
    builder->count = 0;
    list_add_all(builder, list);
}

bool list_finish(ListBuilder *builder, uint32_t row)
{
    Text list = list_pack(builder->call->arena, &builder->elements, 0, builder->count);
    builder->count = 0;
    return call_store_list(builder->call, row, list);
}
