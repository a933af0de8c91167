#include "base/text.h"

#include "base/simd.h"

#define FIRST_BYTES(n) ((UINT64_C(1) << 8 * (n)) - 1)

const uint64_t text_keep_masks[TEXT_INLINE_MAX + 1][2] = {
    { FIRST_BYTES(0), 0 },          { FIRST_BYTES(1), 0 },          { FIRST_BYTES(2), 0 },
    { FIRST_BYTES(3), 0 },          { FIRST_BYTES(4), 0 },          { FIRST_BYTES(5), 0 },
    { FIRST_BYTES(6), 0 },          { FIRST_BYTES(7), 0 },          { UINT64_MAX, FIRST_BYTES(0) },
    { UINT64_MAX, FIRST_BYTES(1) }, { UINT64_MAX, FIRST_BYTES(2) }, { UINT64_MAX, FIRST_BYTES(3) },
    { UINT64_MAX, FIRST_BYTES(4) }, { UINT64_MAX, FIRST_BYTES(5) }, { UINT64_MAX, FIRST_BYTES(6) },
    { UINT64_MAX, FIRST_BYTES(7) },
};

Text text_copy(Arena *arena, const char *bytes, size_t length)
{
    if (length > TEXT_INLINE_MAX)
        return text_long(memcpy(arena_bytes(arena, length), bytes, length), length);
    Text text = { .tag = (uint8_t)length };
    if (length)
        memcpy(text.bytes, bytes, length);
    return text;
}

int text_compare_long(const Text *a, const Text *b)
{
    uint64_t a_start = load_word(text_data(a)), b_start = load_word(text_data(b));
    if (a_start != b_start) /* Usually so, and then there is no call to make. */
        return __builtin_bswap64(a_start) > __builtin_bswap64(b_start) ? 1 : -1;
    uint32_t a_length = text_length(a), b_length = text_length(b);
    int order = memcmp(text_data(a), text_data(b), MIN(a_length, b_length));
    return order ? (order > 0) - (order < 0) : (a_length > b_length) - (a_length < b_length);
}

SIMD_KERNEL(uint8_t, combine_tags, (const Text *texts, size_t count), (texts, count))
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= texts[i].words[1];
    return (uint8_t)(bits >> 56);
}

uint8_t texts_combined_tag(const Text *texts, size_t count)
{
    return combine_tags(texts, count);
}
