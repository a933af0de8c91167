/* formats/stream/layer.h: the layers that a stream is stacked from.
 *
 *     a file or a pipe -> decompression, if its first bytes say so -> iconv, if it is not UTF-8 */
#pragma once

#include "base/file.h"
#include "formats/stream.h"
#include "formats/stream/pipe.h"

#define SIGNATURE_BYTES 10 /* Enough to know any compression format or byte order mark. */

/* One call of stream_read(), as the layers see it. */
typedef struct Transfer {
    char *bytes;
    size_t room;
    int waited_ms; /* For a pipe, so far. */
    Error *err;
} Transfer;

static inline void transfer_advance(Transfer *transfer, size_t size)
{
    transfer->bytes += size;
    transfer->room -= size;
}

/* Moves as many of the bytes as there is room for, and returns how many. */
static inline size_t transfer_copy(Transfer *transfer, const char *bytes, size_t size)
{
    size = MIN(size, transfer->room);
    memcpy(transfer->bytes, bytes, size);
    transfer_advance(transfer, size);
    return size;
}

/* A layer's struct starts with this one, and is freed with it. */
struct Stream {
    /* Moves some bytes, perhaps none. */
    bool (*pull)(Stream *stream, Transfer *transfer, StreamStatus *status);
    void (*release)(Stream *stream);
    Stream *below;
    const char *path;
    bool is_plain; /* Its bytes are those of a file that can be read at any offset. */
    bool is_compressed;
    char peeked[SIGNATURE_BYTES];
    size_t peeked_count;
};

/* What a layer has taken from the one below and has yet to convert. */
typedef struct Intake {
    char *buffer, *next;
    size_t count, capacity;
    bool ended;
} Intake;

/* Adds to what is left in the intake. The buffer starts small, since a sample wants little. */
MUST_CHECK bool intake_refill(Intake *intake, Stream *below, Transfer *transfer, StreamStatus *status);

/* Opens `pipe`, or the file if that is NULL. `encoding` may be NULL. With several `threads`, it may read
 * ahead on them. Borrows its arguments. */
Stream *stream_open(const char *path, Pipe *pipe, const char *encoding, uint32_t threads, Error *err);
/* Whether a file that starts so is UTF-8 text as it lies. */
bool stream_is_plain(const char *head, size_t size, const char *encoding);

/* Each takes over `below`, whose signature was peeked, and returns it if there is nothing to convert. After a
 * failure it is closed. */
Stream *decompress_layer(Stream *below);
Stream *recode_layer(Stream *below, const char *encoding, Error *err);
Stream *read_ahead_layer(Stream *below); /* Not for a pipe, whose reader must never wait for long. */
bool is_compressed(const char *head, size_t size);
bool report_unpacking(const Stream *stream, const char *codec, const char *fault, Error *err);
/* formats/gzip/parallel.c. The count is 0 if the file is better read by decompress_layer(). */
uint32_t gzip_helper_count(uint64_t file_size, uint32_t threads);
Stream *parallel_gzip_layer(File file, uint64_t file_size, uint32_t helper_count); /* Takes over the file. */
/* The encoding to convert from: that of the byte order mark, else `declared`. NULL for UTF-8. */
const char *foreign_encoding(const char *head, size_t size, const char *declared);

#define HAS_SIGNATURE(head, size, literal)                                                                   \
    ((size) >= sizeof(literal) - 1 && memcmp(head, literal, sizeof(literal) - 1) == 0)
#define GZIP_MARK "\x1F\x8B"
#define UTF8_MARK "\xEF\xBB\xBF"
