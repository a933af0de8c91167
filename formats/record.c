/* formats/record.c: the plain state machine.
 *
 * LF, CRLF and CR each end a line. A quote opens a field only as its first byte. Inside quotes, the escape is
 * a doubled quote, or a backslash before a quote or a backslash. Spaces after the closing quote
 * are dropped. */
#include "formats/record.h"

#include "base/byte_match.h"

typedef struct Splitter {
    const Layout *layout;
    const char *at, *end;
    size_t delimiter_length;
    char separators[2]; /* The bytes that may start a delimiter. */
    uint32_t quoted_breaks;
    bool text_after_quote;
} Splitter;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool starts_with(const char *at, const char *end, const char *prefix, size_t length)
{
    return length && (size_t)(end - at) >= length && *at == *prefix &&
           (length == 1 || !memcmp(at, prefix, length));
}

static bool ends_field(const Splitter *splitter, const char *at)
{
    if (at == splitter->end || is_line_break(*at))
        return true;
    if (splitter->layout->whitespace)
        return is_blank(*at);
    return starts_with(at, splitter->end, splitter->layout->delimiter, splitter->delimiter_length);
}

/* The first of any of four bytes, or `end`. */
static ALWAYS_INLINE const char *find_any(const char *at, const char *end, char a, char b, char c, char d)
{
    typedef char Bytes __attribute__((vector_size(16)));
    typedef uint64_t Words __attribute__((vector_size(16)));
    for (; (size_t)(end - at) >= sizeof(Bytes); at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, at, sizeof bytes);
        Words found = (Words)((bytes == a) | (bytes == b) | (bytes == c) | (bytes == d));
        if (found[0] | found[1])
            return at + (found[0] ? __builtin_ctzll(found[0]) : 64 + __builtin_ctzll(found[1])) / 8;
    }
    while (at < end && *at != a && *at != b && *at != c && *at != d)
        at++;
    return at;
}

static ALWAYS_INLINE const char *find_field_end(const Splitter *splitter, const char *at)
{
    for (;; at++) {
        at = find_any(at, splitter->end, '\n', '\r', splitter->separators[0], splitter->separators[1]);
        if (splitter->delimiter_length < 2 || ends_field(splitter, at))
            return at;
    }
}

static void skip_blanks(Splitter *splitter)
{
    while (splitter->at < splitter->end && is_blank(*splitter->at))
        splitter->at++;
}

/* The quote that closes the field at splitter->at, or NULL. */
static const char *find_closing_quote(Splitter *splitter, bool *has_escapes)
{
    char quote = splitter->layout->quote, escape = splitter->layout->escape;
    const char *end = splitter->end;
    for (const char *at = splitter->at + 1; (at = find_any(at, end, quote, escape, '\n', '\r')) < end; at++) {
        if (escape && *at == escape && at + 1 < end && (at[1] == quote || at[1] == escape)) {
            *has_escapes = true;
            at++;
        } else if (*at == quote) {
            return at;
        } else if (*at == '\r' || (*at == '\n' && at[-1] != '\r')) {
            splitter->quoted_breaks++;
        }
    }
    return NULL;
}

/* Leaves splitter->at on whatever ends the field. False if the text ends inside its quotes. */
static bool take_field(Splitter *splitter, Field *field)
{
    const char *start = splitter->at;
    char quote = splitter->layout->quote;
    if (quote && start < splitter->end && *start == quote) {
        bool has_escapes = false;
        const char *closing = find_closing_quote(splitter, &has_escapes);
        if (!closing)
            return false;
        splitter->at = closing + 1;
        while (!ends_field(splitter, splitter->at) && *splitter->at == ' ')
            splitter->at++;
        if (ends_field(splitter, splitter->at)) {
            *field = (Field){ start + 1, (uint32_t)(closing - start - 1), true, has_escapes };
            return true;
        }
        splitter->text_after_quote = true;
    }
    splitter->at = find_field_end(splitter, splitter->at);
    *field = (Field){ .text = start, .length = (uint32_t)(splitter->at - start) };
    return true;
}

static bool at_line_end(const Splitter *splitter)
{
    return splitter->at == splitter->end || is_line_break(*splitter->at);
}

/* Steps from the end of one field to the start of the next. False if the record has no more. */
static bool take_delimiter(Splitter *splitter)
{
    if (splitter->layout->whitespace) {
        skip_blanks(splitter);
        return !at_line_end(splitter);
    }
    if (at_line_end(splitter))
        return false;
    splitter->at += splitter->delimiter_length;
    if (splitter->layout->space_after_delimiter && splitter->at < splitter->end && *splitter->at == ' ')
        splitter->at++;
    return true;
}

/* Steps over a comment, or over leading blanks that mean nothing. */
static bool line_has_fields(Splitter *splitter)
{
    const Layout *layout = splitter->layout;
    if (layout->comment &&
        starts_with(splitter->at, splitter->end, layout->comment, strlen(layout->comment))) {
        while (!at_line_end(splitter))
            splitter->at++;
        return false;
    }
    if (layout->whitespace)
        skip_blanks(splitter);
    return !at_line_end(splitter) || (layout->blank_lines_are_rows && splitter->at < splitter->end);
}

static Splitter splitter_of(const Layout *layout, const char *text, size_t size)
{
    Splitter splitter = { .layout = layout, .at = text, .end = text + size, .separators = { '\n', '\n' } };
    if (layout->whitespace) {
        memcpy(splitter.separators, " \t", 2);
    } else if (layout->delimiter && *layout->delimiter) {
        splitter.separators[0] = *layout->delimiter;
        splitter.delimiter_length = layout->delimiter[1] ? strlen(layout->delimiter) : 1;
    }
    return splitter;
}

RecordStatus record_split(const Layout *layout, const char *text, size_t size, bool is_last, Arena *arena,
                          Record *record)
{
    Splitter splitter = splitter_of(layout, text, size);
    RecordStatus status = RECORD_WHOLE;
    uint32_t count = 0;
    for (bool more = line_has_fields(&splitter); more; more = take_delimiter(&splitter)) {
        if (count == record->fields.capacity)
            record->fields.items =
                array_make_room(arena, record->fields.items, count, &record->fields.capacity, sizeof(Field));
        if (!take_field(&splitter, &record->fields.items[count])) {
            splitter.at = splitter.end;
            status = RECORD_UNCLOSED_QUOTE;
            break;
        }
        /* Two past the limit show that it is exceeded even with a trailing delimiter, in bounded memory. */
        count += count < MAX_COLUMNS + 2;
    }
    record->fields.count = count;
    const char *at = splitter.at, *end = splitter.end;
    if (!is_last && (at == end || (*at == '\r' && at + 1 == end)))
        status = RECORD_INCOMPLETE;
    if (at < end)
        at += *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
    record->size = (size_t)(at - text);
    record->lines = 1 + splitter.quoted_breaks;
    record->text_after_quote = splitter.text_after_quote;
    return status;
}

Text field_text(const Layout *layout, const Field *field, Arena *arena)
{
    if (!field->has_escapes)
        return text_view(field->text, field->length);
    char quote = layout->quote, escape = layout->escape;
    char *value = arena_bytes(arena, field->length), *out = value;
    const char *at = field->text, *end = at + field->length;
    while (at < end) {
        const size_t step = 16;
        memmove(out, at, step);
        size_t plain = (size_t)__builtin_ctz(match_sixteen(at, escape) | 1U << MIN((size_t)(end - at), step));
        at += plain;
        out += plain;
        if (at < end && plain < step) {
            at += at + 1 < end && (at[1] == quote || at[1] == escape);
            *out++ = *at++;
        }
    }
    return text_view(value, (size_t)(out - value));
}
