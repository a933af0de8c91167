/* formats/scan/boundary.c: tells whether a line break is inside quotes by looking back.
 *
 * Doubled and escaped quotes change nothing. Any other quote in the middle of a field either closes it or is
 * plain text: what follows is outside quotes, whatever came before. One that follows a separator opens a
 * field if it is outside quotes, and closes one if not. So the walk back ends at the nearest quote of the
 * first kind, which is seldom far. */
#include "formats/scan/boundary.h"

#include "formats/record.h"

#define MAX_STEPS_BACK 16

static bool follows_separator(const Layout *layout, const char *text, const char *at)
{
    if (at == text || is_line_break(at[-1]))
        return true;
    if (layout->whitespace)
        return at[-1] == ' ' || at[-1] == '\t';
    if (!layout->delimiter)
        return false;
    size_t length = strlen(layout->delimiter);
    if (layout->space_after_delimiter && at[-1] == ' ')
        at--;
    return (size_t)(at - text) >= length && !memcmp(at - length, layout->delimiter, length);
}

/* Whether `to` is inside quotes, given whether `from` is. Neither lies within a run of quotes. */
static bool is_quoted(const Layout *layout, const char *text, const char *from, const char *to, bool quoted)
{
    bool toggled = false;
    for (const char *quote; layout->quote && (quote = memrchr(from, layout->quote, (size_t)(to - from)));) {
        for (to = quote; to > from && to[-1] == layout->escape;)
            to--;
        if ((quote - to) % 2)
            continue;
        if (!follows_separator(layout, text, layout->escape == layout->quote ? to : quote))
            return toggled;
        toggled = !toggled;
    }
    return quoted != toggled;
}

/* A CR at the very end may be half of a line end, and does not count. */
static const char *last_line_start(const char *text, const char *end)
{
    if (end > text && end[-1] == '\r')
        end--;
    const char *feed = memrchr(text, '\n', (size_t)(end - text));
    const char *line = feed ? feed + 1 : text;
    const char *carriage = memrchr(line, '\r', (size_t)(end - line));
    return carriage ? carriage + 1 : line;
}

static size_t split_every_record(const Layout *layout, const char *text, size_t size, Arena *arena)
{
    Record record = { 0 };
    size_t whole = 0;
    while (record_split(layout, text + whole, size - whole, false, arena, &record) == RECORD_WHOLE)
        whole += record.size;
    return whole;
}

/* A comment may hold any quotes, and in "|||" the last two bytes only look like the delimiter "||". */
static bool can_look_back(const Layout *layout)
{
    const char *delimiter = layout->delimiter;
    return !layout->comment && !(delimiter && *delimiter && strchr(delimiter + 1, *delimiter));
}

size_t whole_records_size(const Layout *layout, const char *text, size_t size, Arena *arena)
{
    const char *line = last_line_start(text, text + size);
    for (int step = 0; step < MAX_STEPS_BACK; step++) {
        const char *quote = layout->quote ? memrchr(text, layout->quote, (size_t)(line - text)) : NULL;
        if (quote && !can_look_back(layout))
            break;
        if (!quote || !is_quoted(layout, text, text, quote + 1, false))
            return (size_t)(line - text);
        line = last_line_start(text, quote + 1);
    }
    return split_every_record(layout, text, size, arena);
}

size_t guess_record_start(const Layout *layout, const char *text, size_t from, size_t size)
{
    const char *known = text;
    bool quoted = false;
    for (size_t at = from; at < size; at++) {
        if (text[at - 1] != '\n' && (text[at - 1] != '\r' || text[at] == '\n'))
            continue;
        quoted = is_quoted(layout, text, known, text + at, quoted);
        if (!quoted)
            return at;
        known = text + at;
    }
    return SIZE_MAX;
}
