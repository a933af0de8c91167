/* formats/output/outlet.h: the bytes of one output file, compressed if asked.
 *
 * The stream is cut into chunks of a fixed size, so the compressed bytes do not depend on how the rows were
 * divided among tasks. Helper threads compress the chunks; the caller's thread writes them, in order. One
 * thread at a time calls. */
#pragma once

#include "base/file.h"
#include "base/settings.h"
#include "formats/output/codec.h"

typedef struct Compressor Compressor; /* Serves any number of outlets. */

/* `outlets` is how many will be open at once. */
Compressor *compressor_new(const Codec *codec, uint32_t outlets, const Settings *settings);
void compressor_free(Compressor *compressor); /* Drops what was not written. Accepts NULL. */

typedef struct Outlet {
    /* Takes the final bytes. */
    bool (*put)(void *target, const char *bytes, size_t size, Error *err);
    void *target;
    Compressor *compressor; /* NULL for plain bytes. */
    Buffer chunk;
    bool has_chunks;
} Outlet;

MUST_CHECK bool outlet_write(Outlet *outlet, const char *bytes, size_t size, Error *err);
/* Puts all that is left. It may then start anew. */
MUST_CHECK bool outlet_finish(Outlet *outlet, Error *err);
void outlet_free(Outlet *outlet);
