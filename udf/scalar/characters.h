/* udf/scalar/characters.h: stretches of UTF-8, and counting, decoding and searching in them.
 * Text is valid UTF-8 wherever it comes from; on anything else these stay within bounds. */
#pragma once

#include "base/buffer.h"
#include "base/byte_match.h"
#include "base/digits.h"
#include "base/text.h"

#define ASCII_CHARACTERS 128
#define NOT_FOUND SIZE_MAX

/* Unless they are the contents of a Text on the stack, these are followed by MEMORY_SLACK readable bytes. */
typedef struct Bytes {
    const char *data;
    size_t size;
} Bytes;

static inline Bytes bytes_of(const Text *text)
{
    return (Bytes){ text_data(text), text_length(text) };
}

static inline Bytes bytes_from(Bytes bytes, size_t start)
{
    return (Bytes){ bytes.data + start, bytes.size - start };
}

static inline Text text_of(Bytes bytes)
{
    return text_view(bytes.data, bytes.size);
}

/* Returns the end of what it wrote. May write 16 bytes whatever the length. */
static inline char *text_write(char *out, const Text *text)
{
    if (text_is_long(text))
        memcpy(out, text->pointer, text->long_length);
    else
        memcpy(out, text, sizeof *text);
    return out + text_length(text);
}

static inline bool bytes_start_with(Bytes bytes, Bytes prefix)
{
    return bytes.size >= prefix.size && memcmp(bytes.data, prefix.data, prefix.size) == 0;
}

static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

static inline bool is_ascii_letter(char c)
{
    return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

static inline bool is_ascii_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* 0 to 15, or -1. */
static inline int hex_digit_value(char c)
{
    if (is_digit(c))
        return c - '0';
    return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'f' ? ascii_lower(c) - 'a' + 10 : -1;
}

static inline Bytes bytes_trim_blanks(Bytes bytes)
{
    while (bytes.size && is_ascii_blank(bytes.data[bytes.size - 1]))
        bytes.size--;
    while (bytes.size && is_ascii_blank(bytes.data[0]))
        bytes = bytes_from(bytes, 1);
    return bytes;
}

static inline bool text_is_ascii(const Text *text)
{
    if (!text_is_long(text))
        return !((text->words[0] | text->words[1]) & HIGH_BITS);
    const char *last = text->pointer + text->long_length - 16;
    uint64_t seen = load_word(last) | load_word(last + 8);
    for (const char *at = text->pointer; at < last; at += 16)
        seen |= load_word(at) | load_word(at + 8);
    return !(seen & HIGH_BITS);
}

static inline bool is_code_point(int64_t value)
{
    return value >= 0 && value <= 0x10FFFF && (value < 0xD800 || value > 0xDFFF);
}

static inline bool utf8_continues(char c)
{
    return ((uint8_t)c & 0xC0) == 0x80;
}

/* Where the character after the one at `at` starts. */
static inline size_t utf8_next(Bytes bytes, size_t at)
{
    do
        at++;
    while (at < bytes.size && utf8_continues(bytes.data[at]));
    return at;
}

size_t utf8_count(Bytes bytes);
size_t utf8_skip(Bytes bytes, uint64_t characters); /* The offset after so many, or the size. */
int32_t utf8_decode(Bytes bytes, size_t *at);       /* Advances `at`. */
void utf8_append(Buffer *out, int32_t code_point);
bool utf8_is_valid(Bytes bytes);
/* Flips the case of those of eight ASCII bytes that lie between `first` and `first` + 25. */
static inline uint64_t flip_letters(uint64_t word, uint8_t first)
{
    uint64_t from_first = word + EACH_BYTE * (0x80U - first),
             past_last = word + EACH_BYTE * (0x80U - first - 26);
    return word ^ (from_first & ~past_last & HIGH_BITS) >> 2;
}

/* `text` in lower or upper case, by Unicode's one-to-one mappings. */
Text text_to_case(Arena *arena, const Text *text, bool upper);

static inline size_t text_characters(const Text *text)
{
    return text_is_ascii(text) ? text_length(text) : utf8_count(bytes_of(text));
}

size_t bytes_find_long(Bytes haystack, Bytes needle);

/* The offset of the first `needle`, or NOT_FOUND. Tests its first and last byte at 32 places at once, which
 * leaves few places to compare in full. Needs the slack after `haystack`. */
static ALWAYS_INLINE size_t bytes_find(Bytes haystack, Bytes needle)
{
    if (UNLIKELY(needle.size - 1 >= 32))
        return bytes_find_long(haystack, needle);
    size_t last = needle.size - 1;
    ptrdiff_t places = (ptrdiff_t)haystack.size - (ptrdiff_t)last;
    char head = needle.data[0], tail = needle.data[last];
    for (ptrdiff_t at = 0; at < places; at += 32) {
        const char *here = haystack.data + at;
        uint32_t found = (match_sixteen(here, head) & match_sixteen(here + last, tail)) |
                         (match_sixteen(here + 16, head) & match_sixteen(here + 16 + last, tail)) << 16;
        found &= (uint32_t)((UINT64_C(1) << MIN(places - at, 32)) - 1);
        for (; found; found &= found - 1) {
            size_t offset = (size_t)__builtin_ctz(found);
            if (last < 2 || memcmp(here + offset + 1, needle.data + 1, last - 1) == 0)
                return (size_t)at + offset;
        }
    }
    return NOT_FOUND;
}
