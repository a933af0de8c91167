/* formats/scan/chunker.h: reads one file's rows from first to last, and cuts them into chunks of whole
 * records. For streams, and for plain files whose splits must be exact. One thread at a time. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "formats/scan/plain_file.h"
#include "formats/source_file.h"

typedef struct Chunk {
    Buffer buffer;    /* Reused if it has memory. */
    const char *text; /* With TEXT_MARGIN on either side. */
    size_t size;
    bool paused, is_last;
} Chunk;

typedef struct Chunker Chunker;

/* Starts at `offset` in the file's text. Borrows everything. Once *interrupted is set, the file seems
 * to end. */
Chunker *chunker_open(const Source *source, uint32_t file, const FileVersion *version, const FileShape *shape,
                      uint64_t offset, uint32_t threads, const atomic_bool *interrupted, Error *err);
/* A chunk of about `size` bytes, which may be empty if it is paused or last. If a record is over the limit,
 * the last chunk holds its start. */
MUST_CHECK bool chunker_next(Chunker *chunker, size_t size, Chunk *chunk, Error *err);
void chunker_close(Chunker *chunker); /* Accepts NULL. */
