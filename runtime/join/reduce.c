/* runtime/join/reduce.c: the join reducer. It loads the right side a lot at a time, and streams all of the
 * left side past each lot, so neither a hot key nor a join without keys needs more memory than one lot and a
 * bit for each left row. Lots end at exact rows: the result's order does not depend on how blocks
 * were cut. */
#include "runtime/join/probe.h"
#include "runtime/store/table.h"

/* Feeds left batches to the probe, with what earlier lots found. */
typedef struct LeftStream {
    Stage stage;
    Probe *probe;
    uint8_t *matched_bits; /* NULL if there is one lot, or the join does not care. */
    uint64_t position;
} LeftStream;

static bool push_left(Stage *stage, const Batch *batch, Error *err)
{
    LeftStream *stream = (LeftStream *)stage;
    uint8_t *matched = stream->probe->matched, *bits = stream->matched_bits;
    uint64_t first = stream->position;
    stream->position += batch->count;
    memset(matched, 0, batch->count);
    for (uint64_t row = first; bits && row < stream->position; row++)
        matched[row - first] = bits[row / 8] >> (row % 8) & 1;
    if (!probe_batch(stream->probe, batch, err))
        return false;
    for (uint64_t row = first; bits && row < stream->position; row++)
        bits[row / 8] |= (uint8_t)(matched[row - first] << (row % 8));
    return true;
}

/* The part of the right side that is in no lot yet. */
typedef struct Remainder {
    const Join *join;
    const Block *block, *end;
    uint32_t skip;
    Arena scratch;
} Remainder;

static uint64_t long_bytes_of_row(const Batch *batch, uint32_t row)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < batch->width; i++) {
        const Vector *column = &batch->columns[i];
        if (type_storage(column->type) == STORAGE_TEXT && text_is_long((const Text *)column->values + row))
            total += ((const Text *)column->values)[row].long_length;
    }
    return total;
}

/* Takes as many rows as fit in `room`, but at least one. */
static bool take_lot(Remainder *rest, uint64_t room, Lot *lot, Error *err)
{
    const Schema *schema = &rest->join->right;
    uint64_t row_size = decoded_size(schema, 1, 0) + schema->count + JOIN_INDEX_BYTES_PER_ROW +
                        (rest->join->bounds.count ? JOIN_RANGE_BYTES_PER_ROW : JOIN_PLACE_BYTES_PER_ROW);
    room = MIN(room, JOIN_MOST_ROWS * row_size);
    *lot = (Lot){ rest->block, rest->skip, 0 };
    for (; rest->block < rest->end; rest->block++, rest->skip = 0) {
        const Block *block = rest->block;
        uint64_t size = block->rows * row_size + block->long_bytes;
        if (!rest->skip && size <= room) {
            room -= size;
            lot->rows += block->rows;
            continue;
        }
        Batch batch = { 0 };
        arena_reset(&rest->scratch);
        if (block->long_bytes && !block_read(block, schema, &rest->scratch, &batch, err))
            return false;
        for (; rest->skip < block->rows; rest->skip++, lot->rows++) {
            size = row_size + long_bytes_of_row(&batch, rest->skip);
            if (size > room && lot->rows)
                return true;
            room -= MIN(size, room);
        }
    }
    return true;
}

static bool join_lot(LeftStream *stream, Lot lot, const Block *left, size_t left_count, Table *scratch,
                     Error *err)
{
    Probe *probe = stream->probe;
    const Join *join = probe->join;
    JoinTable *table = join_table_load(join, lot, 1, err);
    if (!table)
        return false;
    probe->table = table;
    probe->right_matched = join_keeps_right(join) ? memory_zalloc(lot.rows + 1) : NULL;
    stream->position = 0;
    bool ok = blocks_push(left, left_count, &join->left, scratch, &stream->stage, err) &&
              (!probe->right_matched || probe_emit_unmatched(probe, err));
    memory_free(probe->right_matched);
    join_table_free(table);
    return ok;
}

bool join_reduce(const Join *join, const Block *left, size_t left_count, const Block *right,
                 size_t right_count, TaskContext *task, Stage *next, Error *err)
{
    bool tracks_left = join->kind != JOIN_INNER && join->kind != JOIN_RIGHT;
    if ((!left_count && !join_keeps_right(join)) || (!right_count && !tracks_left))
        return true;
    LeftStream stream = { .stage.push = push_left, .probe = probe_new(join, NULL, next) };
    Remainder rest = { .join = join, .block = right, .end = right_count ? right + right_count : right };
    Table scratch = { 0 };
    bool ok;
    do {
        Lot lot;
        ok = take_lot(&rest, task->memory, &lot, err);
        stream.probe->is_last_lot = rest.block == rest.end;
        if (!stream.probe->is_last_lot && tracks_left && !stream.matched_bits)
            stream.matched_bits = memory_zalloc(join_count_rows(left, left_count) / 8 + 1);
        ok = ok && join_lot(&stream, lot, left, left_count, &scratch, err);
    } while (ok && !stream.probe->is_last_lot);
    table_free(&scratch);
    arena_free(&rest.scratch);
    memory_free(stream.matched_bits);
    stream.probe->stage.free(&stream.probe->stage);
    return ok;
}
