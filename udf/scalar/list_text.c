#include "udf/scalar/list_text.h"

#include <strings.h>

#include "base/list.h"

static bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

/* Where the element at the start of `text` ends: at a comma outside quotes and brackets, or with the text. */
static size_t element_end(Bytes text)
{
    size_t depth = 0, at = 0;
    char quote = 0;
    bool at_start = true;
    for (; at < text.size && (quote || depth || text.data[at] != ','); at++) {
        char c = text.data[at];
        if (quote && c == '\\')
            at++;
        else if (quote)
            quote = c == quote ? '\0' : quote;
        else if (is_quote(c) && at_start)
            quote = c;
        else if (c == '[')
            depth++;
        else if (c == ']' && depth-- == 0)
            return NOT_FOUND;
        at_start = c == '[' || c == ',' || (at_start && is_ascii_blank(c));
    }
    return quote || depth ? NOT_FOUND : at;
}

static Text unquote(Arena *arena, Bytes element)
{
    if (element.size < 2 || !is_quote(element.data[0]) || element.data[element.size - 1] != element.data[0])
        return text_of(element);
    char *out = arena_bytes(arena, element.size);
    size_t size = 0;
    for (size_t at = 1; at + 1 < element.size; at++) {
        at += element.data[at] == '\\' && at + 2 < element.size;
        out[size++] = element.data[at];
    }
    return text_view(out, size);
}

bool list_from_text(Arena *arena, Bytes text, Text *list)
{
    text = bytes_trim_blanks(text);
    if (text.size < 2 || text.data[0] != '[' || text.data[text.size - 1] != ']')
        return false;
    Bytes rest = bytes_trim_blanks((Bytes){ text.data + 1, text.size - 2 });
    ARRAY(Text) texts = { 0 };
    ARRAY(uint8_t) nulls = { 0 };
    for (bool more = rest.size > 0; more;) {
        size_t end = element_end(rest);
        if (end == NOT_FOUND)
            return false;
        Bytes element = bytes_trim_blanks((Bytes){ rest.data, end });
        ARRAY_PUSH(arena, nulls, element.size == 4 && strncasecmp(element.data, "null", 4) == 0);
        ARRAY_PUSH(arena, texts, unquote(arena, element));
        more = end < rest.size;
        rest = bytes_from(rest, end + more);
    }
    Vector elements = { .type = TYPE(TYPE_TEXT), .values = texts.items, .nulls = nulls.items };
    *list = list_pack(arena, &elements, 0, texts.count);
    return true;
}
