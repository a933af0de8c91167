/* formats/source/options.c: the reading options, checked and made complete. */
#include <stdlib.h>

#include "formats/source/state.h"

static bool take_code(const char **text, const char *digits, size_t count, int base, char *byte)
{
    char code[4] = "";
    if (strspn(*text, digits) < count)
        return false;
    memcpy(code, *text, count);
    *byte = (char)strtol(code, NULL, base);
    *text += *byte ? count : 0;
    return *byte != 0;
}

/* Control characters are hard to type, so \t, \001 and \x01 stand for them. */
static const char *unescape_delimiter(const char *text, Arena *arena)
{
    char *delimiter = arena_strdup(arena, text), *out = delimiter;
    for (; *text; out++) {
        *out = *text++;
        const char *after_x = text + 1;
        if (*out != '\\')
            continue;
        if (*text == 't') {
            *out = '\t';
            text++;
        } else if (*text == 'x' && take_code(&after_x, "0123456789abcdefABCDEF", 2, 16, out)) {
            text = after_x;
        } else if (!take_code(&text, "01234567", 3, 8, out)) {
            *out = '\\';
        }
    }
    *out = '\0';
    return delimiter;
}

static void apply_defaults(SourceRequest *request, const ReadDefaults *defaults, Arena *arena)
{
    if (!request->encoding)
        request->encoding = defaults->encoding;
    request->skip_bad_rows |= defaults->skip_bad_rows;
    if (request->hive)
        return;
    if (!request->skip)
        request->skip = defaults->skip;
    if (!request->null_texts.count && defaults->null_text) {
        request->null_texts = (NameList){ 0 };
        ARRAY_PUSH(arena, request->null_texts, defaults->null_text);
    }
    if (request->kind != SOURCE_DELIMITED)
        return;
    if (request->header == CHOICE_AUTO)
        request->header = defaults->header;
    if (!request->delimiter)
        request->delimiter = defaults->delimiter;
    if (request->delimiter)
        request->delimiter = unescape_delimiter(request->delimiter, arena);
}

static bool check_character(const SourceRequest *request, const char *option, const char *text, Error *err)
{
    if (!text || !*text || (!text[1] && !(*text & 0x80) && !is_line_break(*text)))
        return true;
    return error_set(err, ERR_BIND, request->span, "%s must be one ASCII character, not \"%s\"", option,
                     text);
}

static bool check_delimiter(const SourceRequest *request, Error *err)
{
    const char *delimiter = request->delimiter;
    const char *quote = request->hive ? "" : request->quote ? request->quote : "\"";
    if (!delimiter)
        return true;
    if (!*delimiter || strpbrk(delimiter, "\r\n")) {
        error_set(err, ERR_BIND, request->span, "the delimiter cannot be empty or hold a line break");
        return error_hint(err, "lines('path') reads each line as one value.");
    }
    if (!strpbrk(delimiter, quote))
        return true;
    error_set(err, ERR_BIND, request->span, "the delimiter \"%s\" holds the quote character", delimiter);
    return error_hint(err, "Turn quoting off with quote = ''.");
}

static bool check_marks(SourceRequest *request, Error *err)
{
    const char *decimal = request->decimal_separator, *thousands = request->thousands;
    if (thousands && !*thousands)
        request->thousands = thousands = NULL;
    if (decimal && strcmp(decimal, ".") != 0 && strcmp(decimal, ",") != 0)
        return error_set(err, ERR_BIND, request->span, "decimal_separator must be '.' or ',', not \"%s\"",
                         decimal);
    if (thousands && (thousands[1] || !strchr(",. '", *thousands)))
        return error_set(err, ERR_BIND, request->span,
                         "thousands must be a comma, a point, a space or an apostrophe, not \"%s\"",
                         thousands);
    if (decimal && thousands && *decimal == *thousands)
        return error_set(err, ERR_BIND, request->span, "decimal_separator and thousands must differ");
    return true;
}

static bool compile_format(const SourceRequest *request, const char *format, Arena *arena,
                           const TimePattern **compiled, Error *err)
{
    if (!format)
        return true;
    TimePattern *pattern = ARENA_NEW(arena, TimePattern, 1);
    const char *fault = time_pattern_compile(arena, format, strlen(format), TIME_STRFTIME, pattern);
    *compiled = pattern;
    return !fault ||
           error_set(err, ERR_BIND, request->span, "cannot use the format \"%s\": %s", format, fault);
}

bool resolve_options(SourceRequest *request, const Settings *settings, Arena *arena, Error *err)
{
    apply_defaults(request, &settings->reading, arena);
    if (request->comment && !*request->comment)
        request->comment = NULL;
    if (request->encoding && !*request->encoding)
        return error_set(err, ERR_BIND, request->span, "the name of the encoding is empty");
    /* iconv would take //IGNORE as leave to drop characters. */
    if (request->encoding && strchr(request->encoding, '/'))
        return error_set(err, ERR_BIND, request->span, "encoding \"%s\" is unknown", request->encoding);
    return check_character(request, "quote", request->quote, err) &&
           check_character(request, "escape", request->escape, err) && check_delimiter(request, err) &&
           check_marks(request, err) &&
           compile_format(request, request->date_format, arena, &request->date_pattern, err) &&
           compile_format(request, request->timestamp_format, arena, &request->timestamp_pattern, err);
}
