/* formats/scan/bytes.c: each byte is judged by itself and its predecessors, so that the loops vectorise. */
#include "formats/scan/bytes.h"

#include "base/byte_match.h"

#include "base/simd.h"

#define STRETCH_BYTES 192 /* Whole vectors, yet few enough to count in a byte. */
#define UTF8_LOOK_BACK 3
#define VECTOR_BYTES 64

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

static ALWAYS_INLINE uint8_t excess(uint8_t byte, uint8_t bound)
{
    return MAX(byte, bound) - bound;
}

static ALWAYS_INLINE uint8_t least(uint8_t a, uint8_t b)
{
    return MIN(a, b);
}

/* Not zero if `byte` cannot follow the three before it. Written without comparisons, it is twice as fast. */
static ALWAYS_INLINE uint8_t is_misplaced(uint8_t third, uint8_t second, uint8_t last, uint8_t byte)
{
    /* In the top bit: a lead byte (from C0, E0 or F0 up) calls for a continuation; and this is one. */
    uint8_t must_continue = excess(last, 0x40) | excess(second, 0x60) | excess(third, 0x70);
    uint8_t continues = byte & ~(uint8_t)(byte + byte);
    /* Each is zero for what is forbidden. */
    uint8_t overlong =
        least(least((byte ^ 0xC0) & 0xFE, (last ^ 0xE0) | (byte & 0x20)), (last ^ 0xF0) | (byte & 0x30));
    uint8_t surrogate = (last ^ 0xED) | (~byte & 0x20);
    uint8_t too_large = (last ^ 0xF4) | ((uint8_t)(byte - 0x90) & 0x80);
    return ((must_continue ^ continues) & 0x80) | excess(byte, 0xF4) |
           (least(least(overlong, surrogate), least(too_large, 1)) ^ 1);
}

static ALWAYS_INLINE uint8_t misplaced_in_stretch(const uint8_t *bytes, size_t size)
{
    uint8_t any = 0;
    for (const uint8_t *at = bytes; at < bytes + size; at++)
        any |= is_misplaced(at[-3], at[-2], at[-1], at[0]);
    return any;
}

/* Of all but the first few bytes. The last vector overlaps the others, so that none is left to a
 * byte loop. */
SIMD_KERNEL(bool, any_misplaced, (const uint8_t *bytes, size_t size), (bytes, size))
{
    size_t vectors = (size - UTF8_LOOK_BACK) / VECTOR_BYTES;
    return misplaced_in_stretch(bytes + UTF8_LOOK_BACK, vectors * VECTOR_BYTES) |
           misplaced_in_stretch(bytes + size - VECTOR_BYTES, VECTOR_BYTES);
}

static size_t count_ascii(const char *text, size_t size)
{
    size_t at = 0;
    while (at + 8 <= size && !(load_word(text + at) & HIGH_BITS))
        at += 8;
    while (at < size && (uint8_t)text[at] < 0x80)
        at++;
    return at;
}

/* Takes whatever lies outside the text for ASCII. */
static size_t find_misplaced(const uint8_t *bytes, size_t size, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        uint8_t third = i >= 3 ? bytes[i - 3] : 0, second = i >= 2 ? bytes[i - 2] : 0;
        uint8_t last = i >= 1 ? bytes[i - 1] : 0, byte = i < size ? bytes[i] : 0;
        if ((third | second | last | byte) >= 0x80 && is_misplaced(third, second, last, byte))
            return i;
    }
    return SIZE_MAX;
}

size_t find_invalid_utf8(const char *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;
    size_t from = count_ascii(text, size);
    if (from == size)
        return SIZE_MAX;
    if (size >= UTF8_LOOK_BACK + VECTOR_BYTES && find_misplaced(bytes, size, 0, UTF8_LOOK_BACK) == SIZE_MAX &&
        !any_misplaced(bytes, size))
        from = size;
    return find_misplaced(bytes, size, from, size + 1);
}
