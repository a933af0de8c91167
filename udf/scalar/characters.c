#include "udf/scalar/characters.h"

#include <utf8proc.h>

#define REPLACEMENT_CHARACTER 0xFFFD

size_t utf8_count(Bytes bytes)
{
    size_t count = 0, at = 0;
    for (; at + 8 <= bytes.size; at += 8) {
        uint64_t word = load_word(bytes.data + at);
        uint64_t starts = (~word | word << 1) & HIGH_BITS;
        count += (starts >> 7) * EACH_BYTE >> 56;
    }
    for (; at < bytes.size; at++)
        count += !utf8_continues(bytes.data[at]);
    return count;
}

size_t utf8_skip(Bytes bytes, uint64_t characters)
{
    size_t at = 0;
    while (characters >= 8 && at + 8 <= bytes.size && !(load_word(bytes.data + at) & HIGH_BITS)) {
        at += 8;
        characters -= 8;
    }
    for (; characters && at < bytes.size; characters--)
        at = utf8_next(bytes, at);
    return at;
}

int32_t utf8_decode(Bytes bytes, size_t *at)
{
    const uint8_t *start = (const uint8_t *)bytes.data + *at;
    int32_t code_point = start[0];
    ptrdiff_t length =
        code_point < 0x80 ? 1 : utf8proc_iterate(start, (ptrdiff_t)(bytes.size - *at), &code_point);
    *at += (size_t)MAX(length, 1);
    return length > 0 ? code_point : REPLACEMENT_CHARACTER;
}

void utf8_append(Buffer *out, int32_t code_point)
{
    uint8_t *end = (uint8_t *)buffer_reserve(out, 4);
    out->size += (size_t)utf8proc_encode_char(code_point, end);
}

bool utf8_is_valid(Bytes bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const uint8_t *start = (const uint8_t *)bytes.data + at;
        int32_t code_point;
        ptrdiff_t length =
            *start < 0x80 ? 1 : utf8proc_iterate(start, (ptrdiff_t)(bytes.size - at), &code_point);
        if (length <= 0)
            return false;
        at += (size_t)length;
    }
    return true;
}

static Text unicode_to_case(Arena *arena, Bytes bytes, bool upper)
{
    /* No mapping makes a character more than half as long again, but a stray byte becomes three. */
    uint8_t *out = (uint8_t *)arena_bytes(arena, 3 * bytes.size);
    size_t size = 0;
    for (size_t at = 0; at < bytes.size;) {
        int32_t code_point = utf8_decode(bytes, &at);
        size += (size_t)utf8proc_encode_char(
            upper ? utf8proc_toupper(code_point) : utf8proc_tolower(code_point), out + size);
    }
    return text_view((const char *)out, size);
}

Text text_to_case(Arena *arena, const Text *text, bool upper)
{
    if (!text_is_ascii(text))
        return unicode_to_case(arena, bytes_of(text), upper);
    uint8_t first = upper ? 'a' : 'A';
    if (!text_is_long(text)) /* The length in the last byte is no letter. */
        return (
            Text){ .words = { flip_letters(text->words[0], first), flip_letters(text->words[1], first) } };
    char *out = arena_bytes(arena, text->long_length);
    for (size_t at = 0; at < text->long_length; at += 8)
        store_word(out + at, flip_letters(load_word(text->pointer + at), first));
    return text_long(out, text->long_length);
}

size_t bytes_find_long(Bytes haystack, Bytes needle)
{
    const char *found = memmem(haystack.data, haystack.size, needle.data, needle.size);
    return found ? (size_t)(found - haystack.data) : NOT_FOUND;
}
