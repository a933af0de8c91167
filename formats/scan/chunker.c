/* formats/scan/chunker.c: text is read straight into the chunk that carries it away. Only what follows the
 * cut is copied: part of a record, and a stream's last lines, which may turn out to be footnotes. */
#include "formats/scan/chunker.h"

#include "base/cancel.h"
#include "formats/record.h"
#include "formats/scan/boundary.h"
#include "formats/scan/kernels.h"

struct Chunker {
    const Source *source;
    uint32_t file;
    const FileShape *shape;
    const atomic_bool *interrupted;
    Stream *stream; /* NULL for a plain file. */
    File plain;
    uint64_t offset; /* Plain: where to read next. Stream: how much is still to be skipped. */
    Buffer rest;
    bool owes_pause; /* Rows have been given out since the last pause was reported. */
    Arena arena;
};

Chunker *chunker_open(const Source *source, uint32_t file, const FileVersion *version, const FileShape *shape,
                      uint64_t offset, uint32_t threads, const atomic_bool *interrupted, Error *err)
{
    Chunker opened = { .source = source,
                       .file = file,
                       .shape = shape,
                       .interrupted = interrupted,
                       .plain.descriptor = -1,
                       .offset = offset };
    if (shape->is_plain) {
        if (!plain_file_open(&opened.plain, source->files[file].path, version, err))
            return NULL;
    } else {
        opened.stream = source_file_stream(source, file, threads, err);
        if (!opened.stream)
            return NULL;
    }
    Chunker *chunker = MEMORY_NEW(Chunker, 1);
    *chunker = opened;
    return chunker;
}

static bool read_plain(Chunker *chunker, char *bytes, size_t size, size_t *got, StreamStatus *status,
                       Error *err)
{
    uint64_t end = MAX(chunker->shape->data_end, chunker->offset);
    *got = (size_t)MIN(size, end - chunker->offset);
    chunker->offset += *got;
    *status = chunker->offset == end ? STREAM_ENDED : STREAM_MORE;
    return plain_file_read(&chunker->plain, bytes, *got, chunker->offset - *got, err);
}

static bool read_stream(Chunker *chunker, char *bytes, size_t size, size_t *got, StreamStatus *status,
                        Error *err)
{
    if (!stream_read(chunker->stream, bytes, size, got, status, err))
        return false;
    size_t skipped = (size_t)MIN(*got, chunker->offset);
    chunker->offset -= skipped;
    *got -= skipped;
    if (skipped)
        memmove(bytes, bytes + skipped, *got);
    return true;
}

/* Grows the chunk toward `size` bytes. */
static bool read_more(Chunker *chunker, Chunk *chunk, size_t size, StreamStatus *status, Error *err)
{
    size_t missing = size - chunk->size, got = 0;
    char *bytes = buffer_reserve(&chunk->buffer, missing + TEXT_MARGIN);
    bool ok = chunker->stream ? read_stream(chunker, bytes, missing, &got, status, err)
                              : read_plain(chunker, bytes, missing, &got, status, err);
    chunk->buffer.size += got;
    chunk->size += got;
    chunk->text = chunk->buffer.data + TEXT_MARGIN;
    return ok;
}

/* The size of the whole records that lie before the last `held` bytes, and before the footer's lines. */
static size_t size_before_tail(Chunker *chunker, const Chunk *chunk, size_t held)
{
    size_t size = chunk->size - MIN(held, chunk->size);
    uint64_t footer = chunker->stream ? chunker->source->request.skip_footer : 0;
    for (uint64_t lines = 0; footer && size > 1 && lines <= footer; size--)
        lines += is_line_break(chunk->text[size - 2]) && !is_line_break(chunk->text[size - 1]);
    return whole_records_size(&chunker->shape->layout, chunk->text, size, &chunker->arena);
}

/* At a pause the rows so far are shown, but for any at the end that have the look of footnotes. */
static size_t size_at_pause(Chunker *chunker, const Chunk *chunk)
{
    const Layout *layout = &chunker->shape->layout;
    size_t whole = size_before_tail(chunker, chunk, 0);
    if (layout->field_count < 2 || layout->blank_lines_are_rows)
        return whole;
    size_t size = size_before_tail(chunker, chunk, SOURCE_TAIL_BYTES);
    Record record = { 0 };
    for (size_t at = size; at < whole; at += record.size) {
        record_split(layout, chunk->text + at, whole - at, true, &chunker->arena, &record);
        for (uint32_t i = 1; i < record.fields.count; i++) {
            if (record.fields.items[i].length)
                size = at + record.size;
        }
    }
    return size;
}

static size_t size_at_end(Chunker *chunker, const Chunk *chunk)
{
    if (!chunker->stream)
        return chunk->size;
    size_t body = size_before_tail(chunker, chunk, SOURCE_TAIL_BYTES);
    return body + source_trim_tail(chunker->source, chunker->file, &chunker->shape->layout,
                                   chunk->text + body, chunk->size - body);
}

/* Reads until the chunk can be cut, and says where. */
static bool read_to_cut(Chunker *chunker, size_t size, Chunk *chunk, size_t *cut, Error *err)
{
    size_t held = chunker->stream ? SOURCE_TAIL_BYTES : 0, most = MAX_RECORD_BYTES + held + 2;
    size_t wanted = MAX(MIN(size + held, most), chunk->size + 1);
    for (;;) {
        StreamStatus status;
        if (!cancel_check(err) || !read_more(chunker, chunk, wanted, &status, err))
            return false;
        arena_reset(&chunker->arena);
        chunk->paused = status == STREAM_PAUSED;
        chunk->is_last = status == STREAM_ENDED;
        *cut = chunk->is_last  ? size_at_end(chunker, chunk)
               : chunk->paused ? size_at_pause(chunker, chunk)
                               : size_before_tail(chunker, chunk, held);
        if (*cut || chunk->is_last || (chunk->paused && chunker->owes_pause))
            return true;
        if (chunk->size >= most || atomic_load(chunker->interrupted)) {
            *cut = chunk->size >= most ? chunk->size : 0;
            chunk->is_last = true;
            return true;
        }
        if (chunk->size == wanted)
            wanted = MIN(wanted + MAX(wanted - held, 64), most);
    }
}

bool chunker_next(Chunker *chunker, size_t size, Chunk *chunk, Error *err)
{
    chunk->buffer.size = 0;
    buffer_reserve(&chunk->buffer, TEXT_MARGIN);
    chunk->buffer.size = TEXT_MARGIN;
    buffer_append(&chunk->buffer, chunker->rest.data, chunker->rest.size);
    chunk->size = chunker->rest.size;
    size_t cut;
    if (!read_to_cut(chunker, size, chunk, &cut, err))
        return false;
    chunker->rest.size = 0;
    buffer_append(&chunker->rest, chunk->text + cut, chunk->size - cut);
    chunk->size = cut;
    chunker->owes_pause = !chunk->paused;
    return true;
}

void chunker_close(Chunker *chunker)
{
    if (!chunker)
        return;
    stream_close(chunker->stream);
    file_close(&chunker->plain);
    buffer_free(&chunker->rest);
    arena_free(&chunker->arena);
    memory_free(chunker);
}
