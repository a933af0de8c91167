#include "formats/output/piece.h"

#include "base/compare.h"
#include "formats/output/cells.h"
#include "formats/output/job_folder.h"

typedef struct Stretch {
    uint32_t part;
    const char *folder;
    size_t start, end; /* In its lane. */
    uint64_t rows;
} Stretch;

struct Piece {
    const RowFormat *format;
    const ResultShape *shape;
    Routing routing;
    Arena arena, batch_arena;
    Buffer scratch;
    ARRAY(Stretch) stretches;
    size_t size;
    /* Rows in any order have a lane for each part. Sorted rows share one. */
    uint32_t lane_count;
    struct Lane {
        Buffer bytes;
        uint32_t last; /* Its latest stretch, if it has bytes. */
    } lanes[];
};

Routing routing_for(const ResultShape *shape, bool is_folder)
{
    if (is_folder && shape->folder_keys.count)
        return ROUTE_SORTED_FOLDERS;
    if (!is_folder || shape->part_count <= 1)
        return ROUTE_ONE_FILE;
    return shape->part_count <= SINK_ROUTED_PARTS ? ROUTE_ANY_ORDER : ROUTE_SORTED_PARTS;
}

Piece *piece_create(const RowFormat *format, const ResultShape *shape, Routing routing)
{
    uint32_t lane_count = routing == ROUTE_ANY_ORDER ? shape->part_count : 1;
    Piece *piece = memory_zalloc(sizeof(Piece) + lane_count * sizeof(struct Lane));
    piece->format = format;
    piece->shape = shape;
    piece->routing = routing;
    piece->lane_count = lane_count;
    return piece;
}

static void add_rows(Piece *piece, const Vector *cells, const uint32_t *rows, uint32_t count, uint32_t part,
                     const char *folder)
{
    struct Lane *lane = &piece->lanes[piece->routing == ROUTE_ANY_ORDER ? part : 0];
    size_t before = lane->bytes.size;
    Stretch *stretch = before ? &piece->stretches.items[lane->last] : NULL;
    if (stretch && stretch->part == part && strcmp(stretch->folder, folder) == 0) {
        buffer_append(&lane->bytes, text_data(&piece->format->joint), text_length(&piece->format->joint));
    } else {
        lane->last = piece->stretches.count;
        ARRAY_PUSH(&piece->arena, piece->stretches,
                   (Stretch){ part, arena_strdup(&piece->arena, folder), .start = before });
        stretch = &piece->stretches.items[lane->last];
    }
    if (piece->shape->as_lines)
        lines_join(cells, rows, count, &lane->bytes);
    else
        cells_join(piece->format, cells, rows, count, &lane->bytes);
    stretch->end = lane->bytes.size;
    stretch->rows += count;
    piece->size += lane->bytes.size - before;
}

static void add_in_any_order(Piece *piece, const Vector *cells, const int64_t *parts, uint32_t count)
{
    uint8_t numbers[BATCH_ROWS], *flags = arena_alloc(&piece->batch_arena, BATCH_ROWS);
    uint32_t *rows = ARENA_RAW(&piece->batch_arena, uint32_t, count);
    for (uint32_t row = 0; row < count; row++)
        numbers[row] = (uint8_t)parts[row];
    uint32_t left = count;
    for (uint8_t part = 0; left && part < piece->lane_count; part++) {
        for (uint32_t row = 0; row < count; row++)
            flags[row] = numbers[row] == part;
        uint32_t found = rows_where(flags, count, rows);
        if (found)
            add_rows(piece, cells, rows, found, part, "");
        left -= found;
    }
    assert(!left);
}

static bool same_keys(const Vector *keys, uint32_t key_count, uint32_t a, uint32_t b)
{
    for (const Vector *key = keys; key < keys + key_count; key++) {
        bool is_null = vector_is_null(key, a);
        if (is_null != vector_is_null(key, b) ||
            (!is_null && compare_values(key->type, vector_at(key, a), vector_at(key, b))))
            return false;
    }
    return true;
}

static const char *folder_of_row(Piece *piece, const Vector *keys, uint32_t row)
{
    piece->scratch.size = 0;
    for (uint32_t i = 0; i < piece->shape->folder_keys.count; i++) {
        Value value = vector_get(&keys[i], row);
        job_folder_append_key(&piece->scratch, piece->shape->folder_keys.names[i], &value);
    }
    return buffer_string(&piece->scratch);
}

static void add_sorted(Piece *piece, const Vector *cells, const Vector *keys, uint32_t count)
{
    bool by_folder = piece->routing == ROUTE_SORTED_FOLDERS;
    uint32_t key_count = by_folder ? piece->shape->folder_keys.count : 1;
    for (uint32_t first = 0, end; first < count; first = end) {
        /* Sorted rows that end as they start are all alike. */
        end = same_keys(keys, key_count, first, count - 1) ? count : first + 1;
        while (end < count && same_keys(keys, key_count, first, end))
            end++;
        add_rows(piece, cells, every_row + first, end - first,
                 by_folder ? 0 : (uint32_t)((const int64_t *)keys->values)[first],
                 by_folder ? folder_of_row(piece, keys, first) : "");
    }
}

bool piece_add(Piece *piece, const Batch *batch, Error *err)
{
    assert(batch->count <= BATCH_ROWS);
    if (!batch->count)
        return true;
    arena_reset(&piece->batch_arena);
    const Vector *cells = piece->shape->as_lines ? batch->columns
                                                 : cells_of_batch(piece->format, batch, &piece->batch_arena,
                                                                  &piece->scratch, err);
    if (!cells)
        return false;
    const Vector *keys = batch->columns + shape_first_key(piece->shape);
    if (piece->routing == ROUTE_ONE_FILE)
        add_rows(piece, cells, every_row, batch->count, 0, "");
    else if (piece->routing == ROUTE_ANY_ORDER)
        add_in_any_order(piece, cells, keys->values, batch->count);
    else
        add_sorted(piece, cells, keys, batch->count);
    return true;
}

size_t piece_size(const Piece *piece)
{
    return piece->size;
}

uint32_t piece_run_count(const Piece *piece)
{
    return piece->stretches.count;
}

PieceRun piece_run(const Piece *piece, uint32_t index)
{
    const Stretch *stretch = &piece->stretches.items[index];
    const Buffer *lane = &piece->lanes[piece->routing == ROUTE_ANY_ORDER ? stretch->part : 0].bytes;
    return (PieceRun){ stretch->part, stretch->folder, lane->data + stretch->start,
                       stretch->end - stretch->start, stretch->rows };
}

void piece_clear(Piece *piece)
{
    for (uint32_t i = 0; i < piece->lane_count; i++)
        piece->lanes[i].bytes.size = 0;
    arena_reset(&piece->arena);
    memset(&piece->stretches, 0, sizeof piece->stretches);
    piece->size = 0;
}

void piece_free(Piece *piece)
{
    if (!piece)
        return;
    for (uint32_t i = 0; i < piece->lane_count; i++)
        buffer_free(&piece->lanes[i].bytes);
    arena_free(&piece->arena);
    arena_free(&piece->batch_arena);
    buffer_free(&piece->scratch);
    memory_free(piece);
}
