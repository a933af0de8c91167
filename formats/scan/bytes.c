/* formats/scan/bytes.c: each byte is judged by itself and its predecessors, so that the loops vectorise. */
#include "formats/scan/bytes.h"

#include "base/simd.h"

#define STRETCH_BYTES 192 /* Whole vectors, yet few enough to count in a byte. */
#define UTF8_LOOK_BACK 3

static ALWAYS_INLINE uint8_t count_in_stretch(const char *text, size_t size)
{
    uint8_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += (text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n'));
    return count;
}

SIMD_KERNEL(size_t, count_followed, (const char *text, size_t size), (text, size))
{
    size_t count = 0, at = 0;
    for (; at + STRETCH_BYTES <= size; at += STRETCH_BYTES)
        count += count_in_stretch(text + at, STRETCH_BYTES);
    return count + count_in_stretch(text + at, size - at);
}

size_t count_line_ends(const char *text, size_t size)
{
    return size ? count_followed(text, size - 1) + (text[size - 1] == '\n' || text[size - 1] == '\r') : 0;
}

/* The last four terms refuse overlong forms, surrogates, and code points beyond U+10FFFF. */
static ALWAYS_INLINE uint8_t is_misplaced(uint8_t third, uint8_t second, uint8_t last, uint8_t byte)
{
    uint8_t must_continue = (last >= 0xC0) | (second >= 0xE0) | (third >= 0xF0);
    return (must_continue ^ ((byte & 0xC0) == 0x80)) | (byte > 0xF4) | ((byte & 0xFE) == 0xC0) |
           ((last == 0xE0) & (byte < 0xA0)) | ((last == 0xED) & (byte > 0x9F)) |
           ((last == 0xF0) & (byte < 0x90)) | ((last == 0xF4) & (byte > 0x8F));
}

SIMD_KERNEL(bool, any_misplaced, (const uint8_t *bytes, size_t size), (bytes, size))
{
    uint8_t any = 0;
    for (size_t i = UTF8_LOOK_BACK; i < size; i++)
        any |= is_misplaced(bytes[i - 3], bytes[i - 2], bytes[i - 1], bytes[i]);
    return any;
}

/* Takes whatever lies outside the text for ASCII. */
static size_t find_misplaced(const uint8_t *bytes, size_t size, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        if (is_misplaced(i >= 3 ? bytes[i - 3] : 0, i >= 2 ? bytes[i - 2] : 0, i >= 1 ? bytes[i - 1] : 0,
                         i < size ? bytes[i] : 0))
            return i;
    }
    return SIZE_MAX;
}

size_t find_invalid_utf8(const char *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;
    size_t found = find_misplaced(bytes, size, 0, MIN(size, UTF8_LOOK_BACK));
    if (found != SIZE_MAX)
        return found;
    return find_misplaced(bytes, size, any_misplaced(bytes, size) ? 0 : size, size + 1);
}
