/* formats/output/codec.h: the compressions that output can have. In each, streams that are joined end to end
 * read as one, so chunks are compressed apart from each other. */
#pragma once

#include "base/buffer.h"

typedef struct Codec {
    const char *ending;
    /* Fills the empty `packed` with one whole stream. False if the library fails. Safe on any thread. */
    bool (*compress)(const Buffer *plain, Buffer *packed);
} Codec;

extern const Codec codecs[]; /* Ended by a zeroed row. */
