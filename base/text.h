/* base/text.h: a string in 16 bytes.
 *
 * Up to 15 bytes are always held inline, padded with zeros, with the length in the last byte; so short
 * strings are equal exactly when their two words are. A longer string is a borrowed pointer and a length, and
 * MEMORY_SLACK readable bytes must follow it, as they do in any arena or buffer. A zeroed Text is the empty
 * string. */
#pragma once

#include "base/arena.h"

#define TEXT_INLINE_MAX 15
#define TEXT_LONG_TAG 0xFF

typedef union Text {
    struct {
        char bytes[TEXT_INLINE_MAX];
        uint8_t tag; /* The length, or TEXT_LONG_TAG. */
    };
    struct {
        const char *pointer;
        uint32_t long_length;
    };
    uint64_t words[2];
} Text;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the tag is the top byte of the second word");

/* Row n keeps the first n of 16 bytes. */
extern const uint64_t text_keep_masks[TEXT_INLINE_MAX + 1][2];

static inline bool text_is_long(const Text *text)
{
    return text->tag == TEXT_LONG_TAG;
}

static inline uint32_t text_length(const Text *text)
{
    return text_is_long(text) ? text->long_length : text->tag;
}

/* Not ended by a NUL. For a short string this points into *text itself. */
static inline const char *text_data(const Text *text)
{
    return text_is_long(text) ? text->pointer : text->bytes;
}

static inline Text text_long(const char *bytes, size_t length)
{
    return (Text){ .words = { (uintptr_t)bytes, length | (uint64_t)TEXT_LONG_TAG << 56 } };
}

/* Borrows `bytes`, of which 16 must be readable whatever the length. */
static inline Text text_view(const char *bytes, size_t length)
{
    if (length > TEXT_INLINE_MAX)
        return text_long(bytes, length);
    return (
        Text){ .words = { load_word(bytes) & text_keep_masks[length][0],
                          (load_word(bytes + 8) & text_keep_masks[length][1]) | (uint64_t)length << 56 } };
}

/* Part of a string, short or long. Borrows what `text` borrows. */
static inline Text text_slice(const Text *text, size_t start, size_t length)
{
    if (text_is_long(text))
        return text_view(text->pointer + start, length);
    Uint128 rest = ((Uint128)text->words[1] << 64 | text->words[0]) >> (8 * start);
    return text_view((const char *)&rest, length & TEXT_INLINE_MAX);
}

Text text_copy(Arena *arena, const char *bytes, size_t length); /* Reads only `length` bytes. */

/* The same string, living as long as `arena`. */
static inline Text text_keep(Arena *arena, const Text *text)
{
    return text_is_long(text) ? text_copy(arena, text->pointer, text->long_length) : *text;
}

static inline bool text_equal(const Text *a, const Text *b)
{
    if (a->words[1] != b->words[1])
        return false;
    return a->words[0] == b->words[0] || (text_is_long(a) && !memcmp(a->pointer, b->pointer, a->long_length));
}

/* Starts to load a string: all of it, if it has up to 128 bytes. */
static ALWAYS_INLINE void text_prefetch(const Text *text)
{
    const char *bytes = text_data(text);
    prefetch(bytes);
    prefetch(bytes + text_length(text) / 2);
    prefetch(bytes + text_length(text));
}

/* The OR of the tags: TEXT_LONG_TAG if any string is long. */
uint8_t texts_combined_tag(const Text *texts, size_t count);

int text_compare_long(const Text *a, const Text *b);

/* Orders by bytes, which for UTF-8 is by code point. Returns -1, 0 or 1. */
static inline int text_compare(const Text *a, const Text *b)
{
    if (text_is_long(a) || text_is_long(b))
        return text_compare_long(a, b);
    Uint128 left = (Uint128)__builtin_bswap64(a->words[0]) << 64 | __builtin_bswap64(a->words[1]);
    Uint128 right = (Uint128)__builtin_bswap64(b->words[0]) << 64 | __builtin_bswap64(b->words[1]);
    return (left > right) - (left < right);
}
