/* cli/report.c: turns an error's span into a line, a column and a caret.
 *
 *     mrsql: error: column "cty" does not exist
 *       --> visits.sql:3:8
 *        3 | SELECT cty FROM visits
 *          |        ^^^
 *     hint: Did you mean "city"?
 */
#include "cli/report.h"

#include <stdio.h>

#include "cli/progress.h"
#include "cli/terminal.h"

/* A longer line is cut to this many bytes on either side of where the fault starts. */
#define CONTEXT_BYTES 70
#define WHOLE_LINE_BYTES 160

typedef struct Position {
    size_t line, column; /* From 1; the column counts characters. */
    const char *line_start;
} Position;

static Position locate(const char *source, const char *fault)
{
    Position position = { 1, 1, source };
    for (const char *at = source; at < fault; at++) {
        if (*at == '\n')
            position = (Position){ position.line + 1, 1, at + 1 };
        else
            position.column += !continues_character(*at);
    }
    return position;
}

/* Tabs become spaces, so that the caret lines up whatever the terminal's tab stops. */
static size_t append_sql(Buffer *out, const char *from, const char *to)
{
    size_t width = 0;
    for (const char *tab; (tab = memchr(from, '\t', (size_t)(to - from))); from = tab + 1)
        width += append_visible(out, from, (size_t)(tab - from)) + append_visible(out, " ", 1);
    return width + append_visible(out, from, (size_t)(to - from));
}

static const char *character_start(const char *at, const char *earliest)
{
    while (at > earliest && continues_character(*at))
        at--;
    return at;
}

static void append_excerpt(Buffer *out, Span span, const char *path)
{
    const char *fault = span.source + strnlen(span.source, span.start);
    Position position = locate(span.source, fault);
    const char *from = position.line_start, *line_end = fault + strcspn(fault, "\r\n"), *to = line_end;
    if (to - from > WHOLE_LINE_BYTES) {
        from = character_start(fault - MIN(fault - from, CONTEXT_BYTES), from);
        to = character_start(fault + MIN(to - fault, CONTEXT_BYTES), fault);
    }
    const char *fault_end = fault + MIN(MAX(span.end, span.start) - span.start, (size_t)(to - fault));

    if (path) {
        buffer_append_string(out, "  --> ");
        append_visible(out, path, strlen(path));
        buffer_printf(out, ":%zu:%zu\n", position.line, position.column);
    }
    size_t margin_start = out->size;
    buffer_printf(out, " %3zu", position.line);
    int margin = (int)(out->size - margin_start);
    buffer_append_string(out, " | ");
    size_t indent = from > position.line_start ? append_visible(out, "...", 3) : 0;
    indent += append_sql(out, from, fault);
    size_t carets = append_sql(out, fault, fault_end);
    append_sql(out, fault_end, to);
    buffer_printf(out, "%s\n%*s | %*s", to < line_end ? "..." : "", margin, "", (int)indent, "");

    char underline[WHOLE_LINE_BYTES + 1] = "^";
    memset(underline, '^', MIN(carets, WHOLE_LINE_BYTES));
    append_coloured(out, COLOUR_RED, underline);
    buffer_append_char(out, '\n');
}

static void append_labelled(Buffer *out, Colour colour, const char *label, const char *text)
{
    append_coloured(out, colour, label);
    append_visible(out, text, strlen(text));
    buffer_append_char(out, '\n');
}

void report_lines(Buffer *lines)
{
    progress_erase();
    fputs(buffer_string(lines), stderr);
    buffer_free(lines);
}

void report_error(const Error *err, const char *script_path)
{
    Buffer out = { 0 };
    append_labelled(&out, COLOUR_RED, "mrsql: error: ", err->message);
    if (err->span.source)
        append_excerpt(&out, err->span, script_path);
    if (*err->hint)
        append_labelled(&out, COLOUR_CYAN, "hint: ", err->hint);
    report_lines(&out);
}

void report_note(const char *text)
{
    Buffer out = { 0 };
    append_labelled(&out, COLOUR_YELLOW, "mrsql: note: ", text);
    report_lines(&out);
}
