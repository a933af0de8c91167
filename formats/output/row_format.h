/* formats/output/row_format.h: how a result is spelt. A file in any format is
 *
 *     header  row  joint  row  joint  row  footer
 *
 * and a row is `lead`, then each cell followed by its column's `after`. Read-only once made; knows
 * no file. */
#pragma once

#include "base/buffer.h"
#include "formats/sink.h"

typedef struct RowFormat RowFormat;

typedef enum Escaped { ESCAPE_NOT_NEEDED, ESCAPE_DONE, ESCAPE_IMPOSSIBLE } Escaped;

/* Appends the text's spelling to `out`, unless the text is its own spelling. */
typedef Escaped EscapeFunction(const RowFormat *format, const char *text, size_t length, Buffer *out);

/* A cheap test that most text needs no escape: only text that holds one of these bytes may. */
typedef struct Screen {
    uint8_t low, span; /* `span` bytes from `low`, wrapping round. With none, all text may need it. */
    uint8_t marks[3];
    bool empty; /* The empty string needs it too. */
    bool signs; /* So may text that starts with a sign, as a formula does. */
} Screen;

typedef struct ColumnFormat {
    EscapeFunction *escape; /* NULL if no value of the type can need it. */
    bool quoted;            /* Every cell but a NULL stands between double quotes. */
    Text after;
} ColumnFormat;

struct RowFormat {
    OutputFormat kind;
    Schema schema;
    ColumnFormat *columns;
    Text header, lead, joint, footer, null;
    const char *delimiter;
    Screen screen;
    bool lists_as_json;
    bool is_compact; /* No lead, joint or quotes, and each `after` is one byte. */
};

/* The table format comes out as tab-separated escaped cells, for formats/output/grid.h to lay out. */
MUST_CHECK bool row_format_init(RowFormat *format, Arena *arena, const Destination *destination,
                                const Schema *schema, Error *err);
