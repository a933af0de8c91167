#include "cluster/blocks.h"

#include "base/cancel.h"
#include "runtime/store/extent.h"

#define READ_AHEAD MIB /* Each read of a remote file is a round trip. */

typedef struct BlockHeader {
    uint32_t size, rows, long_bytes, lane;
} BlockHeader;

static void pack(Buffer *out, BlockHeader header, const char *bytes)
{
    buffer_append(out, &header, sizeof header);
    buffer_append(out, bytes, header.size);
}

bool block_pack(Buffer *out, const Block *block, Lane lane, Error *err)
{
    Arena scratch = { 0 };
    const char *bytes = block_bytes(block, &scratch, err);
    if (bytes)
        pack(out, (BlockHeader){ block->size, block->rows, block->long_bytes, lane }, bytes);
    arena_free(&scratch);
    return bytes != NULL;
}

void bytes_pack(Buffer *out, Bytes bytes, Lane lane)
{
    pack(out, (BlockHeader){ .size = (uint32_t)bytes.size, .lane = lane }, bytes.data);
}

bool dataset_append_bytes(Dataset *dataset, BlockWriter *writer, Bytes bytes, uint32_t rows,
                          uint32_t long_bytes, Error *err)
{
    char *room = extent_reserve(writer, bytes.size, err);
    if (!room)
        return false;
    memcpy(room, bytes.data, bytes.size);
    Block block = extent_commit(writer, bytes.size);
    block.rows = rows;
    block.long_bytes = long_bytes;
    dataset_adopt(dataset, block);
    return true;
}

bool dataset_bytes(const Dataset *dataset, Arena *arena, BytesList *list, Error *err)
{
    *list = (BytesList){ 0 };
    for (size_t i = 0; i < dataset->count; i++) {
        const char *bytes = block_bytes(&dataset->blocks[i], arena, err);
        if (!bytes)
            return false;
        ARRAY_PUSH(arena, *list, (Bytes){ bytes, dataset->blocks[i].size });
    }
    return true;
}

bool blocks_finish(BlockWriter *writer, bool ok, Error *err)
{
    ok = ok && block_writer_flush(writer, err);
    block_writer_close(writer);
    return ok;
}

typedef struct BlockFile {
    File file;
    uint64_t offset, end; /* Of what is still to be read. */
    size_t read_ahead;
    Buffer buffer;
    size_t used;
} BlockFile;

/* The next `size` bytes, valid until the next call; NULL on failure. */
static const char *take(BlockFile *in, size_t size, Error *err)
{
    Buffer *buffer = &in->buffer;
    size_t held = buffer->size - in->used, got = 0;
    if (held < size) {
        if (held)
            memmove(buffer->data, buffer->data + in->used, held);
        buffer->size = held;
        in->used = 0;
        size_t wanted = (size_t)MIN(MAX(size - held, in->read_ahead), in->end - in->offset);
        if (!cancel_check(err) ||
            !file_read_at(&in->file, buffer_reserve(buffer, wanted), wanted, in->offset, &got, err))
            return NULL;
        buffer->size += got;
        in->offset += got;
    }
    if (held + got < size) {
        error_set(err, ERR_IO, NO_SPAN, "the intermediate file '%s' was cut short", in->file.path);
        return NULL;
    }
    in->used += size;
    return buffer->data + in->used - size;
}

static bool load_block(BlockFile *in, Dataset *lanes, BlockWriter *writer, Error *err)
{
    BlockHeader header;
    const char *bytes = take(in, sizeof header, err);
    if (!bytes)
        return false;
    memcpy(&header, bytes, sizeof header);
    bytes = take(in, header.size, err);
    return bytes && dataset_append_bytes(&lanes[header.lane], writer, (Bytes){ bytes, header.size },
                                         header.rows, header.long_bytes, err);
}

bool blocks_load(BlockRange range, Dataset *lanes, BlockWriter *writer, Error *err)
{
    BlockFile in = { .offset = range.offset,
                     .end = range.offset + range.size,
                     .read_ahead = range.first_only ? 0 : READ_AHEAD };
    bool ok = file_open(&in.file, range.path, NULL, err);
    while (ok && (in.used < in.buffer.size || in.offset < in.end)) {
        ok = load_block(&in, lanes, writer, err);
        if (range.first_only)
            break;
    }
    file_close(&in.file);
    buffer_free(&in.buffer);
    return ok;
}
