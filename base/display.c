#include "base/display.h"

#include <utf8proc.h>

/* Returns the character's length. A byte that starts none is taken alone, as code -1. */
static size_t next_character(const char *text, size_t length, int32_t *code)
{
    *code = (unsigned char)*text;
    if (*code < 0x80)
        return 1;
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)length, code);
    return size > 0 ? (size_t)size : 1;
}

static bool steers_terminal(int32_t code)
{
    return code < ' ' || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void display_escape(Buffer *out, const char *text, size_t length)
{
    size_t copied = 0;
    for (size_t at = 0, size; at < length; at += size) {
        int32_t code;
        size = next_character(text + at, length - at, &code);
        if (!steers_terminal(code))
            continue;
        buffer_append(out, text + copied, at - copied);
        copied = at + size;
        if (code == '\t' || code == '\n' || code == '\r')
            buffer_append(out, code == '\t' ? "\\t" : code == '\n' ? "\\n" : "\\r", 2);
        else if (size == 1)
            buffer_printf(out, "\\x%02X", (unsigned char)text[at]);
        else
            buffer_printf(out, "\\u%04X", (unsigned)code);
    }
    buffer_append(out, text + copied, length - copied);
}

/* Walks while the text is within `limit` columns. Returns the bytes walked. */
static size_t measure(const char *text, size_t length, size_t limit, size_t *width)
{
    size_t at = 0, columns = 0;
    while (at < length) {
        int32_t code;
        size_t size = next_character(text + at, length - at, &code);
        size_t own = size == 1 ? 1 : (size_t)utf8proc_charwidth(code);
        if (own > limit - columns)
            break;
        columns += own;
        at += size;
    }
    *width = columns;
    return at;
}

size_t display_width(const char *text, size_t length)
{
    size_t width;
    measure(text, length, SIZE_MAX, &width);
    return width;
}

size_t display_fit(const char *text, size_t length, size_t width)
{
    return measure(text, length, width, &width);
}
