/* formats/source/file_rows.c: reads a file's rows for detection, which cannot use a scan: that needs types.
 */
#include "formats/source/state.h"

static bool start(FileRows *reader, Error *err)
{
    return source_file_shape(reader->source, reader->file, NULL, 0, 0, &reader->shape_arena, &reader->shape,
                             err) &&
           (reader->stream = source_file_stream(reader->source, reader->file, 1, err));
}

static void drop_used_text(FileRows *reader)
{
    Buffer *buffer = &reader->buffer;
    if (!reader->used)
        return;
    memmove(buffer->data, buffer->data + reader->used, buffer->size - reader->used);
    buffer->size -= reader->used;
    reader->offset += reader->used;
    reader->used = 0;
}

static bool read_more(FileRows *reader, size_t size, StreamStatus *status, Error *err)
{
    Buffer *buffer = &reader->buffer;
    const FileShape *shape = &reader->shape;
    size_t got;
    if (!stream_read(reader->stream, buffer_reserve(buffer, size), size, &got, status, err))
        return false;
    buffer->size += got;
    if (shape->is_plain && reader->offset + buffer->size >= shape->data_end) {
        buffer->size = (size_t)(shape->data_end - reader->offset);
        *status = STREAM_ENDED;
    }
    if (reader->offset < shape->data_start) {
        reader->used = MIN(buffer->size, shape->data_start - reader->offset);
        drop_used_text(reader);
    }
    if (*status == STREAM_ENDED && !shape->is_plain)
        buffer->size =
            source_trim_tail(reader->source, reader->file, &shape->layout, buffer->data, buffer->size);
    return true;
}

/* The last lines of a stream may turn out to be footnotes. */
static size_t settled_size(const FileRows *reader, StreamStatus status)
{
    size_t size = reader->buffer.size;
    if (status != STREAM_MORE || reader->shape.is_plain)
        return size;
    size -= MIN(size, SOURCE_TAIL_BYTES);
    for (uint64_t lines = reader->source->request.skip_footer; lines && size; size--)
        lines -= reader->buffer.data[size - 1] == '\n';
    return size;
}

bool file_rows_next(FileRows *reader, size_t size, Rows *rows, Error *err)
{
    *rows = (Rows){ 0 };
    if (!reader->stream && !start(reader, err))
        return false;
    while (!rows->count && !reader->has_ended) {
        arena_reset(&reader->arena);
        drop_used_text(reader);
        StreamStatus status;
        if (!read_more(reader, MAX(size, reader->buffer.size), &status, err))
            return false;
        Excerpt text = { reader->buffer.data, settled_size(reader, status), status == STREAM_ENDED };
        *rows = rows_split(&reader->shape.layout, text, UINT32_MAX, &reader->arena);
        if (rows->count)
            reader->used =
                (size_t)(rows->items[rows->count - 1].text - text.text) + rows->items[rows->count - 1].size;
        /* Reading further would cost a pipe its restart; a record that is too long is for the scan to report.
         */
        bool is_far_into_pipe = reader->source->state->pipes[reader->file] &&
                                reader->offset + reader->buffer.size >= PIPE_RESTART_BYTES / 2;
        reader->has_ended =
            status != STREAM_MORE || is_far_into_pipe || reader->buffer.size > MAX_RECORD_BYTES / 2;
    }
    return true;
}

void file_rows_close(FileRows *reader)
{
    stream_close(reader->stream);
    buffer_free(&reader->buffer);
    arena_free(&reader->arena);
    arena_free(&reader->shape_arena);
}
