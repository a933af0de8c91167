#include "formats/output/row_format.h"

#include "base/compare.h"
#include "formats/output/destination.h"
#include "formats/output/escape.h"

typedef struct Style {
    const char *start, *lead, *delimiter, *row_end, *null;
    EscapeFunction *escape;
    Screen screen;
} Style;

#define SEPARATORS .low = '\t', .span = '\r' - '\t' + 1
#define JSON_SCREEN .screen = { .span = ' ', .marks = { '"', '\\' } }

/* A delimiter that the user may choose becomes the screen's last mark. */
static const Style styles[] = {
    [FORMAT_TSV] = { "", "", "\t", "\n", "", escape_delimited, { SEPARATORS, .marks = { '"', '\\' } } },
    [FORMAT_CSV] = { "",
                     "",
                     ",",
                     "\n",
                     "",
                     escape_delimited,
                     { SEPARATORS, .marks = { '"', '\\' }, .empty = true } },
    [FORMAT_EXCEL] = { "\xEF\xBB\xBF",
                       "",
                       ",",
                       "\r\n",
                       "",
                       escape_spreadsheet,
                       { SEPARATORS, .marks = { '"', ';' }, .empty = true, .signs = true } },
    [FORMAT_HIVE] = { "", "", "\001", "\n", "\\N", escape_hive, { SEPARATORS, .marks = { '\\', '\\' } } },
    [FORMAT_TABLE] = { "", "", "\t", "\n", "NULL", escape_for_terminal, { .low = 0x7F, .span = 0x81 + ' ' } },
    [FORMAT_MARKDOWN] = { "", "| ", " | ", " |\n", "", escape_markdown, { 0 } },
    [FORMAT_JSON] = { "[", "\n{", ",", "}", "null", escape_json, JSON_SCREEN },
    [FORMAT_JSONL] = { "", "{", ",", "}\n", "null", escape_json, JSON_SCREEN },
};

static bool is_json(OutputFormat kind)
{
    return kind == FORMAT_JSON || kind == FORMAT_JSONL;
}

static Text text_of(Arena *arena, const char *text)
{
    return text_copy(arena, text, strlen(text));
}

static bool choose_delimiter(RowFormat *format, const char *delimiter, Error *err)
{
    OutputFormat kind = format->kind;
    if (kind != FORMAT_TSV && kind != FORMAT_CSV && kind != FORMAT_EXCEL && kind != FORMAT_HIVE)
        return !delimiter || error_set(err, ERR_USAGE, NO_SPAN, "only tsv, csv and excel take a delimiter");
    if (delimiter && (!*delimiter || strpbrk(delimiter, "\"\r\n")))
        return error_set(err, ERR_USAGE, NO_SPAN,
                         "a delimiter cannot be empty or hold a quote or line break");
    if (delimiter)
        format->delimiter = strcmp(delimiter, "\\t") == 0 ? "\t" : delimiter;
    format->screen.marks[2] = (uint8_t)format->delimiter[0];
    if (kind == FORMAT_EXCEL && format->delimiter[0] != ',') /* The screen has no mark left for a comma. */
        format->screen.span = 0;
    return true;
}

static EscapeFunction *escape_of(const RowFormat *format, Type type)
{
    EscapeFunction *escape = styles[format->kind].escape;
    if (type.id == TYPE_LIST && (is_json(format->kind) || format->kind == FORMAT_HIVE))
        return NULL; /* Their elements are escaped one by one. */
    if (type.id == TYPE_TEXT || type.id == TYPE_LIST || type.id == TYPE_INTERVAL)
        return escape;
    if (format->kind == FORMAT_MARKDOWN || strchr("\t,;|\001", format->delimiter[0]))
        return NULL;
    return format->kind == FORMAT_EXCEL ? escape_delimited : escape; /* Such as "." or " " as a delimiter. */
}

/* A JSON reader keeps only one value of a repeated key, so a second "a" becomes "a_1". */
static const char **unique_names(Arena *arena, const Schema *schema)
{
    typedef struct Taken {
        const char *name;
        uint32_t repeats;
    } Taken;
    size_t mask = ((size_t)2 << bit_width(schema->count)) - 1;
    Taken *taken = ARENA_NEW(arena, Taken, mask + 1);
    const char **names = ARENA_NEW(arena, const char *, schema->count);
    for (uint32_t i = 0; i < schema->count; i++) {
        for (const char *name = schema->names[i]; !names[i];) {
            size_t slot = hash_bytes(name, strlen(name)) & mask;
            while (taken[slot].name && strcmp(taken[slot].name, name) != 0)
                slot = (slot + 1) & mask;
            if (taken[slot].name)
                name = arena_printf(arena, "%s_%u", name, ++taken[slot].repeats);
            else
                names[i] = taken[slot].name = name;
        }
    }
    return names;
}

/* Each key ends the text that comes before its value. */
static void add_json_keys(RowFormat *format, Arena *arena)
{
    const char **names = unique_names(arena, &format->schema);
    Buffer text = { 0 };
    for (uint32_t i = 0; i < format->schema.count; i++) {
        Text *before = i ? &format->columns[i - 1].after : &format->lead;
        text.size = 0;
        buffer_append(&text, text_data(before), text_length(before));
        append_json_string(&text, names[i], strlen(names[i]));
        buffer_append_char(&text, ':');
        *before = text_copy(arena, text.data, text.size);

        Type type = format->schema.types[i];
        format->columns[i].quoted = type.id != TYPE_LIST && json_quotes(type);
    }
    buffer_free(&text);
    if (format->kind == FORMAT_JSON) {
        format->joint = text_of(arena, ",");
        format->footer = text_of(arena, "\n]\n");
    }
}

static void append_names(const RowFormat *format, Buffer *header)
{
    const Style *style = &styles[format->kind];
    buffer_append_string(header, style->lead);
    for (uint32_t i = 0; i < format->schema.count; i++) {
        const char *name = format->schema.names[i];
        if (style->escape(format, name, strlen(name), header) != ESCAPE_DONE)
            buffer_append_string(header, name);
        buffer_append(header, text_data(&format->columns[i].after), text_length(&format->columns[i].after));
    }
    if (format->kind != FORMAT_MARKDOWN)
        return;
    for (uint32_t i = 0; i < format->schema.count; i++)
        buffer_append_string(header, type_is_number(format->schema.types[i]) ? "| ---: " : "| --- ");
    buffer_append_string(header, "|\n");
}

bool row_format_init(RowFormat *format, Arena *arena, const Destination *destination, const Schema *schema,
                     Error *err)
{
    OutputFormat kind = destination_format(destination);
    const Style *style = &styles[kind];
    *format = (RowFormat){ .kind = kind,
                           .schema = *schema,
                           .columns = ARENA_NEW(arena, ColumnFormat, schema->count),
                           .lead = text_of(arena, style->lead),
                           .null = text_of(arena, style->null),
                           .delimiter = style->delimiter,
                           .lists_as_json = destination->lists_as_json,
                           .screen = style->screen };
    if (!choose_delimiter(format, destination->delimiter, err))
        return false;
    format->is_compact = !*style->lead && !format->delimiter[1] && !style->row_end[1];
    for (uint32_t i = 0; i < schema->count; i++) {
        format->columns[i].escape = escape_of(format, schema->types[i]);
        format->columns[i].after = text_of(arena, i + 1 < schema->count ? format->delimiter : style->row_end);
    }

    Buffer header = { 0 };
    buffer_append_string(&header, style->start);
    if (is_json(kind))
        add_json_keys(format, arena);
    else if (kind == FORMAT_MARKDOWN || destination_has_header(destination))
        append_names(format, &header);
    format->header = text_copy(arena, buffer_string(&header), header.size);
    buffer_free(&header);
    return true;
}
