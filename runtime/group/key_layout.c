#include "runtime/group/key_layout.h"

#include "base/simd.h"

#define FLAGS_PER_WORD 64
#define TEXT_FOLDED_MAX 7 /* So many bytes and their tag share one word: the OR of the two. */
#define TAG_BYTE (UINT64_C(0xFF) << 56)

static bool is_text(Type type)
{
    return type_storage(type) == STORAGE_TEXT;
}

static bool has_nulls(const Vector *vector, uint32_t count)
{
    return vector->nulls && memchr(vector->nulls, 1, count);
}

KeyLayout key_layout_new(Arena *arena, const Job *job)
{
    Type *types = ARENA_RAW(arena, Type, job->group_keys);
    uint8_t *words = ARENA_RAW(arena, uint8_t, job->group_keys);
    uint32_t width = 0;
    for (uint32_t key = 0; key < job->group_keys; key++) {
        types[key] = job->mapped.types[job->comparator.items[key].column];
        words[key] = type_width(types[key]) > sizeof(uint64_t) && !is_text(types[key]) ? 2 : 1;
        width += words[key];
    }
    return (KeyLayout){ job->group_keys, types, words, width, width };
}

KeyLayout key_layout_widen(Arena *arena, const KeyLayout *layout, const Vector *keys, uint32_t count)
{
    uint8_t *words = arena_copy(arena, layout->words, layout->key_count);
    bool needs_flags = layout->width > layout->value_words;
    uint32_t value_words = 0;
    for (uint32_t key = 0; key < layout->key_count; key++) {
        if (is_text(layout->types[key]) && texts_combined_tag(keys[key].values, count) > TEXT_FOLDED_MAX)
            words[key] = 2;
        value_words += words[key];
        needs_flags |= has_nulls(&keys[key], count);
    }
    uint32_t flag_words = needs_flags ? (layout->key_count + FLAGS_PER_WORD - 1) / FLAGS_PER_WORD : 0;
    return (KeyLayout){ layout->key_count, layout->types, words, value_words, value_words + flag_words };
}

/* These two return the OR of the second words. */
SIMD_KERNEL(uint64_t, split_pairs,
            (const uint64_t *restrict pairs, size_t count, uint64_t *restrict first,
             uint64_t *restrict second),
            (pairs, count, first, second))
{
    uint64_t any = 0;
    for (size_t i = 0; i < count; i++) {
        first[i] = pairs[2 * i];
        second[i] = pairs[2 * i + 1];
        any |= pairs[2 * i + 1];
    }
    return any;
}

SIMD_KERNEL(uint64_t, fold_pairs, (const uint64_t *restrict pairs, size_t count, uint64_t *restrict folded),
            (pairs, count, folded))
{
    uint64_t any = 0;
    for (size_t i = 0; i < count; i++) {
        folded[i] = pairs[2 * i] | pairs[2 * i + 1];
        any |= pairs[2 * i + 1];
    }
    return any;
}

/* Fills a plane, or two that lie one after the other. Returns the combined tag of text, else 0. */
static uint8_t pack_values(const Vector *vector, uint32_t words, size_t count, uint64_t *restrict plane)
{
    const void *values = vector->values;
    if (words == 2) {
        uint8_t tag = (uint8_t)(split_pairs(values, count, plane, plane + count) >> 56);
        return is_text(vector->type) ? tag : 0;
    }
    if (is_text(vector->type))
        return (uint8_t)(fold_pairs(values, count, plane) >> 56);
    if (type_storage(vector->type) == STORAGE_INT64)
        memcpy(plane, values, count * sizeof *plane);
    else if (type_storage(vector->type) == STORAGE_DOUBLE)
        for (size_t i = 0; i < count; i++)
            ((double *)plane)[i] = ((const double *)values)[i] + 0.0; /* -0.0 is 0.0. */
    else
        for (size_t i = 0; i < count; i++)
            plane[i] = ((const uint8_t *)values)[i];
    return 0;
}

SIMD_KERNEL(void, flag_nulls,
            (const uint8_t *restrict nulls, size_t count, unsigned bit, uint64_t *restrict plane,
             uint64_t *restrict flags),
            (nulls, count, bit, plane, flags))
{
    for (size_t i = 0; i < count; i++) {
        plane[i] &= (uint64_t)nulls[i] - 1;
        flags[i] |= (uint64_t)nulls[i] << bit;
    }
}

KeyPlanes key_layout_pack(const KeyLayout *layout, const Vector *keys, uint32_t count, TextPool *pool,
                          Arena *scratch)
{
    const uint64_t **planes = ARENA_RAW(scratch, const uint64_t *, layout->width);
    uint64_t *room = ARENA_RAW(scratch, uint64_t, (size_t)layout->width * count);
    for (size_t word = 0; word < layout->width; word++)
        planes[word] = room + word * count;
    uint64_t *flags = room + (size_t)layout->value_words * count;
    memset(flags, 0, (size_t)(layout->width - layout->value_words) * count * sizeof *flags);

    for (size_t key = 0, word = 0; key < layout->key_count; word += layout->words[key++]) {
        const Vector *vector = &keys[key];
        bool any_null = has_nulls(vector, count);
        if (type_storage(vector->type) == STORAGE_INT64 && !any_null) {
            planes[word] = vector->values;
            continue;
        }
        uint64_t *plane = room + word * count;
        uint8_t tag = pack_values(vector, layout->words[key], count, plane);
        if ((any_null && layout->width == layout->value_words) ||
            (layout->words[key] == 1 && tag > TEXT_FOLDED_MAX))
            return NULL;
        for (size_t part = 0; any_null && part < layout->words[key]; part++)
            flag_nulls(vector->nulls, count, key % FLAGS_PER_WORD, plane + part * count,
                       flags + key / FLAGS_PER_WORD * count);
        if (tag == TEXT_LONG_TAG)
            text_pool_intern(pool, plane, plane + count, count);
    }
    return planes;
}

static void unpack_values(KeyPlanes planes, uint32_t word_count, size_t count, Vector *vector)
{
    const uint64_t *words = planes[0], *second_words = planes[word_count - 1];
    if (word_count == 2)
        for (size_t i = 0; i < count; i++)
            ((Text *)vector->values)[i] = (Text){ .words = { words[i], second_words[i] } };
    else if (is_text(vector->type))
        for (size_t i = 0; i < count; i++)
            ((Text *)vector->values)[i] = (Text){ .words = { words[i] & ~TAG_BYTE, words[i] & TAG_BYTE } };
    else if (type_storage(vector->type) == STORAGE_BYTE)
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)vector->values)[i] = (uint8_t)words[i];
    else
        memcpy(vector->values, words, count * sizeof *words);
}

void key_layout_unpack(const KeyLayout *layout, KeyPlanes planes, uint32_t count, Arena *scratch,
                       Vector *keys)
{
    for (size_t key = 0, word = 0; key < layout->key_count; word += layout->words[key++]) {
        keys[key] = vector_new(scratch, layout->types[key], count);
        unpack_values(planes + word, layout->words[key], count, &keys[key]);
        if (layout->width == layout->value_words)
            continue;
        const uint64_t *flags = planes[layout->value_words + key / FLAGS_PER_WORD];
        uint8_t *nulls = vector_make_nulls(scratch, &keys[key], count);
        for (size_t i = 0; i < count; i++)
            nulls[i] = (flags[i] >> (key % FLAGS_PER_WORD)) & 1;
    }
}
