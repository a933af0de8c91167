#include "formats/output/cells.h"

#include <math.h>

#include "base/convert.h"
#include "base/digits.h"
#include "base/simd.h"
#include "formats/output/escape.h"

#define TAG_LANE (sizeof(Text) - 1)
#define SCREEN_LANES 64
#define CELL_ROOM 32 /* A cell of up to this many bytes is copied whole, without a call. */

typedef uint8_t Bytes16 __attribute__((vector_size(16)));

/* A Screen for each byte of four Texts. Their tags are matched against the long tag, and perhaps 0. */
typedef struct ScreenLanes {
    uint8_t low[SCREEN_LANES], span[SCREEN_LANES], marks[3][SCREEN_LANES];
} ScreenLanes;

static ScreenLanes spread_screen(const Screen *screen)
{
    ScreenLanes lanes;
    memset(lanes.low, screen->low, SCREEN_LANES);
    memset(lanes.span, screen->span, SCREEN_LANES);
    for (size_t i = 0; i < COUNT_OF(screen->marks); i++)
        memset(lanes.marks[i], screen->marks[i], SCREEN_LANES);
    for (size_t tag = TAG_LANE; tag < SCREEN_LANES; tag += sizeof(Text)) {
        lanes.span[tag] = 0;
        lanes.marks[0][tag] = lanes.marks[1][tag] = TEXT_LONG_TAG;
        lanes.marks[2][tag] = screen->empty ? 0 : TEXT_LONG_TAG;
    }
    return lanes;
}

SIMD_KERNEL(bool, any_lane_hits, (const ScreenLanes *lanes, const uint8_t *bytes, size_t size),
            (lanes, bytes, size))
{
    uint8_t hits[SCREEN_LANES] = { 0 }, any = 0;
    for (size_t at = 0; at < size; at += SCREEN_LANES) {
        for (size_t i = 0; i < SCREEN_LANES; i++) {
            uint8_t c = bytes[at + i];
            hits[i] |= ((uint8_t)(c - lanes->low[i]) < lanes->span[i]) | (c == lanes->marks[0][i]) |
                       (c == lanes->marks[1][i]) | (c == lanes->marks[2][i]);
        }
    }
    for (size_t i = 0; i < SCREEN_LANES; i++)
        any |= hits[i];
    return any;
}

/* How many leading cells are sure to be short and to need no escape. */
static uint32_t count_plain_cells(const Screen *screen, const Text *cells, uint32_t count)
{
    /* This reads the padding of short strings too, so it is no use to a screen that catches NUL. */
    if (!screen->span || screen->signs || (uint8_t)-screen->low < screen->span)
        return 0;
    ScreenLanes lanes = spread_screen(screen);
    count -= count % (SCREEN_LANES / sizeof(Text));
    return any_lane_hits(&lanes, (const uint8_t *)cells, count * sizeof(Text)) ? 0 : count;
}

/* Whether any of the 16 bytes that `keep` selects is caught. */
static ALWAYS_INLINE bool screen_catches(Screen screen, const char *text, const uint64_t keep[2])
{
    Bytes16 bytes;
    uint64_t words[2];
    memcpy(&bytes, text, sizeof bytes);
    Bytes16 hits = (Bytes16)(((Bytes16)(bytes - screen.low) < screen.span) | (bytes == screen.marks[0]) |
                             (bytes == screen.marks[1]) | (bytes == screen.marks[2]));
    memcpy(words, &hits, sizeof words);
    return (words[0] & keep[0]) | (words[1] & keep[1]);
}

static ALWAYS_INLINE bool may_be_sign(char first)
{
    const uint8_t full_width_lead = 0xEF;
    return (uint8_t)first < 0x80 ? !is_alphanumeric(first) : (uint8_t)first == full_width_lead;
}

static ALWAYS_INLINE bool may_need_escape(Screen screen, const Text *cell)
{
    static const uint64_t keep_all[2] = { UINT64_MAX, UINT64_MAX };
    if (screen.signs && may_be_sign(*text_data(cell)))
        return true;
    if (!text_is_long(cell))
        return screen_catches(screen, cell->bytes, text_keep_masks[cell->tag]) | (screen.empty & !cell->tag);
    size_t last = cell->long_length - sizeof(Bytes16);
    for (size_t at = 0; at < last; at += sizeof(Bytes16))
        if (screen_catches(screen, cell->pointer + at, keep_all))
            return true;
    return screen_catches(screen, cell->pointer + last, keep_all);
}

/* One column on its way to being cells. They are copied only when one must change. */
typedef struct Column {
    const RowFormat *format;
    uint32_t index, count;
    Vector cells;
    bool is_own;
    Arena *arena;
    Buffer *scratch;
} Column;

static Text *own_cells(Column *column)
{
    if (!column->is_own)
        column->cells.values = arena_copy(column->arena, column->cells.values, column->count * sizeof(Text));
    column->is_own = true;
    return column->cells.values;
}

static void set_from_scratch(Column *column, uint32_t row)
{
    own_cells(column)[row] = text_copy(column->arena, column->scratch->data, column->scratch->size);
}

static bool refuse_for_hive(const Column *column, const Value *value, Error *err)
{
    column->scratch->size = 0;
    format_value(column->scratch, value);
    error_set(
        err, ERR_DATA, NO_SPAN,
        "column \"%s\" holds a delimiter, a line break or \\N, which Hive's text format cannot: '%.80s'",
        column->format->schema.names[column->index], buffer_string(column->scratch));
    return error_hint(err, "Replace it with regexp_replace, or write CSV with COPY.");
}

static bool escape_cells(Column *column, EscapeFunction *escape, Error *err)
{
    const Screen screen = column->format->screen;
    const Vector source = column->cells;
    const Text *texts = source.values;
    for (uint32_t row = count_plain_cells(&screen, texts, column->count); row < column->count; row++) {
        const Text *text = &texts[row];
        if (vector_is_null(&source, row) || (screen.span && !may_need_escape(screen, text)))
            continue;
        column->scratch->size = 0;
        Escaped escaped = escape(column->format, text_data(text), text_length(text), column->scratch);
        if (escaped == ESCAPE_IMPOSSIBLE)
            return refuse_for_hive(column, &(Value){ .type = TYPE(TYPE_TEXT), .text = *text }, err);
        if (escaped == ESCAPE_DONE)
            set_from_scratch(column, row);
    }
    return true;
}

/* JSON and Hive have their own spelling of lists, and JSON of the doubles that are not finite. */
static bool respell_values(Column *column, const Vector *vector, Error *err)
{
    for (uint32_t row = 0; row < column->count; row++) {
        if (vector->type.id == TYPE_DOUBLE && isfinite(((const double *)vector->values)[row]))
            continue;
        Value value = vector_get(vector, row);
        column->scratch->size = 0;
        if (column->format->kind != FORMAT_HIVE)
            append_json_value(column->scratch, &value);
        else if (!append_hive_value(column->format, column->scratch, &value))
            return refuse_for_hive(column, &value, err);
        set_from_scratch(column, row);
    }
    return true;
}

static void spell_nulls(Column *column)
{
    Text *cells = own_cells(column);
    const Text null = column->format->null;
    const uint8_t *nulls = column->cells.nulls;
    for (uint32_t row = 0, count = column->count; row < count; row++) {
        uint64_t keep = (uint64_t)nulls[row] - 1;
        cells[row].words[0] = (cells[row].words[0] & keep) | (null.words[0] & ~keep);
        cells[row].words[1] = (cells[row].words[1] & keep) | (null.words[1] & ~keep);
    }
}

static bool finish_column(Column *column, const Vector *vector, Error *err)
{
    OutputFormat kind = column->format->kind;
    bool is_json = kind == FORMAT_JSON || kind == FORMAT_JSONL;
    bool has_own_lists =
        vector->type.id == TYPE_LIST && (is_json || kind == FORMAT_HIVE || column->format->lists_as_json);
    column->cells = has_own_lists ? *vector : format_vector(column->arena, vector, column->count);
    column->is_own = column->cells.values != vector->values;
    if ((has_own_lists || (is_json && vector->type.id == TYPE_DOUBLE)) &&
        !respell_values(column, vector, err))
        return false;
    EscapeFunction *escape = column->format->columns[column->index].escape;
    if (escape && !escape_cells(column, escape, err))
        return false;
    if (vector->nulls)
        spell_nulls(column);
    return true;
}

const Vector *cells_of_batch(const RowFormat *format, const Batch *batch, Arena *arena, Buffer *scratch,
                             Error *err)
{
    Vector *cells = ARENA_RAW(arena, Vector, format->schema.count + 1);
    buffer_reserve(scratch, 0);
    for (uint32_t i = 0; i < format->schema.count; i++) {
        Column column = { format, i, batch->count, .arena = arena, .scratch = scratch };
        if (!finish_column(&column, &batch->columns[i], err))
            return NULL;
        cells[i] = column.cells;
    }
    return cells;
}

/* `room` is what all other cells of a call may need: it is there at the start, and again after this. */
static NO_INLINE char *put_long(char *at, const Text *text, Buffer *out, size_t room)
{
    out->size = (size_t)(at - out->data);
    return mempcpy(buffer_reserve(out, text->long_length + room), text->pointer, text->long_length);
}

static ALWAYS_INLINE char *put_text(char *at, const Text *text, Buffer *out, size_t room)
{
    size_t tag = text->tag;
    memcpy(at, text, sizeof *text);
    if (!UNLIKELY(tag == TEXT_LONG_TAG))
        return at + tag;
    if (text->long_length > CELL_ROOM)
        return put_long(at, text, out, room);
    memcpy(at, text->pointer, CELL_ROOM);
    return at + text->long_length;
}

/* A constant `width` unrolls the inner loop and keeps the columns in registers. `ends` may be NULL. */
static ALWAYS_INLINE void join_compact(char delimiter, const Vector *cells, uint32_t width,
                                       const uint32_t *rows, uint32_t count, Buffer *out, size_t *ends)
{
    size_t room = (size_t)count * width * (CELL_ROOM + 1);
    char *at = buffer_reserve(out, room);
    for (uint32_t i = 0; i < count; i++) {
        size_t row = rows[i];
#pragma GCC unroll 3
        for (uint32_t column = 0; column < width; column++) {
            at = put_text(at, (const Text *)cells[column].values + row, out, room);
            *at++ = delimiter;
        }
        at[-1] = '\n';
        if (ends)
            ends[i] = (size_t)(at - 1 - out->data);
    }
    out->size = (size_t)(at - out->data);
}

static void join_any(const RowFormat *format, const Vector *cells, const uint32_t *rows, uint32_t count,
                     Buffer *out)
{
    uint32_t width = format->schema.count;
    size_t room = (size_t)count * (width + 1) * 2 * (CELL_ROOM + 1);
    char *at = buffer_reserve(out, room);
    for (uint32_t i = 0; i < count; i++) {
        size_t row = rows[i];
        if (i)
            at = put_text(at, &format->joint, out, room);
        at = put_text(at, &format->lead, out, room);
        for (uint32_t column = 0; column < width; column++) {
            bool quoted = format->columns[column].quoted && !vector_is_null(&cells[column], row);
            *at = '"';
            at = put_text(at + quoted, (const Text *)cells[column].values + row, out, room);
            *at = '"';
            at = put_text(at + quoted, &format->columns[column].after, out, room);
        }
    }
    out->size = (size_t)(at - out->data);
}

void cells_join(const RowFormat *format, const Vector *cells, const uint32_t *rows, uint32_t count,
                Buffer *out)
{
    uint32_t width = format->schema.count;
    if (!format->is_compact || !width)
        join_any(format, cells, rows, count, out);
    else if (width == 2)
        join_compact(format->delimiter[0], cells, 2, rows, count, out, NULL);
    else if (width == 3)
        join_compact(format->delimiter[0], cells, 3, rows, count, out, NULL);
    else
        join_compact(format->delimiter[0], cells, width, rows, count, out, NULL);
}

bool lines_of_batch(const RowFormat *format, const Batch *batch, Arena *arena, Buffer *text, Text *lines,
                    Error *err)
{
    const Vector *cells = cells_of_batch(format, batch, arena, text, err);
    if (!cells)
        return false;
    size_t ends[BATCH_ROWS];
    text->size = 0;
    join_compact(format->delimiter[0], cells, batch->width, every_row, batch->count, text, ends);
    for (size_t i = 0, start = 0; i < batch->count; start = ends[i++] + 1)
        lines[i] = text_view(text->data + start, ends[i] - start);
    return true;
}

void lines_join(const Vector *lines, const uint32_t *rows, uint32_t count, Buffer *out)
{
    const Text *texts = lines->values;
    for (uint32_t i = 0; i < count; i++) /* A sort has left them all over its partition. */
        prefetch(text_data(&texts[rows[i]]));
    join_compact('\n', lines, 1, rows, count, out, NULL);
}
