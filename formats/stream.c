/* formats/stream.c: stacks a stream's layers, and holds the two that read raw bytes. */
#include "base/cancel.h"
#include "formats/stream/layer.h"

#define FIRST_INTAKE (16 * KIB)
#define LARGEST_INTAKE (256 * KIB)
#define LEAST_READ_AHEAD MIB /* Of a compressed file. */

typedef struct RawStream {
    Stream stream;
    File file;
    FileInfo info; /* Of a file. */
    Pipe *pipe;
    uint64_t offset;
} RawStream;

static bool pull_file(Stream *stream, Transfer *transfer, StreamStatus *status)
{
    RawStream *raw = (RawStream *)stream;
    size_t got;
    if (!file_read_at(&raw->file, transfer->bytes, transfer->room, raw->offset, &got, transfer->err))
        return false;
    *status = got < transfer->room ? STREAM_ENDED : STREAM_MORE;
    raw->offset += got;
    transfer_advance(transfer, got);
    return true;
}

static bool pull_pipe(Stream *stream, Transfer *transfer, StreamStatus *status)
{
    RawStream *raw = (RawStream *)stream;
    size_t room = transfer->room;
    if (!pipe_read(raw->pipe, raw->offset, transfer, status))
        return false;
    raw->offset += room - transfer->room;
    return true;
}

static void release_raw(Stream *stream)
{
    file_close(&((RawStream *)stream)->file);
}

static Stream *open_raw(const char *path, Pipe *pipe, Error *err)
{
    File file = { .descriptor = -1 };
    FileInfo info = { 0 };
    if (!pipe && !file_open(&file, path, &info, err))
        return NULL;
    RawStream *raw = MEMORY_NEW(RawStream, 1);
    raw->stream = (Stream){
        .pull = pipe ? pull_pipe : pull_file, .release = release_raw, .path = path, .is_plain = !pipe
    };
    raw->file = file;
    raw->info = info;
    raw->pipe = pipe;
    return &raw->stream;
}

/* Gives back what was peeked before it reads on. */
static bool pull(Stream *stream, Transfer *transfer, StreamStatus *status)
{
    *status = STREAM_MORE;
    if (!stream->peeked_count)
        return cancel_check(transfer->err) && stream->pull(stream, transfer, status);
    size_t size = transfer_copy(transfer, stream->peeked, stream->peeked_count);
    stream->peeked_count -= size;
    memmove(stream->peeked, stream->peeked + size, stream->peeked_count);
    return true;
}

bool intake_refill(Intake *intake, Stream *below, Transfer *transfer, StreamStatus *status)
{
    if (intake->count)
        memmove(intake->buffer, intake->next, intake->count);
    if (intake->capacity < LARGEST_INTAKE) {
        intake->capacity = MAX(FIRST_INTAKE, 2 * intake->capacity);
        intake->buffer = memory_resize(intake->buffer, intake->capacity);
    }
    intake->next = intake->buffer;
    Transfer inner = { intake->buffer + intake->count, intake->capacity - intake->count, transfer->waited_ms,
                       transfer->err };
    if (!pull(below, &inner, status))
        return false;
    transfer->waited_ms = inner.waited_ms;
    intake->count = intake->capacity - inner.room;
    intake->ended = *status == STREAM_ENDED;
    if (intake->ended)
        *status = STREAM_MORE;
    return true;
}

bool stream_read(Stream *stream, char *bytes, size_t size, size_t *got, StreamStatus *status, Error *err)
{
    Transfer transfer = { .bytes = bytes, .room = size, .err = err };
    bool ok = true;
    for (*status = STREAM_MORE; ok && transfer.room && *status == STREAM_MORE;)
        ok = pull(stream, &transfer, status);
    *got = size - transfer.room;
    return ok;
}

/* A pipe that has sent one short line of text must not be kept waiting for a whole signature. */
static bool peek_signature(Stream *stream, Error *err)
{
    char head[SIGNATURE_BYTES];
    Transfer transfer = { .bytes = head, .room = sizeof head, .err = err };
    for (StreamStatus status = STREAM_MORE; transfer.room && status != STREAM_ENDED;) {
        transfer.waited_ms = 0;
        if (!pull(stream, &transfer, &status))
            return false;
        if (memchr(head, '\n', sizeof head - transfer.room))
            break;
    }
    stream->peeked_count = sizeof head - transfer.room;
    memcpy(stream->peeked, head, stream->peeked_count);
    return true;
}

static const char *binary_format(const char *head, size_t size)
{
    if (HAS_SIGNATURE(head, size, "PK\x03\x04"))
        return "a zip archive or a workbook";
    if (HAS_SIGNATURE(head, size, "\xD0\xCF\x11\xE0\xA1\xB1"))
        return "a workbook";
    if (HAS_SIGNATURE(head, size, "PAR1\x15"))
        return "a Parquet file";
    if (HAS_SIGNATURE(head, size, "SEQ\x06"))
        return "a SequenceFile";
    if (HAS_SIGNATURE(head, size, "Obj\x01"))
        return "an Avro file";
    return NULL;
}

static bool refuse_binary(const Stream *stream, Error *err)
{
    const char *format = binary_format(stream->peeked, stream->peeked_count);
    if (!format)
        return true;
    error_set(err, ERR_DATA, NO_SPAN, "'%s' is %s, not text", stream->path, format);
    return error_hint(err, "Unpack it, or save it as CSV or TSV.");
}

static Stream *unpack(RawStream *raw, uint32_t threads)
{
    Stream *stream = &raw->stream;
    uint32_t helpers = gzip_helper_count(raw->info.size, threads);
    if (!helpers || !HAS_SIGNATURE(stream->peeked, stream->peeked_count, GZIP_MARK)) {
        stream = decompress_layer(stream);
        return threads > 1 && raw->info.size >= LEAST_READ_AHEAD ? read_ahead_layer(stream) : stream;
    }
    stream = parallel_gzip_layer(raw->file, raw->info.size, helpers);
    memory_free(raw);
    return stream;
}

Stream *stream_open(const char *path, Pipe *pipe, const char *encoding, uint32_t threads, Error *err)
{
    Stream *stream = open_raw(path, pipe, err);
    bool ok = stream && peek_signature(stream, err);
    if (ok && is_compressed(stream->peeked, stream->peeked_count)) {
        stream = unpack((RawStream *)stream, threads);
        ok = peek_signature(stream, err);
    }
    if (ok && refuse_binary(stream, err))
        return recode_layer(stream, encoding, err);
    stream_close(stream);
    return NULL;
}

bool stream_is_plain(const char *head, size_t size, const char *encoding)
{
    return !is_compressed(head, size) && !binary_format(head, size) &&
           !foreign_encoding(head, size, encoding);
}

void stream_close(Stream *stream)
{
    while (stream) {
        Stream *below = stream->below;
        stream->release(stream);
        memory_free(stream);
        stream = below;
    }
}
