/* formats/output/stream.h: output that cannot be taken back: standard output, a device or a FIFO. Its bytes
 * are held until it is released. It is opened only then, since closing a FIFO would end its
 * reader's input. */
#pragma once

#include "formats/output/spool.h"

typedef struct OutputStream {
    const char *path; /* NULL for standard output. */
    File file;
    Spool held;
    bool is_released, has_started, is_standard;
} OutputStream;

OutputStream output_stream_new(const char *path, const Settings *settings);
MUST_CHECK bool output_stream_put(void *stream, const char *bytes, size_t size, Error *err);
MUST_CHECK bool output_stream_release(OutputStream *stream, Error *err);
MUST_CHECK bool output_stream_finish(OutputStream *stream, Error *err);
void output_stream_free(OutputStream *stream);
