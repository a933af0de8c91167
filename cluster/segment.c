#include "cluster/segment.h"

#include <fcntl.h>

#define SEGMENT_BYTES (4 * MIB)
#define SEGMENT_ROWS (1 << 22) /* Constant columns take no bytes. */

const char *pass_folder(Arena *arena, const char *staging, PassId id)
{
    return arena_printf(arena, "%s/%u/%u", staging, id.statement, id.pass);
}

const char *rows_path(Arena *arena, const char *staging, PassId id, uint32_t task)
{
    return arena_printf(arena, "%s/out/rows-%u", pass_folder(arena, staging, id), task);
}

uint64_t segments_size(Segments segments)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < segments.count; i++)
        size += segments.items[i].size;
    return size;
}

uint64_t segments_rows(Segments segments)
{
    uint64_t rows = 0;
    for (uint32_t i = 0; i < segments.count; i++)
        rows += segments.items[i].rows;
    return rows;
}

void segments_append(Arena *arena, Segments *segments, Segments more)
{
    for (uint32_t i = 0; i < more.count; i++)
        ARRAY_PUSH(arena, *segments, more.items[i]);
}

bool segments_write(const Dataset *rows, const char *path, PassId id, uint32_t task, Arena *arena,
                    Segments *segments, Error *err)
{
    File file;
    Buffer bytes = { 0 };
    bool ok = file_open_output(&file, path, O_CREAT | O_TRUNC, err);
    for (size_t next = 0, offset = 0; ok && next < rows->count; offset += bytes.size) {
        Segment segment = { .id = id, .task = task, .offset = offset };
        bytes.size = 0;
        while (ok && next < rows->count && bytes.size < SEGMENT_BYTES && segment.rows < SEGMENT_ROWS) {
            const Block *block = &rows->blocks[next++];
            segment.rows += block->rows;
            segment.long_bytes += block->long_bytes;
            ok = block_pack(&bytes, block, LANE_ROWS, err);
        }
        segment.size = bytes.size;
        ARRAY_PUSH(arena, *segments, segment);
        ok = ok && file_write(&file, bytes.data, bytes.size, err);
    }
    ok = ok && file_close_output(&file, err);
    file_close(&file);
    buffer_free(&bytes);
    return ok;
}

bool segments_read(SegmentReader reader, const Segment *segments, size_t count, Dataset *rows, Error *err)
{
    Arena arena = { 0 };
    BlockWriter writer = { .settings = reader.settings };
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const Segment *segment = &segments[i];
        arena_reset(&arena);
        BlockRange range = { rows_path(&arena, reader.staging, segment->id, segment->task), segment->offset,
                             segment->size, reader.first_block_only };
        ok = blocks_load(range, rows, &writer, err);
    }
    arena_free(&arena);
    return blocks_finish(&writer, ok, err);
}

bool segments_to_dataset(Segments segments, Dataset *dataset, const Settings *settings, Error *err)
{
    BlockWriter writer = { .settings = settings };
    bool ok = true;
    for (uint32_t i = 0; ok && i < segments.count; i++) {
        const Segment *segment = &segments.items[i];
        ok = dataset_append_bytes(dataset, &writer, (Bytes){ (const char *)segment, sizeof *segment },
                                  segment->rows, segment->long_bytes, err);
    }
    return blocks_finish(&writer, ok, err);
}

bool segments_of_dataset(const Dataset *dataset, Arena *arena, Segments *segments, Error *err)
{
    BytesList blocks;
    if (!dataset_bytes(dataset, arena, &blocks, err))
        return false;
    *segments = (Segments){ ARENA_NEW(arena, Segment, blocks.count), blocks.count, blocks.count };
    for (uint32_t i = 0; i < blocks.count; i++)
        memcpy(&segments->items[i], blocks.items[i].data, sizeof(Segment));
    return true;
}
