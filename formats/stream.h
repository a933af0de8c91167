/* formats/stream.h: a file or pipe as a sequence of UTF-8 text, decompressed and converted as it is read.
 * One thread at a time. */
#pragma once

#include "base/error.h"

typedef struct Stream Stream;

typedef enum StreamStatus {
    STREAM_MORE,
    STREAM_PAUSED, /* A pipe had nothing more for a moment. The caller may call again at once. */
    STREAM_ENDED,
} StreamStatus;

/* Fills `bytes` unless the stream ends or pauses first; it never blocks for long. Cut or damaged input is an
 * error. */
MUST_CHECK bool stream_read(Stream *stream, char *bytes, size_t size, size_t *got, StreamStatus *status,
                            Error *err);
void stream_close(Stream *stream); /* Accepts NULL. */
