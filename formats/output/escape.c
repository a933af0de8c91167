#include "formats/output/escape.h"

#include <math.h>

#include "base/convert.h"
#include "base/digits.h"
#include "base/display.h"
#include "base/list.h"

#define HIVE_DEEPEST_LIST 7 /* Its separators end at Ctrl-H. */

static bool is_null_mark(const char *text, size_t length)
{
    return length == 2 && text[0] == '\\' && text[1] == 'N';
}

/* A delimiter's first byte is enough: "a|" before the delimiter "||" would split in the wrong place. */
static bool holds_separator(const RowFormat *format, const char *text, size_t length)
{
    return memchr(text, format->delimiter[0], length) || memchr(text, '\n', length) ||
           memchr(text, '\r', length);
}

static void append_quoted(Buffer *out, const char *opening, const char *text, size_t length)
{
    buffer_append_string(out, opening);
    for (const char *quote; (quote = memchr(text, '"', length));) {
        size_t run = (size_t)(quote + 1 - text);
        buffer_append(out, text, run);
        buffer_append_char(out, '"');
        text += run;
        length -= run;
    }
    buffer_append(out, text, length);
    buffer_append_char(out, '"');
}

Escaped escape_delimited(const RowFormat *format, const char *text, size_t length, Buffer *out)
{
    bool for_quotes =
        format->kind == FORMAT_TSV ? length && text[0] == '"' : !length || memchr(text, '"', length);
    if (!for_quotes && !holds_separator(format, text, length) && !is_null_mark(text, length))
        return ESCAPE_NOT_NEEDED;
    append_quoted(out, "\"", text, length);
    return ESCAPE_DONE;
}

/* Some spreadsheets trim spaces first, and some take the full-width signs too. */
static bool starts_formula(const char *text, size_t length)
{
    static const char *const signs[] = { "=",  "+",      "-",      "@",      "\t",    "\r",
                                         "\n", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20" };
    for (; length && *text == ' '; length--)
        text++;
    for (size_t i = 0; length && i < COUNT_OF(signs); i++)
        if (*text == *signs[i] && strlen(signs[i]) <= length && !memcmp(text, signs[i], strlen(signs[i])))
            return true;
    return false;
}

Escaped escape_spreadsheet(const RowFormat *format, const char *text, size_t length, Buffer *out)
{
    bool is_formula = starts_formula(text, length);
    /* A spreadsheet may split at any of these, whatever our delimiter is, and find a formula after it. */
    if (!is_formula && !memchr(text, ';', length) && !memchr(text, ',', length) &&
        !memchr(text, '\t', length))
        return escape_delimited(format, text, length, out);
    append_quoted(out, is_formula ? "\"'" : "\"", text, length);
    return ESCAPE_DONE;
}

Escaped escape_hive(const RowFormat *format, const char *text, size_t length, Buffer *out)
{
    (void)out;
    return holds_separator(format, text, length) || is_null_mark(text, length) ? ESCAPE_IMPOSSIBLE
                                                                               : ESCAPE_NOT_NEEDED;
}

Escaped escape_for_terminal(const RowFormat *format, const char *text, size_t length, Buffer *out)
{
    (void)format;
    display_escape(out, text, length);
    return ESCAPE_DONE;
}

static bool is_markdown_mark(const char *text, size_t length, size_t at)
{
    switch (text[at]) {
    case '\\':
    case '|':
    case '`':
    case '*':
    case '~':
    case '[':
    case ']':
    case '<':
    case '>':
    case '&':
    case '$':
        return true;
    case '_': /* Inside a word it is plain. */
        return at == 0 || at + 1 == length || !is_alphanumeric(text[at - 1]) ||
               !is_alphanumeric(text[at + 1]);
    default:
        return false;
    }
}

Escaped escape_markdown(const RowFormat *format, const char *text, size_t length, Buffer *out)
{
    (void)format;
    size_t copied = 0;
    for (size_t at = 0; at < length; at++) {
        bool is_break = text[at] == '\n' || text[at] == '\r';
        if (!is_break && !is_markdown_mark(text, length, at))
            continue;
        display_escape(out, text + copied, at - copied);
        buffer_append_string(out, is_break ? "<br>" : "\\");
        at += text[at] == '\r' && at + 1 < length && text[at + 1] == '\n';
        copied = at + is_break;
    }
    display_escape(out, text + copied, length - copied);
    return ESCAPE_DONE;
}

Escaped escape_json(const RowFormat *format, const char *text, size_t length, Buffer *out)
{
    static const char letters['\\' + 1] = {
        ['"'] = '"', ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't',
    };
    (void)format;
    size_t copied = 0;
    for (size_t at = 0; at < length; at++) {
        unsigned char c = (unsigned char)text[at];
        if (c >= ' ' && c != '"' && c != '\\')
            continue;
        buffer_append(out, text + copied, at - copied);
        copied = at + 1;
        if (letters[c])
            buffer_append(out, (char[]){ '\\', letters[c] }, 2);
        else
            buffer_printf(out, "\\u%04x", c);
    }
    buffer_append(out, text + copied, length - copied);
    return ESCAPE_DONE;
}

bool json_quotes(Type type)
{
    return !type_is_number(type) && type_storage(type) != STORAGE_BYTE;
}

void append_json_string(Buffer *out, const char *text, size_t length)
{
    buffer_append_char(out, '"');
    escape_json(NULL, text, length, out);
    buffer_append_char(out, '"');
}

void append_json_value(Buffer *out, const Value *value)
{
    if (value->is_null) {
        buffer_append_string(out, "null");
    } else if (value->type.id == TYPE_TEXT) {
        append_json_string(out, text_data(&value->text), text_length(&value->text));
    } else if (value->type.id == TYPE_LIST) {
        buffer_append_char(out, '[');
        for (uint32_t i = 0; i < list_count(&value->text); i++) {
            Value element = list_get(&value->text, type_element(value->type), i);
            buffer_append(out, ",", i > 0);
            append_json_value(out, &element);
        }
        buffer_append_char(out, ']');
    } else if (value->type.id == TYPE_DOUBLE && !isfinite(value->real)) { /* JSON has no such numbers. */
        buffer_append_string(out, isnan(value->real) ? "\"NaN\""
                                  : value->real < 0  ? "\"-Infinity\""
                                                     : "\"Infinity\"");
    } else {
        buffer_append(out, "\"", json_quotes(value->type));
        format_value(out, value);
        buffer_append(out, "\"", json_quotes(value->type));
    }
}

static bool append_hive_level(const RowFormat *format, Buffer *out, const Value *value, char separator)
{
    if (value->is_null) {
        buffer_append_string(out, "\\N");
        return true;
    }
    if (value->type.id != TYPE_LIST) {
        size_t start = out->size;
        format_value(out, value);
        const char *text = buffer_string(out) + start;
        for (char outer = '\002'; outer < separator; outer++)
            if (memchr(text, outer, out->size - start))
                return false;
        return escape_hive(format, text, out->size - start, NULL) == ESCAPE_NOT_NEEDED;
    }
    for (uint32_t i = 0; i < list_count(&value->text); i++) {
        Value element = list_get(&value->text, type_element(value->type), i);
        buffer_append(out, &separator, i > 0);
        if (separator == format->delimiter[0] ||
            !append_hive_level(format, out, &element, (char)(separator + 1)))
            return false;
    }
    return true;
}

bool append_hive_value(const RowFormat *format, Buffer *out, const Value *value)
{
    return value->type.depth <= HIVE_DEEPEST_LIST && append_hive_level(format, out, value, '\002');
}
